"""Making a row of turns shorter while its fault stays."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

T = TypeVar("T")

Stop = Literal["minimal", "budget"]
"""Either no stretch of turns that may go can go, or the tries ran out."""

DEFAULT_BUDGET = 100


@dataclass(frozen=True)
class Shrunk(Generic[T]):
    """The shortest that was found, what that took, and why the search ended."""

    value: T
    tries: int
    stopped: Stop


async def shrink(
    items: Sequence[T],
    still_fails: Callable[[tuple[T, ...]], Awaitable[bool]],
    may_go: Callable[[T], bool] = lambda _: True,
    budget: int = DEFAULT_BUDGET,
) -> Shrunk[tuple[T, ...]]:
    """Drop items from a row that is known to fail. No row is tried twice, and the empty one never."""
    best = tuple(range(len(items)))
    tried = {(), best}
    while True:
        for stretch in _stretches([index for index in best if may_go(items[index])]):
            rest = tuple(index for index in best if index not in stretch)
            if rest in tried:
                continue
            if len(tried) - 2 >= budget:
                return Shrunk(tuple(items[index] for index in best), len(tried) - 2, "budget")
            tried.add(rest)
            if await still_fails(tuple(items[index] for index in rest)):
                best = rest
                break
        else:
            return Shrunk(tuple(items[index] for index in best), max(len(tried) - 2, 0), "minimal")


def _stretches(loose: list[int]) -> Iterator[list[int]]:
    """Halves, quarters and so on, and then every other stretch: a finished task goes whole or not at all."""
    size = len(loose)
    while size:
        yield from (loose[start : start + size] for start in range(0, len(loose), size))
        size //= 2
    for size in range(2, len(loose)):
        yield from (loose[start : start + size] for start in range(len(loose) - size + 1))
