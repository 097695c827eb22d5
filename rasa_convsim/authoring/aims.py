"""From a run to scripts that keep its fault's cause, and so can pass once that is mended. All pure."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Any, Literal

from rasa_convsim.authoring.draft import NO_MESSAGE, REPLIES, Data, Line, ScenarioDraft, present
from rasa_convsim.authoring.evidence import asides, leaves, need_no_aside, possible_causes
from rasa_convsim.authoring.original import OriginalRun
from rasa_convsim.checks import Assertion
from rasa_convsim.checks.deadlines import WithinTurns
from rasa_convsim.checks.detectors import LOOP_LENGTH, detect
from rasa_convsim.checks.flows import FlowCompleted, FlowStarted
from rasa_convsim.conversation import Conversation, FlowChanged, Turn
from rasa_convsim.results import Finding

Failures = Sequence[Finding]

_REPLIES = {"assertions": [REPLIES]}


@dataclass(frozen=True)
class Aim:
    """A script, and the kind of fault that it is to show."""

    kind: Literal["crash", "violation", "unmet", "judged", "pass"]
    script: ScenarioDraft
    covers: Failures = ()
    """The run's failures for which it stands."""
    sought: Collection[str] = ()
    """The labels under which a replay is to fail, unless they are those of the script's assertions."""
    notes: Sequence[str] = ()


def aims_at(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    """The ways to pin the earliest failure that nothing could mend, since the rest may follow from it. Best first."""

    def order(failure: Finding) -> tuple[int, int]:
        if _way_to_pin(original, failure) is _judged:
            return 2, 0
        result = original.result_of(failure)
        return (0, failure.turn or 0) if failure.is_crash or (result and result.status == "violated") else (1, 0)

    way = _way_to_pin(original, min(failures, key=order))
    return way(original, [each for each in sorted(failures, key=order) if _way_to_pin(original, each) is way])


def _way_to_pin(original: OriginalRun, failure: Finding) -> Callable[[OriginalRun, Failures], Iterator[Aim]]:
    """Each way pins the first of the failures that it is given, and those that can be kept with it."""
    if failure.is_crash:
        return _crash
    if (result := original.result_of(failure)) is None:
        return _too_long if failure.check == "max_turns" else _session_ended
    if result.kind == "detector":
        return _detector
    asserted = original.failed_assertions([failure])
    if result.kind in ("criterion", "threshold") or any(each.judged for each in asserted):
        return _judged
    # A script has as many turns on the mended assistant as on the faulty one.
    if original.run.user != "scripted" and any(isinstance(each, WithinTurns) for each in asserted):
        return _too_long
    violated = result.kind == "assertion" and result.status == "violated"
    if violated and failure.step:
        # A step's unmet checks are recorded as violated too, so a step's are asked again.
        seen = Conversation((*original.run.transcript[: failure.step == 1], *original.turns_of(failure.step)))
        violated = any(each.check(seen).status == "violated" for each in asserted)
    return _violation if violated else _unmet


def _script(turns: Sequence[Turn], may_go: Collection[int] = ()) -> ScenarioDraft:
    lines = [replace(Line.of(turn), may_go=turn.number in may_go) for turn in turns]
    return ScenarioDraft(lines=tuple(lines) or (Line(NO_MESSAGE, 1, may_go=False),))


def _checked(script: ScenarioDraft, checks: Data, *numbers: int) -> ScenarioDraft:
    """With the checks on the lines of these turns, which then must stay; or with no turn, among the goals."""

    def added(to: Data) -> Data:
        lists = {key: [*to.get(key, ()), *(checks.get(key) or ())] for key in ("assertions", "criteria")}
        return {**to, **present(**checks), **lists}

    lines = tuple(
        replace(line, checks=added(line.checks), may_go=False) if line.turn in numbers else line
        for line in script.lines
    )
    return replace(script, lines=lines, goals=script.goals if numbers else added(script.goals))


def _up_to(original: OriginalRun, last: int, may_go: Collection[int], checks: Data, *, on_step: bool) -> ScenarioDraft:
    """The turns up to `last`, or at least the first, with the checks on the last of them or among the goals."""
    script = _script(original.turns[: max(last, 1)], may_go)
    return _checked(script, checks, script.lines[-1].turn) if on_step else _checked(script, checks)


def _crash(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    """The crash fails any scenario. The check beside it is one that holds once the action works."""
    turn = original.run.transcript[failures[0].turn or 0]
    action = turn.crashes[0].action
    # Rasa does not record the actions that a form or a slot's mapping calls.
    checks = {"assertions": [{"action_executed": action}]} if action in turn.actions else _REPLIES
    script = _up_to(original, turn.number, range(turn.number), checks, on_step=True)
    yield Aim("crash", script, failures[:1], [failures[0].check])


def _detector(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    yield _detected(original, failures[:1], failures[0].check, failures[0].turn or 0)


def _detected(original: OriginalRun, covers: Failures, detector: str, number: int) -> Aim:
    """With detectors alone a scenario counts as having no checks, so it also asks that the task began."""
    turns = original.run.transcript[: number + 1]
    started = {fact.flow for _, fact in Conversation(turns).facts(FlowChanged) if fact.change == "started"}
    flow = next((turn.question.flow for turn in turns[-2:] if turn.question and turn.question.flow in started), None)
    checks = {"assertions": [{"flow_started": flow}]} if flow else _REPLIES
    script = _up_to(original, number, range(number), checks, on_step=not flow)
    return Aim("violation", _checked(script, {"detectors": {detector: "fail"}}), covers, [detector])


def _violation(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    """What the user said afterwards answered the fault, so the script ends where that shows."""
    first = failures[0]
    covers = [each for each in failures if (each.turn, each.step) == (first.turn, first.step)]
    last = len(original.turns) if first.turn is None else first.turn
    counts_turns = any(isinstance(each, WithinTurns) for each in original.failed_assertions(covers))
    may_go = () if counts_turns else set(range(last)) - possible_causes(original.run.transcript[: last + 1])
    script = _up_to(original, last, may_go, original.failed_checks(covers), on_step=bool(first.step))
    yield Aim("violation", script, covers)


def _unmet(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    run, step = original.run, failures[0].step
    covers, notes = [each for each in failures if each.step == step], []
    cancelled = any(turn.user and turn.user.purpose == "cancels" for turn in original.turns)
    if run.ending.reason in ("user_gave_up", "turn_budget") and not cancelled and step is None:
        yield from _unfinished(original, covers)
        notes.append("The user never got to the end, so the mended assistant may need further steps to meet the goals.")
    if any(each.detector == "asked_again" for each in detect(run.conversation)):
        notes.append("The assistant asked for something twice. Once it does not, remove the second answer.")
    if any(result and result.weak for result in map(original.result_of, covers)):
        notes.append("A weak pass fails only under --strict.")
    own, checks = original.turns_of(step), original.failed_checks(covers)
    last = own[-1].number if own else len(original.turns)
    transcript = run.transcript[: last + 1]
    free = "expected_tools" not in checks and need_no_aside(original.failed_assertions(covers), transcript)
    may_go = asides(transcript) if free else ()
    yield Aim("unmet", _up_to(original, last, may_go, checks, on_step=len(own) == 1), covers, notes=notes)


def _unfinished(original: OriginalRun, covers: Failures) -> Iterator[Aim]:
    """A user who gave up never said the rest, so no script of theirs meets the goals: ask for the next thing only."""
    wanted = [
        leaf.flow_id if isinstance(leaf, FlowCompleted) else leaf.flow_ids[0]
        for leaf in leaves(original.failed_assertions(covers))
        if isinstance(leaf, FlowCompleted) or (isinstance(leaf, FlowStarted) and len(leaf.flow_ids) == 1)
    ]
    transcript = original.run.transcript
    if wanted and all(fact.flow != wanted[0] for _, fact in original.run.conversation.facts(FlowChanged)):
        yield _stuck_at(original, covers, transcript[-1], {"flow_started": wanted[0]})
    for before, turn in pairwise(transcript):
        if asides([turn]) and before.question and not turn.question and (asked := _last_response(before)):
            yield _stuck_at(original, covers, turn, {"bot_uttered": asked}, on_step=True)
    yield from _left_waiting(original, covers)


def _too_long(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    """A script cannot run out of turns, so what is pinned is the first thing that used them up."""
    found = {each.detector: each.turn for each in reversed(detect(original.run.conversation))}
    if "asked_again" in found:
        yield _detected(original, failures[:1], "asked_again", found["asked_again"])
    yield from _left_waiting(original, failures[:1])
    if "loop" in found:
        yield _detected(original, failures[:1], "loop", found["loop"])


def _left_waiting(original: OriginalRun, covers: Failures) -> Iterator[Aim]:
    """The conversation ends on a question that the user tried, again and again, to get past."""
    transcript = original.run.transcript
    question = transcript[-1].question
    waiting = list(takewhile(lambda turn: turn.question == question, reversed(transcript)))[::-1]
    if question is None or len(waiting) < LOOP_LENGTH:
        return
    tries = [turn for turn in waiting[1:] if not asides([turn])]
    if question.flow and (cancels := [turn for turn in tries if turn.user and turn.user.purpose == "cancels"]):
        yield _stuck_at(original, covers, cancels[:2][-1], {"flow_cancelled": question.flow})
    if answers := [turn for turn in tries if turn.user and turn.user.purpose == "answers"]:
        # A few tries are kept, since the first may have been refused for a good reason.
        yield _stuck_at(original, covers, answers[:LOOP_LENGTH][-1], {"slot_was_set": question.slot})
    if tries and (asked := _last_response(last := tries[:LOOP_LENGTH][-1])):
        yield _stuck_at(original, covers, last, {"bot_did_not_utter": asked}, on_step=True)


def _stuck_at(original: OriginalRun, covers: Failures, last: Turn, assertion: Data, *, on_step: bool = False) -> Aim:
    script = _up_to(original, last.number, asides(original.turns), {"assertions": [assertion]}, on_step=on_step)
    note = "The user never got to the end, so the check is for the point at which the conversation stuck."
    return Aim("unmet", script, covers, notes=[note])


def _last_response(turn: Turn) -> dict[str, Any]:
    """The response with which the turn ends, as an assertion names it; empty if it has no name."""
    return present(utter_name=turn.replies and turn.replies[-1].response)


def _session_ended(original: OriginalRun, failures: Failures) -> Iterator[Aim]:
    """The assistant ended the session, so the script goes on to the step that it never heard."""
    heard = max((turn.user.step or 0 for turn in original.turns if turn.user), default=0)
    for step in original.scenario.steps[heard : heard + 1]:
        if step.user and failures[0].check == "steps":
            unheard = Line(step.user, len(original.turns) + 1, step.metadata, _REPLIES, may_go=False)
            yield Aim("unmet", ScenarioDraft(lines=(*_script(original.turns).lines, unheard)), failures[:1])


def _judged(original: OriginalRun, covers: Failures) -> Iterator[Aim]:
    """Only a judge could tell which turns matter, so all stay."""
    script = _script(original.turns)
    for step in dict.fromkeys(each.step for each in covers):
        checks = original.failed_checks([each for each in covers if each.step == step])
        checks["reference"] = original.part(step)[0].reference
        script = _checked(script, checks, *_places(original.turns_of(step)))
    yield Aim("judged", script, covers, [each.check for each in covers])


def as_it_is(original: OriginalRun) -> Aim:
    """A passing run, with all its turns and checks."""
    goals = {**original.part(None)[1], "criteria": [text.strip() for text in original.scenario.goals.criteria]}
    script = _checked(_script(original.turns), goals)
    for number, step in enumerate(original.scenario.steps, 1):
        own = original.turns_of(number)
        for parsed, written in original.entries(number, "assertions"):
            script = _checked(script, {"assertions": [written]}, *_places(own, parsed))
        script = _checked(script, step.model_dump(include={"criteria", "expected_answer", "reference"}), *_places(own))
    if any(check.gates and check.kind != "detector" for check in original.run.checks):
        return Aim("pass", script)
    for turn in filter(_last_response, original.turns):
        script = _checked(script, {"assertions": [{"bot_uttered": _last_response(turn)}]}, turn.number)
    return Aim("pass", script, notes=["The run had no checks, so each step expects the response that it ended with."])


def _places(turns: Sequence[Turn], assertion: Assertion | None = None) -> list[int]:
    """Where a step's check goes: on its only turn, or on those of a simulated stretch of which it holds singly."""
    if len(turns) == 1:
        return [turns[0].number]
    if assertion is None or assertion.judged or isinstance(assertion, WithinTurns):
        return []
    return [turn.number for turn in turns if assertion.check(Conversation((turn,))).status == "holds"]
