"""What a process does before it imports Rasa, so that importing and loading take less time."""

from __future__ import annotations

import importlib
from contextlib import suppress


def import_scipy_early() -> None:
    """Rasa imports it in any case, but after TensorFlow.

    skops, in which Rasa stores its scikit-learn classifiers, looks for each of SciPy's functions in every module that
    was imported before SciPy. With TensorFlow's thousands among those, that is half of the whole start.
    """
    with suppress(Exception):
        importlib.import_module("scipy.special")


if __name__ == "__main__":
    import_scipy_early()
