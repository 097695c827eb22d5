"""From suspicions to findings: merged by cause, replayed and shrunk."""

from collections.abc import Collection
from dataclasses import dataclass

from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import CandidateFinding
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.trial import OddAct
from rasa_convsim.authoring.reduce import reduce, replay
from rasa_convsim.authoring.talking import Outage
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.conversation.diff import go_alike, same_state
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.results import RunResult

_CANDIDATES = 3
_SEEDS = 4
_SHRINKING_BUDGET = 12
_SYMPTOMS = ("crash", "silence", "placeholder", "fallback")


@dataclass(frozen=True)
class Confirmed:
    """A fault, and the shortest script that was found to show it."""

    suspicion: CandidateFinding
    script: ScenarioDraft
    run: RunResult
    sightings: list[CandidateFinding]
    every_seed: bool


async def confirm_all(explorer: Explorer, ignore: Collection[str]) -> list[Confirmed]:
    """One finding for each cause, from its shortest conversation that fails again."""
    confirmed = []
    for group in sorted(_by_cause(explorer.suspicions), key=lambda group: group[0].name):
        first = group[0]
        # Which of a cause's places gives the finding its name depends on the seed.
        if first.kind in ignore or any(each.name in ignore for each in group if each.kind == first.kind):
            explorer.ignored.append(first.name)
        elif found := await _first_confirmed(explorer, group):
            confirmed.append(found)
        else:
            explorer.unconfirmed.append(f"{first.name}: {first.message}")
    return confirmed


def _by_cause(suspicions: list[CandidateFinding]) -> list[list[CandidateFinding]]:
    """Those with the same name or the same cause, the best example first."""
    groups: list[list[CandidateFinding]] = []
    known: dict[str, list[CandidateFinding]] = {}
    for each in sorted(suspicions, key=lambda each: (not each.certain, not each.raised_at, bool(each.cause))):
        name = each.raised_at or each.name
        if (group := known.get(name) or known.get(each.cause)) is None:
            groups.append(group := known.setdefault(each.cause or name, []))
        known.setdefault(name, group).append(each)
        if each.raised_at and each.cause:
            known.setdefault(each.cause, group)
    return [sorted(group, key=_preference) for group in groups]


def _preference(suspicion: CandidateFinding) -> tuple[bool, int, int, str]:
    """An ordinary conversation explains a fault better than an odd one."""
    odd = [
        act for act in suspicion.trace.acts if isinstance(act, OddAct) and act.kind not in ("story steps", "choices")
    ]
    oddness = sum(1 + (act.kind == "edge values") for act in odd)
    return not suspicion.certain, oddness, len(suspicion.trace.acts), suspicion.name


async def _first_confirmed(explorer: Explorer, group: list[CandidateFinding]) -> Confirmed | None:
    for suspicion in group[:_CANDIDATES]:
        try:
            if found := await _Replays(explorer, suspicion).confirmed(group):
                return found
        except InvalidFiles:
            # An assistant may use a response or a slot that its domain lacks, and no scenario can name that.
            continue
        except Outage as outage:
            explorer.errors.append(str(outage))
            break
    return None


@dataclass(frozen=True)
class _Replays:
    explorer: Explorer
    suspicion: CandidateFinding

    async def confirmed(self, sightings: list[CandidateFinding]) -> Confirmed | None:
        suspicion, seed, setup = self.suspicion, self.suspicion.trace.seed, self.explorer.scope.settings.setup
        seeds = [(seed + offset) % 2**32 for offset in range(_SEEDS)]
        # Only a symptom is known by itself, whatever came before. Each hang would cost a timeout.
        shrinks = suspicion.kind in _SYMPTOMS and not any(each.kind == "hung" for each in suspicion.trace.last.crashes)
        found = await reduce(suspicion.script(setup), self, seed, seeds, _SHRINKING_BUDGET if shrinks else 0)
        every_seed = found.confirmations == len(seeds)
        # A difference between two conversations means something only if each always goes the same way.
        if not found.confirmations or (suspicion.compared and not every_seed):
            return None
        if suspicion.compared:
            control = suspicion.script(setup, suspicion.compared.twin.trace.acts)
            checks = [check for each in seeds for check in (await self.play(control, each)).checks]
            if any(check.kind == "assertion" and check.status != "holds" for check in checks):
                return None
        return Confirmed(suspicion, found.draft, found.run, sightings, every_seed)

    def shows(self, script: ScenarioDraft, run: RunResult, first: RunResult) -> bool:
        """Failing is not enough: with a line gone, a script may fail on any assistant."""
        suspicion, seen, turns = self.suspicion, self.suspicion.trace, run.transcript
        if run.outcome != "failed" or not seen.acts:
            return run.outcome == "failed" and bool(turns[0].crashes)
        if suspicion.kind not in _SYMPTOMS and not seen.crashed:
            return len(turns) > len(seen.acts) and go_alike(turns[len(seen.acts)], seen.last)
        acts = tuple(seen.acts[line.turn - 1] for line in script.lines)
        if len(turns) != len(acts) + 1:
            return False
        # The last act must still mean what it meant, so that the mended assistant can pass.
        stands_alone = seen.acts[-1].purpose in ("opens", "digresses")
        if len(acts) < len(seen.acts) and not (stands_alone or same_state(turns[-2], seen.turns[-2], ())):
            return False
        again = symptoms(Trace(acts, turns, run.seed), self.explorer.scope)
        wanted = suspicion.name, suspicion.cause, suspicion.raised_at, len(acts)
        return any((each.name, each.cause, each.raised_at, len(each.trace.acts)) == wanted for each in again)

    async def play(self, script: ScenarioDraft, seed: int) -> RunResult:
        explorer = self.explorer
        run = await replay(explorer.context, explorer.assistant, script, seed)
        explorer.replays += 1
        explorer.turns += max(len(run.transcript) - 1, 0)
        if run.ending.reason == "outage":
            raise Outage(run.ending.detail)
        return run
