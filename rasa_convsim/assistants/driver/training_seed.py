"""Run before training, so that the same files give the same model. Otherwise training alone could block a merge."""

from __future__ import annotations

import random
from typing import Any

_SEED = 1


def seed_training() -> None:
    """Seed each network that the config gives no `random_seed`. Rasa would take the time of day."""
    import numpy
    from rasa.utils.tensorflow.models import RasaModel

    unseeded = RasaModel.__init__

    def seeded(model: Any, random_seed: int | None = None, **options: Any) -> None:
        unseeded(model, _SEED if random_seed is None else random_seed, **options)

    RasaModel.__init__ = seeded
    random.seed(_SEED)
    numpy.random.seed(_SEED)


if __name__ == "__main__":
    seed_training()
