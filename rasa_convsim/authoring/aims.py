"""From a run to scripts that keep its fault's cause, and so can pass once that is mended. All pure."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from typing import Any, Literal

from rasa_convsim.authoring.draft import Data, Line, ScenarioDraft
from rasa_convsim.authoring.evidence import asides, leaves, needs_no_aside, possible_causes
from rasa_convsim.authoring.original import OriginalRun
from rasa_convsim.checks import Assertion
from rasa_convsim.checks.deadlines import WithinTurns
from rasa_convsim.checks.detectors import LOOP_LENGTH, detect
from rasa_convsim.checks.flows import FlowCompleted, FlowStarted
from rasa_convsim.conversation import ActionRan, Conversation, FlowChanged, ToolCalled, Turn
from rasa_convsim.results import CheckResult, Finding

Kind = Literal["crash", "detector", "violation", "unmet", "judged", "pass"]

_REPLIES = {"bot_uttered": {"text_matches": r"\S"}}
_NO_MESSAGE = "/session_start"
"""A script needs a step, even for a fault that came before the user spoke."""


@dataclass(frozen=True)
class Aim:
    """A script, and the kind of fault that it is to show."""

    kind: Kind
    script: ScenarioDraft
    covers: tuple[Finding, ...] = ()
    """The run's failures for which it stands."""
    detector: str | None = None
    notes: tuple[str, ...] = ()


def first_fault(original: OriginalRun, failures: Sequence[Finding]) -> Finding:
    """The one to pin: the earliest that nothing could mend, since the rest may merely follow from it."""

    def order(failure: Finding) -> tuple[int, int]:
        kind, check = _kind_of(original, failure), _check_of(original, failure)
        if kind == "judged":
            return 2, 0
        return (0, failure.turn or 0) if kind == "crash" or (check and check.status == "violated") else (1, 0)

    return min(failures, key=order)


def aims_at(original: OriginalRun, failure: Finding, failures: Sequence[Finding]) -> Iterator[Aim]:
    """The ways to pin a failure, best first. Other `failures` of its kind are kept with it."""
    kind = _kind_of(original, failure)
    alike = [each for each in failures if _kind_of(original, each) == kind]
    if kind == "crash":
        yield _crash(original, failure)
    elif kind == "too_long":
        yield from _too_long(original, failure)
    elif kind == "ended":
        yield from _session_ended(original, failure)
    elif kind == "detector":
        yield _detected(original, failure, failure.check, failure.turn or 0)
    elif kind == "judged":
        yield _judged(original, alike)
    elif kind == "violation":
        yield _violation(original, [each for each in alike if (each.turn, each.step) == (failure.turn, failure.step)])
    else:
        yield from _unmet(original, [each for each in alike if each.step == failure.step])


def _kind_of(original: OriginalRun, failure: Finding) -> Kind | Literal["too_long", "ended"]:
    if failure.is_crash:
        return "crash"
    if (check := _check_of(original, failure)) is None:
        return "too_long" if failure.check == "max_turns" else "ended"
    if check.kind == "detector":
        return "detector"
    asserted = [parsed for parsed, _ in _asserted(original, [failure])]
    if check.kind in ("criterion", "threshold") or any(each.judged for each in asserted):
        return "judged"
    # A script has as many turns on the mended assistant as on the faulty one.
    if original.run.user != "scripted" and any(isinstance(each, WithinTurns) for each in asserted):
        return "too_long"
    violated = check.kind == "assertion" and check.status == "violated"
    if violated and failure.step:
        # A step's unmet checks are recorded as violated too, so a step's are asked again.
        seen = Conversation((*original.run.transcript[: failure.step == 1], *original.turns_of(failure.step)))
        violated = any(each.check(seen).status == "violated" for each in asserted)
    return "violation" if violated else "unmet"


def _check_of(original: OriginalRun, failure: Finding) -> CheckResult | None:
    return next((c for c in original.run.checks if (c.label, c.step) == (failure.check, failure.step)), None)


def _asserted(original: OriginalRun, failures: Sequence[Finding]) -> list[tuple[Assertion, Any]]:
    labels = {failure.check for failure in failures}
    return [(parsed, written) for parsed, written in original.assertions(failures[0].step) if parsed.label in labels]


def _lines(original: OriginalRun, last: int, may_go: Collection[int], checks: Data | None = None) -> tuple[Line, ...]:
    """The turns up to `last`, which carries the checks."""
    turns = original.turns[: max(last, 1)]
    lines = [replace(Line.of(turn), may_go=turn.number in may_go) for turn in turns] or [Line(_NO_MESSAGE, 1)]
    return (*lines[:-1], replace(lines[-1], checks=checks or {}, may_go=lines[-1].may_go and not checks))


def _crash(original: OriginalRun, failure: Finding) -> Aim:
    """The crash fails any scenario. The check beside it is one that holds once the action works."""
    turn = original.run.transcript[failure.turn or 0]
    action = turn.crashes[0].action
    recorded = any(isinstance(fact, ActionRan | ToolCalled) and fact.name == action for fact in turn.facts)
    # Rasa does not record the actions that a form or a slot's mapping calls.
    checks = {"assertions": [{"action_executed": action} if recorded else _REPLIES]}
    return Aim("crash", ScenarioDraft(lines=_lines(original, turn.number, range(turn.number), checks)), (failure,))


def _detected(original: OriginalRun, failure: Finding, detector: str, number: int) -> Aim:
    """With detectors alone a scenario counts as having no checks, so it also asks that the task began."""
    turns = original.run.transcript[: number + 1]
    started = {fact.flow for _, fact in Conversation(turns).facts(FlowChanged) if fact.change == "started"}
    flow = next((turn.question.flow for turn in turns[-2:] if turn.question and turn.question.flow in started), None)
    lines = _lines(original, number, range(number), None if flow else {"assertions": [_REPLIES]})
    goals = {"assertions": [{"flow_started": flow}] if flow else [], "detectors": {detector: "fail"}}
    return Aim("detector", ScenarioDraft(lines=lines, goals=goals), (failure,), detector)


def _violation(original: OriginalRun, covers: Sequence[Finding]) -> Aim:
    """What the user said afterwards answered the fault, so the script ends where that shows."""
    failure = covers[0]
    last = len(original.turns) if failure.turn is None else failure.turn
    may_go = set(range(last)) - possible_causes(original.run.transcript[: last + 1])
    asserted = _asserted(original, covers)
    if any(isinstance(parsed, WithinTurns) for parsed, _ in asserted):
        may_go = set()
    checks = {"assertions": [written for _, written in asserted]}
    lines = _lines(original, last, may_go, checks if failure.step else None)
    return Aim("violation", ScenarioDraft(lines=lines, goals={} if failure.step else checks), tuple(covers))


def _unmet(original: OriginalRun, failures: Sequence[Finding]) -> Iterator[Aim]:
    run, step = original.run, failures[0].step
    asserted = _asserted(original, failures)
    notes = []
    cancelled = any(turn.user and turn.user.purpose == "cancels" for turn in original.turns)
    if run.ending.reason in ("user_gave_up", "turn_budget") and not cancelled and step is None:
        yield from _unfinished(original, failures)
        notes.append("The user never got to the end, so the mended assistant may need further steps to meet the goals.")
    if any(each.detector == "asked_again" for each in detect(run.conversation)):
        notes.append("The assistant asked for something twice. Once it does not, remove the second answer.")
    if any(check.weak for check in (_check_of(original, failure) for failure in failures) if check):
        notes.append("A weak pass fails only under --strict.")
    labels = {failure.check for failure in failures}
    entries = zip(
        original.scenario.goals.expected_tools, original.part(None)[1].get("expected_tools") or (), strict=True
    )
    tools = [written for parsed, written in entries if parsed.label in labels]
    own = original.turns_of(step) if step else []
    last = own[-1].number if own else len(original.turns)
    transcript = run.transcript[: last + 1]
    free = not tools and all(needs_no_aside(parsed, transcript) for parsed, _ in asserted)
    checks = {"assertions": [written for _, written in asserted]}
    lines = _lines(original, last, asides(transcript) if free else (), checks if len(own) == 1 else None)
    goals = {} if len(own) == 1 else {**checks, "expected_tools": tools}
    yield Aim("unmet", ScenarioDraft(lines=lines, goals=goals), tuple(failures), notes=tuple(notes))


def _unfinished(original: OriginalRun, failures: Sequence[Finding]) -> Iterator[Aim]:
    """A user who gave up never said the rest, so no script of theirs meets the goals: ask for the next thing only."""
    wanted = [
        leaf.flow_id if isinstance(leaf, FlowCompleted) else leaf.flow_ids[0]
        for parsed, _ in _asserted(original, failures)
        for leaf in leaves(parsed)
        if isinstance(leaf, FlowCompleted) or (isinstance(leaf, FlowStarted) and len(leaf.flow_ids) == 1)
    ]
    begun = {fact.flow for _, fact in original.run.conversation.facts(FlowChanged)}
    aside = asides(original.run.transcript)
    if wanted and wanted[0] not in begun:
        yield _stuck_at(original, failures, len(original.turns), {"flow_started": wanted[0]}, aside)
    for before, turn in pairwise(original.run.transcript):
        if turn.number in aside and before.question and not turn.question and (asked := _last_response(before)):
            check = {"bot_uttered": {"utter_name": asked}}
            yield _stuck_at(original, failures, turn.number, check, aside, on_step=True)
    yield from _left_waiting(original, failures)


def _too_long(original: OriginalRun, failure: Finding) -> Iterator[Aim]:
    """A script cannot run out of turns, so what is pinned is the first thing that used them up."""
    found = {each.detector: each.turn for each in reversed(detect(original.run.conversation))}
    if "asked_again" in found:
        yield _detected(original, failure, "asked_again", found["asked_again"])
    yield from _left_waiting(original, [failure])
    if "loop" in found:
        yield _detected(original, failure, "loop", found["loop"])


def _left_waiting(original: OriginalRun, failures: Sequence[Finding]) -> Iterator[Aim]:
    """The conversation ends on a question that the user tried, again and again, to get past."""
    transcript = original.run.transcript
    question = transcript[-1].question
    waiting = list(takewhile(lambda turn: turn.question == question, reversed(transcript)))[::-1]
    if question is None or len(waiting) < LOOP_LENGTH:
        return
    aside = asides(transcript)
    tries = [turn for turn in waiting[1:] if turn.user and turn.number not in aside]
    if question.flow and (cancels := [turn for turn in tries if turn.user and turn.user.purpose == "cancels"]):
        yield _stuck_at(original, failures, cancels[:2][-1].number, {"flow_cancelled": question.flow}, aside)
    if answers := [turn for turn in tries if turn.user and turn.user.purpose == "answers"]:
        # A few tries are kept, since the first may have been refused for a good reason.
        yield _stuck_at(original, failures, answers[:LOOP_LENGTH][-1].number, {"slot_was_set": question.slot}, aside)
    if tries and (asked := _last_response(last := tries[:LOOP_LENGTH][-1])):
        check = {"bot_did_not_utter": {"utter_name": asked}}
        yield _stuck_at(original, failures, last.number, check, aside, on_step=True)


def _stuck_at(
    original: OriginalRun,
    failures: Sequence[Finding],
    last: int,
    assertion: Data,
    may_go: Collection[int],
    *,
    on_step: bool = False,
) -> Aim:
    checks = {"assertions": [assertion]}
    script = ScenarioDraft(
        lines=_lines(original, last, may_go, checks if on_step else None), goals={} if on_step else checks
    )
    note = "The user never got to the end, so the check is for the point at which the conversation stuck."
    return Aim("unmet", script, tuple(failures), notes=(note,))


def _last_response(turn: Turn) -> str | None:
    return turn.replies[-1].response if turn.replies else None


def _session_ended(original: OriginalRun, failure: Finding) -> Iterator[Aim]:
    """The assistant ended the session, so the script goes on to the step that it never heard."""
    heard = max((turn.user.step or 0 for turn in original.turns if turn.user), default=0)
    for step in original.scenario.steps[heard : heard + 1]:
        if step.user and failure.check == "steps":
            unheard = Line(step.user, len(original.turns) + 1, step.metadata, {"assertions": [_REPLIES]}, may_go=False)
            yield Aim("unmet", ScenarioDraft(lines=(*_lines(original, len(original.turns), ()), unheard)), (failure,))


def _judged(original: OriginalRun, covers: Sequence[Finding]) -> Aim:
    """Only a judge could tell which turns matter, so all stay."""
    lines = [replace(Line.of(turn), may_go=False) for turn in original.turns]
    goals: dict[str, Any] = {}
    for step in dict.fromkeys(each.step for each in covers):
        keys = _judged_keys(original, step, {each.check for each in covers if each.step == step})
        if step and len(own := original.turns_of(step)) == 1:
            lines[own[0].number - 1] = replace(lines[own[0].number - 1], checks=keys)
        else:
            goals = _merged(goals, keys)
    return Aim("judged", ScenarioDraft(lines=tuple(lines), goals=goals), tuple(covers))


def _judged_keys(original: OriginalRun, step: int | None, labels: Collection[str]) -> dict[str, Any]:
    part, written = original.part(step)
    measured = any(check.kind == "threshold" and check.label in labels for check in original.run.checks)
    answered = any(label.startswith("expected_answer(") for label in labels)
    return {
        "assertions": [data for parsed, data in original.assertions(step) if parsed.label in labels],
        "criteria": [text.strip() for text in part.criteria if text.strip() in labels],
        "expected_answer": part.expected_answer if answered else None,
        "thresholds": written.get("thresholds") if measured else None,
        "reference": part.reference,
    }


def _merged(one: Data, other: Data) -> dict[str, Any]:
    """The checks of both."""
    both = {key: [*(one.get(key) or ()), *(other.get(key) or ())] for key in ("assertions", "criteria")}
    return {**one, **{key: value for key, value in other.items() if value}, **both}


def as_it_is(original: OriginalRun) -> Aim:
    """A passing run, with all its turns and checks."""
    lines = [replace(Line.of(turn), may_go=False) for turn in original.turns]
    goals = {**original.part(None)[1], "criteria": [text.strip() for text in original.scenario.goals.criteria]}
    for number, step in enumerate(original.scenario.steps, 1):
        own = original.turns_of(number)
        judged = {"criteria": list(step.criteria), "expected_answer": step.expected_answer, "reference": step.reference}
        placed: list[tuple[Sequence[Turn], Data]] = [(own if len(own) == 1 else [], judged)]
        for parsed, written in original.assertions(number):
            placed.append((own if len(own) == 1 else _turns_where_it_holds(parsed, own), {"assertions": [written]}))
        for turns, checks in placed:
            goals = goals if turns else _merged(goals, checks)
            for index in (turn.number - 1 for turn in turns):
                lines[index] = replace(lines[index], checks=_merged(lines[index].checks, checks))
    if any(check.gates and check.kind != "detector" for check in original.run.checks):
        return Aim("pass", ScenarioDraft(lines=tuple(lines), goals=goals))
    for index, turn in enumerate(original.turns):
        if name := _last_response(turn):
            lines[index] = replace(lines[index], checks={"assertions": [{"bot_uttered": {"utter_name": name}}]})
    note = "The run had no checks, so each step expects the response that it ended with."
    return Aim("pass", ScenarioDraft(lines=tuple(lines), goals=goals), notes=(note,))


def _turns_where_it_holds(assertion: Assertion, turns: Sequence[Turn]) -> list[Turn]:
    """The turns of a simulated stretch of which its assertion holds singly; none makes it a goal."""
    if assertion.judged or isinstance(assertion, WithinTurns):
        return []
    return [turn for turn in turns if assertion.check(Conversation((turn,))).status == "holds"]
