"""A correction replaces the value, order does not matter, and nothing that was given is asked again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.outcomes import compare
from rasa_convsim.authoring.exploring.scouting import Route
from rasa_convsim.authoring.exploring.suspicions import Suspicion, not_said, quoted
from rasa_convsim.authoring.exploring.walks import Exchange, Step, Walk, changed, extracted, held_in, name_of
from rasa_convsim.conversation import Turn, alike, show_value
from rasa_convsim.project import Project
from rasa_convsim.users.hearing import Hearing

_WORDINGS = 3


def can_be_told_at(project: Project, route: Route, told: Exchange, at: Exchange) -> bool:
    """Whether the mappings take one answer's value while the other question is open. If not, that is by design."""
    hearing, slot, asked = Hearing(project, route.task.wish), str(told.step.slot), str(at.step.slot)
    one, other = told.before.question, at.before.question
    same_flow = bool(one and other and one.flow and one.flow == other.flow)
    by_entity = extracted(told.turn, told.step.value)
    return same_flow and by_entity and hearing.takes_entity(slot, asked) and not hearing.confuses(asked, slot)


def can_be_told_up_front(project: Project, route: Route, told: Exchange) -> bool:
    hearing, slot, question = Hearing(project, route.task.wish), str(told.step.slot), told.before.question
    first_flow = question is not None and [question.flow] == route.walk.flows("started")[:1]
    shared = any(hearing.confuses(slot, other) for other in route.task.wish.slots)
    taught = any(map(project.examples_of, route.task.wish.intents))
    return (
        taught and first_flow and not shared and hearing.takes_up_front(slot) and extracted(told.turn, told.step.value)
    )


async def correct(explorer: Explorer, route: Route, other: Route, told: Exchange, at: Exchange) -> None:
    """Give the route's value, and later the other route's. It should then end as the other route does."""
    slot = str(told.step.slot)
    new = next(each for each in other.answers if each.step.slot == slot)
    old_value, new_value = held_in(told.turn, slot), held_in(new.turn, slot)
    if old_value is None or new_value is None or alike(old_value, new_value):
        return
    walk = await _tell(explorer, route, at, new.step, correcting=True)
    if walk is None or walk.crashed:
        return
    cause = f"After {quoted(told.step.text)} is corrected with {quoted(walk.steps[-1].text)}"
    now = walk.last.slots.get(slot)
    if alike(now, old_value):
        message = f'{cause}, "{slot}" is still {show_value(now)}.'
        check = {"slot_is": {"name": slot, "value": new_value}}
        explorer.log.suspicions.append(Suspicion("correction", slot, message, walk, [check]))
    elif now is None and not _gives_a_reason(route, walk.last) and _asks_for(walk.last, [slot]):
        message = f'{cause}, "{slot}" is dropped without a word, and asked for again.'
        check = {"slot_is": {"name": slot, "value": new_value}}
        explorer.log.suspicions.append(Suspicion("correction", slot, message, walk, [check]))
    elif alike(now, new_value) and walk.last.question == at.before.question and _same_questions(route, other):
        steps = [*walk.steps, *other.onward(at)]
        whole = await explorer.play(steps)
        await compare(explorer, other, steps, whole, ("correction", slot, cause))
        if len(whole.steps) == len(steps) and other.sound and not whole.crashed:
            explorer.log.suspicions += _stale(whole, other, told.step, new.step, cause)


def _stale(walk: Walk, other: Route, old: Step, new: Step, cause: str) -> Iterator[Suspicion]:
    """The slot has the new value, but the task was carried out with the old one."""
    # The summary may be right and the deed wrong, or the reverse.
    for back in range(len(other.walk.ending)):
        yield from _stale_in(
            walk.until(len(walk.steps) - back), other.walk.until(len(other.walk.steps) - back), old, new, cause
        )


def _stale_in(walk: Walk, other: Walk, old: Step, new: Step, cause: str) -> Iterator[Suspicion]:
    was, now = (rf"(?i)(?<![\w.,]){re.escape(str(step.value))}(?!\w)" for step in (old, new))
    expected, said = (" ".join(each.text or "" for each in one.last.replies) for one in (other, walk))
    if re.search(now, expected) and not re.search(was, expected) and re.search(was, said) and not re.search(now, said):
        message = f"{cause}, the task still ends with the old value: {quoted(said)}."
        check = {"bot_did_not_utter": {"text_matches": was}}
        yield Suspicion("correction", str(old.slot), message, walk, [check], control=other)


async def tell_early(explorer: Explorer, route: Route, told: Exchange, at: Exchange) -> None:
    """Give a later answer at an earlier question."""
    walk = await _tell(explorer, route, at, told.step, correcting=False)
    if walk is not None:
        rest = [step for step in route.onward(at) if step != told.step]
        cause = f'When "{told.step.slot}" is given before "{at.step.slot}"'
        await _go_on(explorer, route, walk, rest, [told.step], cause)


async def tell_up_front(explorer: Explorer, route: Route, told: Sequence[Exchange]) -> None:
    """Name some values in the request itself."""
    phrases = explorer.wording.phrases(route.task)
    values = {str(each.step.slot): each.step.value for each in told}
    for _ in range(_WORDINGS):
        text = phrases.request(values, list(values))
        added = [phrases.afterthought(slot, v) for slot, v in values.items() if not phrases.names(text, slot, v)]
        walk = await explorer.play([Step(", ".join([text, *added]), "opens")])
        heard = walk.last.understood
        exact = heard and heard.intent == route.walk.steps[0].intent and len(heard.entities) == len(values)
        if exact and all(_reaches(explorer, route, each.step, walk.last) for each in told):
            given = [each.step for each in told]
            rest = [step for step in route.walk.steps[1:] if step not in given]
            await _go_on(explorer, route, walk, rest, given, f"When the request is {quoted(walk.steps[0].text)}")
            return


async def _tell(explorer: Explorer, route: Route, at: Exchange, answer: Step, *, correcting: bool) -> Walk | None:
    """The conversation up to a value that is given out of turn, in words that NLU gets right."""
    phrases, slot = explorer.wording.phrases(route.task), str(answer.slot)
    texts = [phrases.answer(slot, answer.value, correcting=correcting) for _ in range(_WORDINGS)]
    for text in dict.fromkeys(texts):
        step = replace(answer, text=text, purpose="corrects" if correcting else "other", at=at.step.slot)
        walk = await explorer.play([*route.before(at), step])
        heard = walk.last.understood
        if step not in walk.steps or heard is None:
            return None
        answers_too = held_in(walk.last, str(at.step.slot)) is not None or changed(walk.last, "cancelled")
        if len(heard.entities) == 1 and _reaches(explorer, route, answer, walk.last) and not answers_too:
            return walk
    return None


def _reaches(explorer: Explorer, route: Route, answer: Step, turn: Turn) -> bool:
    """Whether, by the domain, what NLU found in this turn fills the answer's slot."""
    project, heard = explorer.ground.project, turn.understood
    if heard is None or heard.intent in (None, "nlu_fallback"):
        return False
    if any(heard.intent in project.domain.ignored_intents.get(flow, ()) for flow in route.task.wish.flows):
        return False
    found = {(each.name, each.role) for each in heard.entities if alike(each.value, answer.value)}
    mappings = route.task.wish.mappings(str(answer.slot), project)
    return any((each.entity, each.role) in found and each.allows(str(heard.intent)) for each in mappings)


async def _go_on(
    explorer: Explorer, route: Route, so_far: Walk, rest: Sequence[Step], given: Sequence[Step], cause: str
) -> None:
    if so_far.crashed:
        return
    steps = [*so_far.steps, *rest]
    walk = await explorer.play(steps) if rest else so_far
    since = walk.turns[len(so_far.steps) :]
    if route.repeat and route.repeat.step in walk.steps:
        return
    if slot := _asks_for(walk.last, [str(step.slot) for step in given]):
        # A validator may need the other answers first, and say so.
        if not walk.crashed and not any(_gives_a_reason(route, turn) for turn in since):
            message = f'{cause}, the assistant still asks for "{slot}".'
            check = not_said(walk.last.replies[-1])
            explorer.log.suspicions.append(Suspicion("asked_again", slot, message, walk, [check]))
        return
    # An early answer may rightly settle a later question too, or call for one more.
    if len(walk.steps) == len(steps):
        await compare(explorer, route, steps, walk, ("order", route.task.name, cause))


def _asks_for(turn: Turn, slots: Sequence[str]) -> str | None:
    return turn.question.slot if turn.question and turn.question.slot in slots and turn.replies else None


def _gives_a_reason(route: Route, turn: Turn) -> bool:
    """Whether, before its question, the turn says anything that the undisturbed conversation does not."""
    usual = {name_of(said) for each in route.walk.turns for said in each.replies}
    return any(name_of(said) not in usual for said in turn.replies[:-1])


def _same_questions(one: Route, other: Route) -> bool:
    return [step.at for step in one.walk.steps] == [step.at for step in other.walk.steps]
