"""What is tried, and in which order, so that a small budget still goes a long way."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from rasa_convsim.authoring.exploring.edges import edges_for, try_edge
from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.finishing import judge_paths
from rasa_convsim.authoring.exploring.interrupting import digress, leave
from rasa_convsim.authoring.exploring.retelling import (
    can_be_told_at,
    can_be_told_up_front,
    correct,
    tell_early,
    tell_up_front,
)
from rasa_convsim.authoring.exploring.roaming import do_twice, follow_story, follow_up, switch
from rasa_convsim.authoring.exploring.scope import Cue, Scope
from rasa_convsim.authoring.search import HappyPath, HappyPathSearch, find_ways, searches_for
from rasa_convsim.authoring.talking import Outage, Stopped
from rasa_convsim.authoring.traces import Exchange
from rasa_convsim.gate.coverage import Part


@dataclass(frozen=True)
class Probe:
    """One thing to try, and the parts of the assistant at which it aims."""

    sort: str
    aims: tuple[Part, ...]
    run: Callable[[], Awaitable[None]]


async def explore_all(explorer: Explorer, tell: Callable[[str], None]) -> None:
    """Explore until all has been tried or no more may be."""
    searches = searches_for(explorer, explorer.scope.project, explorer.scope.settings)
    explorer.gaps += _out_of_reach(explorer.scope, searches)
    try:
        tell("Finding a way through each task")
        await find_ways(searches)
        await _run(explorer, (Probe("branch", (), partial(_branch_out, explorer, search)) for search in searches))
        tell("Disturbing the tasks")
        probes = (probe for search in searches for probe in _probes(explorer, search, searches))
        await _run(explorer, [*_stories(explorer), *probes])
    except Stopped as why:
        explorer.gaps.append(f"Not everything was tried: {why}")
    explorer.tasks = [search.outcome for search in searches]


async def _branch_out(explorer: Explorer, search: HappyPathSearch) -> None:
    await search.branch_out()
    if search.paths or not explorer.errors:
        await judge_paths(explorer, search)


async def _run(explorer: Explorer, probes: Iterable[Probe]) -> None:
    """Always the probe with the most that is new about it; of equals, one of the sort that has had least."""
    waiting = explorer.rng.shuffled(probes)
    tried: set[tuple[str, Part]] = set()
    had = dict.fromkeys((probe.sort for probe in waiting), 0)

    def promise(probe: Probe) -> tuple[bool, bool, int]:
        unreached = any(aim[0] == "intents" and aim not in explorer.reached for aim in probe.aims)
        new = [aim for aim in probe.aims if (probe.sort, aim) not in tried]
        return bool(new), bool(new) and unreached and had[probe.sort] <= 3 * min(had.values()) + 3, -had[probe.sort]

    while waiting:
        probe = waiting.pop(max(range(len(waiting)), key=lambda index: promise(waiting[index])))
        tried |= {(probe.sort, aim) for aim in probe.aims}
        had[probe.sort] += 1
        with suppress(Outage):
            await probe.run()


def _stories(explorer: Explorer) -> Iterator[Probe]:
    scope = explorer.scope
    for first, *rest in scope.stories:
        if rest or first.entities or first.intent not in scope.requests:
            # A retrieval intent has a response for each of its topics.
            topics = sorted({each.intent for each in scope.project.examples_of(first.intent)} - {first.intent})
            for cues in [(Cue(topic), *rest) for topic in topics] or [(first, *rest)]:
                aims = tuple(("intents", cue.intent) for cue in cues)
                yield Probe("story", (*aims, ("stories", str(cues))), partial(follow_story, explorer, cues))


def _probes(explorer: Explorer, search: HappyPathSearch, searches: Sequence[HappyPathSearch]) -> Iterator[Probe]:
    if (reference := search.reference) is None:
        return
    seen = set()
    # A question that only another branch asks is disturbed on that branch.
    for path in (reference, *search.paths):
        for at in path.answers:
            if at.before.question not in seen:
                seen.add(at.before.question)
                yield from _at_question(explorer, path, at)
    yield from _retellings(explorer, search, reference)
    if reference.sound and reference.task.flows:
        yield Probe("again", (("flows", reference.task.name),), partial(do_twice, explorer, reference))
        yield Probe("follow up", (("flows", reference.task.name),), partial(follow_up, explorer, reference))
        others = [each.reference for each in searches if each is not search and each.task.flows]
        for other in explorer.rng.shuffled(each for each in others if each and each.sound)[:2]:
            for at in reference.answers[-1:]:
                yield Probe("again", (), partial(switch, explorer, reference, at, other))


def _at_question(explorer: Explorer, path: HappyPath, at: Exchange) -> Iterator[Probe]:
    question, scope = at.before.question, explorer.scope
    assert question is not None
    step = ("steps", f"{question.flow}: {question.slot}")
    for edge, value in edges_for(scope.project, path, at).items():
        yield Probe("edge", (("edges", f"{question.slot} {edge}"),), partial(try_edge, explorer, path, at, edge, value))
    if question.flow is None:
        return
    if scope.ways_out_of(question.flow):
        yield Probe("leave", (step,), partial(leave, explorer, path, at, question))
    for intent in scope.asides(question.flow):
        # A side question can only disturb a slot once one has been filled.
        aims = (step, ("asides", f"{intent} {at == path.answers[0]}"))
        run = partial(digress, explorer, path, at, question, intent)
        yield Probe("digress", aims if scope.is_question(intent) else (("asides", intent),), run)


def _retellings(explorer: Explorer, search: HappyPathSearch, path: HappyPath) -> Iterator[Probe]:
    project = explorer.scope.project
    for earlier, later in combinations(path.answers, 2):
        slot = str(earlier.act.slot)
        others = [each for each in search.paths if each is not path and slot in (each.varies, path.varies)]
        others = [each for each in others if any(answer.act.slot == slot for answer in each.answers)]
        correctable = can_be_told_at(project, path, earlier, later)
        if correctable and not others:
            explorer.gaps.append(f'Correcting "{slot}": no second value was accepted; give two in explore.facts')
        elif correctable:
            yield Probe("correct", (("slots", slot),), partial(correct, explorer, path, others[0], earlier, later))
        if can_be_told_at(project, path, later, earlier):
            aims = (("slots", str(later.act.slot)),)
            yield Probe("order", aims, partial(tell_early, explorer, path, later, earlier))
    possible = [each for each in path.answers if can_be_told_up_front(project, path, each)]
    for told in [*([each] for each in possible), *([possible] if len(possible) > 1 else [])]:
        aims = (("slots", " ".join(str(each.act.slot) for each in told)),)
        yield Probe("up front", aims, partial(tell_up_front, explorer, path, told))


def _out_of_reach(scope: Scope, searches: Sequence[HappyPathSearch]) -> Iterator[str]:
    project = scope.project
    served = {flow for search in searches for flow in search.task.flows}
    for flow in sorted(project.domain.forms.keys() - served):
        asked = {flow, *project.tasks.task(flow).intents}
        if not asked & scope.avoided and not flow.startswith("pattern_"):
            why = "no message can start it" if flow in project.domain.flows else "no rule or story starts it"
            yield f"{flow}: {why}; say how to ask for it in explore.openings"
    if scope.settings.avoid:
        yield f"{', '.join(scope.settings.avoid)}: avoided as asked"
    if not all(map(scope.ways_out_of, served)):
        yield "Leaving a task: no intent, rule or story cancels a form"
