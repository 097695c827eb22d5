"""What a process does before it imports Rasa, so that importing and loading take less time."""

from __future__ import annotations

import importlib
import sys
from contextlib import contextmanager, suppress
from typing import Iterator


def import_scipy_early() -> None:
    """Rasa imports it in any case, but after TensorFlow.

    skops, in which Rasa stores its scikit-learn classifiers, looks for each of SciPy's functions in every module that
    was imported before SciPy. With TensorFlow's thousands among those, that is half of the whole start.
    """
    with suppress(Exception):
        importlib.import_module("scipy.special")


@contextmanager
def without_jax() -> Iterator[None]:
    """Meanwhile JAX seems not to be installed. TensorFlow imports it, if it can, only to convert models for phones."""
    hidden = sys.modules.setdefault("jax", None) is None  # type: ignore[arg-type]
    try:
        yield
    finally:
        if hidden:
            del sys.modules["jax"]


if __name__ == "__main__":
    import_scipy_early()
