"""A task can be left, and a side question disturbs nothing. Neither is taken for an answer."""

from collections.abc import Sequence

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import CandidateFinding, quoted
from rasa_convsim.authoring.exploring.outcomes import compare
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Exchange, Trace, actions_in, changed, held_in, last_said
from rasa_convsim.conversation import Question, SessionChanged, alike, show_value
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.users.acts import Act


async def leave(explorer: Explorer, path: HappyPath, at: Exchange, question: Question) -> None:
    """Say stop in place of an answer. One way out that works is enough."""
    trapped = []
    for first, *rest in explorer.scope.ways_out_of(question.flow):
        wordings = explorer.wording().sayings(first, "cancels", at=question.slot)
        trace = await explorer.first_understood(path.before(at), wordings)
        if trace is None:
            explorer.gaps.append(f'Leaving {question.flow} at "{question.slot}": {first} could not be said there')
            continue
        if swallowed := _swallowed(trace, question):
            explorer.suspicions.append(swallowed)
            return
        if _has_left(trace, question):
            await explorer.play([*trace.acts, *path.trace.acts])
            return
        if (stuck := await _insist(explorer, trace, rest, question)) is None:
            return
        trapped.append(stuck)
    explorer.suspicions += [_trapped(trace, question, at.turn.number) for trace in trapped[:1]]


async def _insist(explorer: Explorer, trace: Trace, rest: Sequence[str], question: Question) -> Trace | None:
    """The conversation that should have ended the task, if no reply to "are you sure?" does either."""
    stop = trace
    for intent in rest:
        further = await explorer.first_understood(trace.acts, explorer.wording().sayings(intent, "cancels"))
        if further is None or _has_left(further, question):
            return None
        trace = further
    if not rest and last_said(stop.last) != last_said(stop.turns[-2]):
        intents = sorted(explorer.scope.project.tasks.closed & explorer.scope.project.domain.intents)
        buttons = filter(explorer.scope.may_press, (each for said in stop.last.replies for each in said.buttons))
        for text in (*(each.payload or each.title for each in buttons), *(f"/{intent}" for intent in intents)):
            if (await explorer.play([*stop.acts, Act(text, "cancels")], astray=True)).flows("cancelled"):
                return None
    return trace


def _has_left(trace: Trace, question: Question) -> bool:
    now = trace.last.question
    return trace.crashed or now is None or now.flow != question.flow or _is_reset(trace)


def _is_reset(trace: Trace) -> bool:
    return any(isinstance(fact, SessionChanged) and fact.change != "rewound" for fact in trace.last.facts)


def _trapped(trace: Trace, question: Question, stop: int) -> CandidateFinding:
    words = " and then ".join(quoted(act.text) for act in trace.acts[stop - 1 :])
    message = f'{question.flow} cannot be left: after {words} it is still waiting for "{question.slot}".'
    # One broken action traps the user in every form.
    own = [action for action in actions_in(trace.last) if action not in (question.flow, *FALLBACKS)]
    subject = own[0] if own else str(question.flow)
    return CandidateFinding(
        "inescapable", subject, message, trace, goals={"assertions": [{"flow_cancelled": question.flow}]}
    )


def _swallowed(trace: Trace, question: Question) -> CandidateFinding | None:
    act = trace.acts[-1]
    held = held_in(trace.last, question.slot)
    if not alike(held, act.text):
        return None
    message = (
        f'{quoted(act.text)} is understood as {act.intent}, yet is stored as the answer for "{question.slot}"; '
        "list the intent under the mapping's not_intent."
    )
    check = {"slot_was_not_set": {"name": question.slot, "value": held}}
    return CandidateFinding("swallowed", question.slot, message, trace, [check])


async def digress(explorer: Explorer, path: HappyPath, at: Exchange, question: Question, intent: str) -> None:
    """Say something else in place of an answer, and then go on as before."""
    scope = explorer.scope
    wordings = explorer.wording().sayings(intent, "digresses", at=question.slot)
    trace = await explorer.first_understood(path.before(at), wordings)
    aside = trace.exchange(len(trace.acts)) if trace else None
    if trace is None or aside is None or not aside.plain:
        return
    if swallowed := _swallowed(trace, question):
        explorer.suspicions += [swallowed] if scope.is_side_question(intent) else []
        return
    if not scope.is_question(intent) or any(symptoms(trace, scope)) or _hands_over(trace):
        return
    culprit = next((action for action in actions_in(aside.turn) if action != question.flow), intent)
    if disturbed := _disturbed(path, trace, aside, culprit):
        explorer.suspicions.append(disturbed)
    elif (resuming := _resuming(explorer, aside, question)) is not None:
        acts = [*trace.acts, *resuming, *path.onward(at)]
        cause = f'After the side question {quoted(aside.act.text)} at "{question.slot}"'
        if path.sound:
            await compare(explorer, path, acts, await explorer.play(acts), ("digression", culprit, cause))


def _hands_over(trace: Trace) -> bool:
    paused = any(isinstance(fact, SessionChanged) and fact.change in ("paused", "ended") for fact in trace.last.facts)
    return paused or bool(changed(trace.last, "started"))


def _disturbed(path: HappyPath, trace: Trace, aside: Exchange, culprit: str) -> CandidateFinding | None:
    for slot in (str(each.act.slot) for each in path.answers):
        was, now = aside.before.slots.get(slot), aside.turn.slots.get(slot)
        if was is not None and not alike(was, now):
            change = f'changes "{slot}" from {show_value(was)} to {show_value(now)}'
            message = f"The side question {quoted(aside.act.text)} {change}."
            return CandidateFinding("digression", culprit, message, trace, [{"slot_is": {"name": slot, "value": was}}])
    return None


def _resuming(explorer: Explorer, aside: Exchange, question: Question) -> list[Act] | None:
    """What to say before the answer; None where the assistant may be waiting for something that we cannot know."""
    said = last_said(aside.turn)
    for turn in explorer.scope.project.tasks.after.get(said or "", ()):
        if turn.previous and turn.previous.strays and question.flow in turn.forms:
            return [Act(f"/{turn.intents[0]}", "answers", turn.intents[0])]
    went_on = question.flow in actions_in(aside.turn) or said == last_said(aside.before)
    return [] if went_on or changed(aside.turn, "cancelled") else None
