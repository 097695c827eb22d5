"""Confirm that a script fails, make it shorter while its fault stays, and confirm it again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Protocol

from rasa_convsim.assistants import Assistant
from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.results import RunId, RunResult
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.run import Job, run_once
from rasa_convsim.scenario import Variant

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
    short = await _shrink(Reduction(script, first, returned=True), fault, seed, budget)
    found = []
    for draft in [short.draft] if short.draft == script else [short.draft, script]:
        runs = [await fault.play(draft, each) for each in seeds]
        runs = [run for run in runs if fault.shows(draft, run, run)]
        found.append(replace(short, draft=draft, run=[*runs, first][0], confirmations=len(runs)))
        if len(runs) == len(seeds):
            break
    return max(found, key=lambda each: each.confirmations)


async def _shrink(whole: Reduction, fault: Fault, seed: int, budget: int) -> Reduction:
    """Drop lines from a script that shows the fault. No script is tried twice, and the empty one never."""
    best, lines = whole.draft, whole.draft.lines
    kept, tried = frozenset(range(len(lines))), set[frozenset[int]]()
    while True:
        shorter = (kept.difference(each) for each in _stretches([at for at in sorted(kept) if lines[at].may_go]))
        rest = next((each for each in shorter if each and each not in tried), None)
        if rest is None or len(tried) >= budget:
            return replace(whole, draft=best, tries=len(tried), stopped="budget" if rest else "minimal")
        tried.add(rest)
        script = replace(best, lines=tuple(lines[at] for at in sorted(rest)))
        if fault.shows(script, await fault.play(script, seed), whole.run):
            best, kept = script, rest


def _stretches(loose: list[int]) -> Iterator[list[int]]:
    """Halves, quarters and so on, and then every other stretch: a finished task goes whole or not at all."""
    size = len(loose)
    while size:
        yield from (loose[start : start + size] for start in range(0, len(loose), size))
        size //= 2
    for size in range(2, len(loose)):
        yield from (loose[start : start + size] for start in range(len(loose) - size + 1))
