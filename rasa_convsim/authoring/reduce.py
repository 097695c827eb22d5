"""Confirm that a script fails, make it shorter while its fault stays, and confirm it again."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Generic, Literal, Protocol, TypeVar

from rasa_convsim.assistants import Assistant
from rasa_convsim.authoring.draft import Line, ScenarioDraft
from rasa_convsim.results import RunId, RunResult
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.run import Job, run_once
from rasa_convsim.scenario import Variant

T = TypeVar("T")

Stop = Literal["minimal", "budget"]
"""Either no stretch of turns that may go can go, or the tries ran out."""

DEFAULT_BUDGET = 100


class Fault(Protocol):
    """What a script is to show."""

    async def play(self, script: ScenarioDraft, seed: int) -> RunResult: ...

    def shows(self, script: ScenarioDraft, run: RunResult, first: RunResult) -> bool:
        """Whether a replay shows it. `first` is the replay to compare it with, or itself where there is none."""


@dataclass(frozen=True)
class Reduction:
    """The script that came of it, and under how many seeds it showed the fault."""

    draft: ScenarioDraft
    run: RunResult
    """A replay that shows the fault; if none does, the first."""
    returned: bool = False
    confirmations: int = 0
    tries: int = 0
    stopped: Stop = "minimal"


async def replay(context: RunContext, assistant: Assistant, draft: ScenarioDraft, seed: int) -> RunResult:
    """Play the draft once, as `test` would. Turn N of the result is line N of a script."""
    file = draft.file(context.assistant_setup.workspace)
    return await run_once(context, assistant, Job(RunId(slug=draft.slug, index=1), file, Variant(file.scenario), seed))


async def reduce(script: ScenarioDraft, fault: Fault, seed: int, seeds: Sequence[int], budget: int) -> Reduction:
    """Shrink in at most `budget` replays. The short script is kept unless the whole one is steadier under `seeds`."""
    first = await fault.play(script, seed)
    if not fault.shows(script, first, first):
        return Reduction(script, first)

    async def still_fails(lines: tuple[Line, ...]) -> bool:
        shorter = replace(script, lines=lines)
        return fault.shows(shorter, await fault.play(shorter, seed), first)

    shrunk = await shrink(script.lines, still_fails, lambda line: line.may_go, budget)
    found = []
    for draft in [replace(script, lines=shrunk.value), *([script] if shrunk.value != script.lines else [])]:
        runs = [await fault.play(draft, each) for each in seeds]
        runs = [run for run in runs if fault.shows(draft, run, run)]
        found.append(Reduction(draft, [*runs, first][0], True, len(runs), shrunk.tries, shrunk.stopped))
        if len(runs) == len(seeds):
            break
    return max(found, key=lambda each: each.confirmations)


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
