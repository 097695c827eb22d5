"""From suspicions to findings: merged, replayed and shrunk."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rasa_convsim.authoring.evidence import same_state, trace
from rasa_convsim.authoring.exploring.explorer import Explorer, Outage
from rasa_convsim.authoring.exploring.suspicions import Suspicion
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.walks import Step, Walk
from rasa_convsim.authoring.replaying import Line, Script, replay
from rasa_convsim.authoring.shrinking import shrink
from rasa_convsim.conversation import Turn
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.results import RunResult

_CANDIDATES = 3
_OTHER_SEEDS = 3
_SHRINKING_BUDGET = 12
_SYMPTOMS = ("crash", "silence", "placeholder", "fallback")


@dataclass(frozen=True)
class Confirmed:
    """A fault, and the shortest script that was found to show it."""

    suspicion: Suspicion
    script: Script
    run: RunResult
    sightings: int
    every_seed: bool


@dataclass
class Verdicts:
    """What became of the suspicions."""

    confirmed: list[Confirmed] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)


async def confirm_all(explorer: Explorer, setup: Mapping[str, Any], ignore: Collection[str]) -> Verdicts:
    """One finding for each cause, from its shortest conversation that fails again."""
    alike: dict[tuple[str, str], list[Suspicion]] = {}
    for each in sorted(explorer.log.suspicions, key=_preference):
        alike.setdefault((each.name, each.cause), []).append(each)
    verdicts = Verdicts()
    for _, group in sorted(alike.items()):
        first = group[0]
        if first.kind in ignore or first.name in ignore:
            verdicts.ignored.append(first.name)
            continue
        try:
            found = await _first_confirmed(explorer, group, setup)
        except Outage as outage:
            explorer.log.errors.append(str(outage))
            found = None
        if found:
            verdicts.confirmed.append(found)
        else:
            verdicts.unconfirmed.append(f"{first.name}: {first.message}")
    return verdicts


def _preference(suspicion: Suspicion) -> tuple[bool, int, bool]:
    """An ordinary conversation explains a fault better than an odd one, and "stop" better than a side question."""
    purposes = [step.purpose for step in suspicion.walk.steps]
    return "other" in purposes, len(purposes), "digresses" in purposes


async def _first_confirmed(explorer: Explorer, group: list[Suspicion], setup: Mapping[str, Any]) -> Confirmed | None:
    for suspicion in group[:_CANDIDATES]:
        head = {"name": f"Found by explore: {suspicion.name}", "tags": ["explored", suspicion.kind], "setup": setup}
        try:
            if found := await _Trial(explorer, suspicion, suspicion.script(head)).confirmed(len(group)):
                return found
        except InvalidFiles:
            # An assistant may use a response or a slot that its domain lacks, and no scenario can name that.
            continue
    return None


@dataclass(frozen=True)
class _Trial:
    explorer: Explorer
    suspicion: Suspicion
    script: Script

    async def confirmed(self, sightings: int) -> Confirmed | None:
        suspicion, seed = self.suspicion, self.suspicion.walk.seed
        if await self._failure(self.script, seed) is None:
            return None
        script = await self._shrunk()
        if (run := await self._failure(script, seed)) is None:
            return None
        seeds = [(seed + offset) % 2**32 for offset in range(1, _OTHER_SEEDS + 1)]
        every_seed = all([await self._failure(script, other) for other in seeds])
        # A difference between two conversations means something only if each always goes the same way.
        if suspicion.control and not (every_seed and await self._control_passes([seed, *seeds])):
            return None
        return Confirmed(suspicion, script, run, sightings, every_seed)

    async def _shrunk(self) -> Script:
        """A comparison needs every line, and each hang would cost a timeout."""
        if self.suspicion.control or self.suspicion.cause == "hung" or self.suspicion.kind == "unfinishable":
            return self.script

        async def still_fails(lines: tuple[Line, ...]) -> bool:
            return await self._failure(replace(self.script, lines=lines), self.suspicion.walk.seed) is not None

        found = await shrink(self.script.lines, still_fails, lambda line: line.may_go, _SHRINKING_BUDGET)
        return replace(self.script, lines=found.value)

    async def _control_passes(self, seeds: list[int]) -> bool:
        control = self.suspicion.script(self.script.head, self.suspicion.control)
        for seed in seeds:
            run = await self._replay(control, seed)
            if any(check.kind == "assertion" and check.status != "holds" for check in run.checks):
                return False
        return True

    async def _failure(self, script: Script, seed: int) -> RunResult | None:
        run = await self._replay(script, seed)
        return run if run.outcome == "failed" and self._is_same_fault(script, run) else None

    def _is_same_fault(self, script: Script, run: RunResult) -> bool:
        """Failing is not enough: with a line gone, a script may fail on any assistant."""
        suspicion, seen, turns = self.suspicion, self.suspicion.walk, run.transcript
        if not seen.steps:
            return bool(turns[0].crashes)
        if len(turns) != len(script.lines) + 1:
            return False
        steps = tuple(seen.steps[line.turn - 1] for line in script.lines)
        if len(steps) < len(seen.steps) and not self._keeps_cause(steps, turns[-2]):
            return False
        if suspicion.kind not in _SYMPTOMS and not seen.crashed:
            return trace(turns[-1]) == trace(seen.last)
        again = symptoms(Walk(steps, turns, run.seed), self.explorer.ground)
        wanted = suspicion.name, suspicion.cause, len(steps)
        return any((each.name, each.cause, len(each.walk.steps)) == wanted for each in again)

    def _keeps_cause(self, steps: Sequence[Step], before: Turn) -> bool:
        """Whether the last step still means what it meant, so that the mended assistant can pass."""
        seen = self.suspicion.walk
        is_symptom = self.suspicion.kind in _SYMPTOMS
        if is_symptom and seen.steps[-1].purpose in ("opens", "digresses"):
            return True
        # A "stop" that was ignored, or a value that was dropped, leaves no mark.
        unmarked = [step for step in seen.steps if step.purpose in ("cancels", "other", "opens")]
        if not is_symptom and any(step not in steps for step in unmarked):
            return False
        return same_state(before, seen.turns[-2], ())

    async def _replay(self, script: Script, seed: int) -> RunResult:
        explorer = self.explorer
        run = await replay(explorer.context, explorer.assistant, script, seed)
        explorer.log.replays += 1
        explorer.log.turns += max(len(run.transcript) - 1, 0)
        if run.ending.reason == "outage":
            raise Outage(run.ending.detail)
        return run
