"""Seeded choices that are the same on every machine."""

from collections.abc import Iterable, Sequence
from random import Random
from typing import TypeVar

T = TypeVar("T")


class Rng:
    """Uses only `Random.random`, the one method whose sequence Python promises to keep between versions."""

    def __init__(self, seed: int) -> None:
        self._random = Random(seed)

    def below(self, limit: int) -> int:
        """A number from 0 up to but not including the limit; 0 where there is none."""
        return int(self._random.random() * max(limit, 0))

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.below(len(choices))]

    def shuffled(self, items: Iterable[T]) -> list[T]:
        return sorted(items, key=lambda _: self._random.random())


def seed_for(seed: int, turn: int, attempt: int) -> int:
    """A seed of its own for each call of a run, in the range that every provider takes."""
    return (seed + 1009 * turn + attempt) % 2**31
