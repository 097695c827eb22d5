"""What is tried, and in which order, so that a small budget still goes a long way."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from rasa_convsim.authoring.exploring.edges import edges_for, try_edge
from rasa_convsim.authoring.exploring.explorer import Explorer, Outage, Stopped
from rasa_convsim.authoring.exploring.finishing import judge_routes
from rasa_convsim.authoring.exploring.ground import Cue, Ground
from rasa_convsim.authoring.exploring.interrupting import digress, leave
from rasa_convsim.authoring.exploring.retelling import (
    can_be_told_at,
    can_be_told_up_front,
    correct,
    tell_early,
    tell_up_front,
)
from rasa_convsim.authoring.exploring.roaming import do_twice, follow_path, follow_up, switch
from rasa_convsim.authoring.exploring.scouting import Route, Scout
from rasa_convsim.authoring.exploring.walks import Exchange
from rasa_convsim.gate.coverage import Part


@dataclass(frozen=True)
class Probe:
    """One thing to try, and the parts of the assistant at which it aims."""

    sort: str
    aims: tuple[Part, ...]
    run: Callable[[], Awaitable[None]]


async def explore_all(explorer: Explorer, tell: Callable[[str], None]) -> None:
    """Fill the explorer's log, until all has been tried or no more may be."""
    ground = explorer.ground
    scouts = [Scout(explorer, task) for task in ground.tasks]
    explorer.log.gaps += _out_of_reach(ground)
    try:
        tell("Finding a way through each task")
        await _run(explorer, (Probe("task", (), scout.set_out) for scout in scouts))
        await _run(explorer, (Probe("branch", (), partial(_branch_out, scout)) for scout in scouts))
        tell("Disturbing the tasks")
        await _run(explorer, [*_paths(explorer), *(probe for scout in scouts for probe in _probes(scout, scouts))])
    except Stopped as why:
        explorer.log.gaps.append(f"Not everything was tried: {why}")


async def _branch_out(scout: Scout) -> None:
    await scout.branch_out()
    if scout.routes or not scout.explorer.log.errors:
        await judge_routes(scout)


async def _run(explorer: Explorer, probes: Iterable[Probe]) -> None:
    """Always the probe with the most that is new about it; of equals, one of the sort that has had least."""
    waiting = explorer.wording.shuffled(probes)
    tried: set[tuple[str, Part]] = set()
    had = dict.fromkeys((probe.sort for probe in waiting), 0)

    def promise(probe: Probe) -> tuple[bool, bool, int]:
        unreached = any(aim[0] == "intents" and aim not in explorer.log.reached for aim in probe.aims)
        new = [aim for aim in probe.aims if (probe.sort, aim) not in tried]
        return bool(new), bool(new) and unreached and had[probe.sort] <= 3 * min(had.values()) + 3, -had[probe.sort]

    while waiting:
        probe = waiting.pop(max(range(len(waiting)), key=lambda index: promise(waiting[index])))
        tried |= {(probe.sort, aim) for aim in probe.aims}
        had[probe.sort] += 1
        with suppress(Outage):
            await probe.run()


def _paths(explorer: Explorer) -> Iterator[Probe]:
    ground = explorer.ground
    for path in ground.paths:
        if len(path) > 1 or path[0].entities or path[0].intent not in ground.requests:
            for variant in _by_topic(ground, path):
                aims = tuple(("intents", cue.intent) for cue in variant)
                yield Probe("path", (*aims, ("paths", str(variant))), partial(follow_path, explorer, variant))


def _by_topic(ground: Ground, path: tuple[Cue, ...]) -> list[tuple[Cue, ...]]:
    """A retrieval intent has a response for each of its topics."""
    topics = sorted({each.intent for each in ground.project.examples_of(path[0].intent)} - {path[0].intent})
    return [(Cue(topic), *path[1:]) for topic in topics] or [path]


def _probes(scout: Scout, scouts: Sequence[Scout]) -> Iterator[Probe]:
    explorer, reference = scout.explorer, scout.reference
    if reference is None:
        return
    seen = set()
    # A question that only another branch asks is disturbed on that branch.
    for route in (reference, *scout.routes):
        for at in route.answers:
            if at.before.question not in seen:
                seen.add(at.before.question)
                yield from _at_question(explorer, route, at)
    yield from _retellings(scout, reference)
    if reference.sound and reference.task.wish.flows:
        yield Probe("again", (("flows", reference.task.name),), partial(do_twice, explorer, reference))
        yield Probe("follow up", (("flows", reference.task.name),), partial(follow_up, explorer, reference))
        others = [each.reference for each in scouts if each is not scout and each.task.wish.flows]
        for other in explorer.wording.shuffled(each for each in others if each and each.sound)[:2]:
            for at in reference.answers[-1:]:
                yield Probe("again", (), partial(switch, explorer, reference, at, other))


def _at_question(explorer: Explorer, route: Route, at: Exchange) -> Iterator[Probe]:
    question, ground = at.before.question, explorer.ground
    assert question is not None
    step = ("steps", f"{question.flow}: {question.slot}")
    for edge, value in edges_for(ground.project, route, at).items():
        yield Probe(
            "edge", (("edges", f"{question.slot} {edge}"),), partial(try_edge, explorer, route, at, edge, value)
        )
    if question.flow is None:
        return
    if ground.ways_out:
        yield Probe("leave", (step,), partial(leave, explorer, route, at, question))
    for intent in ground.asides(question.flow):
        # A side question can only disturb a slot once one has been filled.
        aims = (step, ("asides", f"{intent} {at == route.answers[0]}"))
        run = partial(digress, explorer, route, at, question, intent)
        yield Probe("digress", aims if ground.is_question(intent) else (("asides", intent),), run)


def _retellings(scout: Scout, route: Route) -> Iterator[Probe]:
    explorer, project = scout.explorer, scout.explorer.ground.project
    for earlier, later in combinations(route.answers, 2):
        slot = str(earlier.step.slot)
        others = [each for each in scout.routes if each is not route and slot in (each.varies, route.varies)]
        others = [each for each in others if any(answer.step.slot == slot for answer in each.answers)]
        correctable = can_be_told_at(project, route, earlier, later)
        if correctable and not others:
            explorer.log.gaps.append(f'Correcting "{slot}": no second value was accepted; give two in explore.facts')
        elif correctable:
            yield Probe("correct", (("slots", slot),), partial(correct, explorer, route, others[0], earlier, later))
        if can_be_told_at(project, route, later, earlier):
            aims = (("slots", str(later.step.slot)),)
            yield Probe("order", aims, partial(tell_early, explorer, route, later, earlier))
    possible = [each for each in route.answers if can_be_told_up_front(project, route, each)]
    for told in [*([each] for each in possible), *([possible] if len(possible) > 1 else [])]:
        aims = (("slots", " ".join(str(each.step.slot) for each in told)),)
        yield Probe("up front", aims, partial(tell_up_front, explorer, route, told))


def _out_of_reach(ground: Ground) -> Iterator[str]:
    project = ground.project
    served = {flow for task in ground.tasks for flow in task.wish.flows}
    for flow in sorted(project.domain.forms.keys() - served):
        asked = {flow, *project.routes.starting(flow)}
        if not asked & ground.avoided and not flow.startswith("pattern_"):
            yield f"{flow}: no rule or story starts it; say how to ask for it in explore.openings"
    if ground.settings.avoid:
        yield f"{', '.join(ground.settings.avoid)}: avoided as asked"
    if served and not ground.ways_out:
        yield "Leaving a task: no intent, rule or story cancels a form"
