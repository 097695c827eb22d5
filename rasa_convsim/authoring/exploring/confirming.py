"""From suspicions to findings: merged, replayed and shrunk."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import CandidateFinding
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.reduce import reduce, replay
from rasa_convsim.authoring.talking import Outage
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.conversation import Turn
from rasa_convsim.conversation.diff import go_alike, same_state
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.results import RunResult
from rasa_convsim.users.acts import Act

_CANDIDATES = 3
_OTHER_SEEDS = 3
_SHRINKING_BUDGET = 12
_SYMPTOMS = ("crash", "silence", "placeholder", "fallback")


@dataclass(frozen=True)
class Confirmed:
    """A fault, and the shortest script that was found to show it."""

    suspicion: CandidateFinding
    script: ScenarioDraft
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
    alike: dict[tuple[str, str], list[CandidateFinding]] = {}
    for each in sorted(explorer.suspicions, key=_preference):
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
            explorer.errors.append(str(outage))
            found = None
        if found:
            verdicts.confirmed.append(found)
        else:
            verdicts.unconfirmed.append(f"{first.name}: {first.message}")
    return verdicts


def _preference(suspicion: CandidateFinding) -> tuple[bool, int, bool]:
    """An ordinary conversation explains a fault better than an odd one, and "stop" better than a side question."""
    purposes = [act.purpose for act in suspicion.trace.acts]
    return "other" in purposes, len(purposes), "digresses" in purposes


async def _first_confirmed(
    explorer: Explorer, group: list[CandidateFinding], setup: Mapping[str, Any]
) -> Confirmed | None:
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
    suspicion: CandidateFinding
    script: ScenarioDraft

    async def confirmed(self, sightings: int) -> Confirmed | None:
        suspicion, seed = self.suspicion, self.suspicion.trace.seed
        seeds = [(seed + offset) % 2**32 for offset in range(1 + _OTHER_SEEDS)]
        # A comparison needs every line, and each hang would cost a timeout.
        whole = suspicion.control or suspicion.cause == "hung" or suspicion.kind == "unfinishable"
        found = await reduce(self.script, self, seed, seeds, 0 if whole else _SHRINKING_BUDGET)
        if not found.confirmations:
            return None
        every_seed = found.confirmations == len(seeds)
        # A difference between two conversations means something only if each always goes the same way.
        if suspicion.control and not (every_seed and await self._control_passes(seeds)):
            return None
        return Confirmed(suspicion, found.draft, found.run, sightings, every_seed)

    async def _control_passes(self, seeds: list[int]) -> bool:
        control = self.suspicion.script(self.script.head, self.suspicion.control)
        for seed in seeds:
            run = await self.play(control, seed)
            if any(check.kind == "assertion" and check.status != "holds" for check in run.checks):
                return False
        return True

    def shows(self, script: ScenarioDraft, run: RunResult, first: RunResult) -> bool:
        return run.outcome == "failed" and self._is_same_fault(script, run)

    def _is_same_fault(self, script: ScenarioDraft, run: RunResult) -> bool:
        """Failing is not enough: with a line gone, a script may fail on any assistant."""
        suspicion, seen, turns = self.suspicion, self.suspicion.trace, run.transcript
        if not seen.acts:
            return bool(turns[0].crashes)
        if len(turns) != len(script.lines) + 1:
            return False
        acts = tuple(seen.acts[line.turn - 1] for line in script.lines)
        if len(acts) < len(seen.acts) and not self._keeps_cause(acts, turns[-2]):
            return False
        if suspicion.kind not in _SYMPTOMS and not seen.crashed:
            return go_alike(turns[-1], seen.last)
        again = symptoms(Trace(acts, turns, run.seed), self.explorer.scope)
        wanted = suspicion.name, suspicion.cause, len(acts)
        return any((each.name, each.cause, len(each.trace.acts)) == wanted for each in again)

    def _keeps_cause(self, acts: Sequence[Act], before: Turn) -> bool:
        """Whether the last act still means what it meant, so that the mended assistant can pass."""
        seen = self.suspicion.trace
        is_symptom = self.suspicion.kind in _SYMPTOMS
        if is_symptom and seen.acts[-1].purpose in ("opens", "digresses"):
            return True
        # A "stop" that was ignored, or a value that was dropped, leaves no mark.
        unmarked = [act for act in seen.acts if act.purpose in ("cancels", "other", "opens")]
        if not is_symptom and any(act not in acts for act in unmarked):
            return False
        return same_state(before, seen.turns[-2], ())

    async def play(self, script: ScenarioDraft, seed: int) -> RunResult:
        explorer = self.explorer
        run = await replay(explorer.context, explorer.assistant, script, seed)
        explorer.replays += 1
        explorer.turns += max(len(run.transcript) - 1, 0)
        if run.ending.reason == "outage":
            raise Outage(run.ending.detail)
        return run
