"""A task can be left, and a side question disturbs nothing. Neither is taken for an answer."""

from collections.abc import Sequence

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.ground import Cue
from rasa_convsim.authoring.exploring.outcomes import compare
from rasa_convsim.authoring.exploring.scouting import Route
from rasa_convsim.authoring.exploring.suspicions import Suspicion, quoted
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.walks import Exchange, Step, Walk, actions_in, changed, held_in, last_said
from rasa_convsim.conversation import Question, SessionChanged, alike, show_value
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.users.wish import yes_and_no


async def leave(explorer: Explorer, route: Route, at: Exchange, question: Question) -> None:
    """Say stop in place of an answer. One way out that works is enough."""
    trapped = []
    for first, *rest in explorer.ground.ways_out:
        wordings = explorer.wording.sayings(Cue(first), "cancels", question.slot)
        walk = await explorer.first_understood(route.before(at), wordings)
        if walk is None:
            explorer.log.gaps.append(f'Leaving {question.flow} at "{question.slot}": {first} could not be said there')
            continue
        if swallowed := _swallowed(walk, question):
            explorer.log.suspicions.append(swallowed)
            return
        if _has_left(walk, question):
            await explorer.play([*walk.steps, *route.walk.steps])
            return
        if (stuck := await _insist(explorer, walk, rest, question)) is None:
            return
        trapped.append(stuck)
    explorer.log.suspicions += [_trapped(walk, question, at.turn.number) for walk in trapped[:1]]


async def _insist(explorer: Explorer, walk: Walk, rest: Sequence[str], question: Question) -> Walk | None:
    """The conversation that should have ended the task, if no reply to "are you sure?" does either."""
    stop = walk
    for intent in rest:
        further = await explorer.first_understood(walk.steps, explorer.wording.sayings(Cue(intent), "cancels"))
        if further is None or _has_left(further, question):
            return None
        walk = further
    if not rest and last_said(stop.last) != last_said(stop.turns[-2]):
        intents = sorted(yes_and_no(explorer.ground.project) & explorer.ground.project.domain.intents)
        buttons = filter(explorer.wording.may_press, (each for said in stop.last.replies for each in said.buttons))
        for text in (*(each.payload or each.title for each in buttons), *(f"/{intent}" for intent in intents)):
            if (await explorer.play([*stop.steps, Step(text, "cancels")], astray=True)).flows("cancelled"):
                return None
    return walk


def _has_left(walk: Walk, question: Question) -> bool:
    now = walk.last.question
    return walk.crashed or now is None or now.flow != question.flow or _is_reset(walk)


def _is_reset(walk: Walk) -> bool:
    return any(isinstance(fact, SessionChanged) and fact.change != "rewound" for fact in walk.last.facts)


def _trapped(walk: Walk, question: Question, stop: int) -> Suspicion:
    words = " and then ".join(quoted(step.text) for step in walk.steps[stop - 1 :])
    message = f'{question.flow} cannot be left: after {words} it is still waiting for "{question.slot}".'
    # One broken action traps the user in every form.
    own = [action for action in actions_in(walk.last) if action not in (question.flow, *FALLBACKS)]
    subject = own[0] if own else str(question.flow)
    return Suspicion("inescapable", subject, message, walk, goals={"assertions": [{"flow_cancelled": question.flow}]})


def _swallowed(walk: Walk, question: Question) -> Suspicion | None:
    step = walk.steps[-1]
    held = held_in(walk.last, question.slot)
    if not alike(held, step.text):
        return None
    message = (
        f'{quoted(step.text)} is understood as {step.intent}, yet is stored as the answer for "{question.slot}"; '
        "list the intent under the mapping's not_intent."
    )
    check = {"slot_was_not_set": {"name": question.slot, "value": held}}
    return Suspicion("swallowed", question.slot, message, walk, [check])


async def digress(explorer: Explorer, route: Route, at: Exchange, question: Question, intent: str) -> None:
    """Say something else in place of an answer, and then go on as before."""
    ground = explorer.ground
    wordings = explorer.wording.sayings(Cue(intent), "digresses", question.slot)
    walk = await explorer.first_understood(route.before(at), wordings)
    aside = walk.exchange(len(walk.steps)) if walk else None
    if walk is None or aside is None or not aside.plain:
        return
    if swallowed := _swallowed(walk, question):
        explorer.log.suspicions += [swallowed] if ground.is_side_question(intent) else []
        return
    if not ground.is_question(intent) or any(symptoms(walk, ground)) or _hands_over(walk):
        return
    culprit = next((action for action in actions_in(aside.turn) if action != question.flow), intent)
    if disturbed := _disturbed(route, walk, aside, culprit):
        explorer.log.suspicions.append(disturbed)
    elif (resuming := _resuming(explorer, aside, question)) is not None:
        steps = [*walk.steps, *resuming, *route.onward(at)]
        cause = f'After the side question {quoted(aside.step.text)} at "{question.slot}"'
        if route.sound:
            await compare(explorer, route, steps, await explorer.play(steps), ("digression", culprit, cause))


def _hands_over(walk: Walk) -> bool:
    paused = any(isinstance(fact, SessionChanged) and fact.change in ("paused", "ended") for fact in walk.last.facts)
    return paused or bool(changed(walk.last, "started"))


def _disturbed(route: Route, walk: Walk, aside: Exchange, culprit: str) -> Suspicion | None:
    for slot in (str(each.step.slot) for each in route.answers):
        was, now = aside.before.slots.get(slot), aside.turn.slots.get(slot)
        if was is not None and not alike(was, now):
            change = f'changes "{slot}" from {show_value(was)} to {show_value(now)}'
            message = f"The side question {quoted(aside.step.text)} {change}."
            return Suspicion("digression", culprit, message, walk, [{"slot_is": {"name": slot, "value": was}}])
    return None


def _resuming(explorer: Explorer, aside: Exchange, question: Question) -> list[Step] | None:
    """What to say before the answer; None where the assistant may be waiting for something that we cannot know."""
    said = last_said(aside.turn)
    for prompt in explorer.ground.project.routes.prompts:
        if prompt.mid_form and prompt.form == question.flow and prompt.response == said:
            return [Step(f"/{prompt.answer}", "answers", prompt.answer)]
    went_on = question.flow in actions_in(aside.turn) or said == last_said(aside.before)
    return [] if went_on or changed(aside.turn, "cancelled") else None
