"""A correction replaces the value, order does not matter, and nothing that was given is asked again."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import CandidateFinding, not_said, quoted
from rasa_convsim.authoring.exploring.outcomes import compare
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Exchange, Trace, changed, commanded, extracted, held_in, name_of, values_in
from rasa_convsim.conversation import Turn, alike, show_value
from rasa_convsim.project import Project
from rasa_convsim.users.acts import Act
from rasa_convsim.users.filling import SlotFilling

_WORDINGS = 3


def can_be_told_at(project: Project, path: HappyPath, told: Exchange, at: Exchange) -> bool:
    """Whether the mappings take one answer's value while the other question is open. If not, that is by design."""
    filling, slot, asked = SlotFilling(project, path.task), str(told.act.slot), str(at.act.slot)
    one, other = told.before.question, at.before.question
    same_flow = bool(one and other and one.flow and one.flow == other.flow)
    by_entity = extracted(told.turn, told.act.value)
    return same_flow and by_entity and filling.takes_entity(slot, asked) and not filling.confuses(asked, slot)


def can_be_told_up_front(project: Project, path: HappyPath, told: Exchange) -> bool:
    filling, slot, question = SlotFilling(project, path.task), str(told.act.slot), told.before.question
    first_flow = question is not None and [question.flow] == path.trace.flows("started")[:1]
    shared = any(filling.confuses(slot, other) for other in path.task.slots)
    taught = any(map(project.examples_of, path.task.intents))
    return (
        taught and first_flow and not shared and filling.takes_up_front(slot) and extracted(told.turn, told.act.value)
    )


async def correct(explorer: Explorer, path: HappyPath, other: HappyPath, told: Exchange, at: Exchange) -> None:
    """Give the path's value, and later the other path's. It should then end as the other path does."""
    slot = str(told.act.slot)
    new = next(each for each in other.answers if each.act.slot == slot)
    old_value, new_value = held_in(told.turn, slot), held_in(new.turn, slot)
    if old_value is None or new_value is None or alike(old_value, new_value):
        return
    trace = await _tell(explorer, path, at, new.act, correcting=True)
    if trace is None or trace.crashed:
        return
    cause = f"After {quoted(told.act.text)} is corrected with {quoted(trace.acts[-1].text)}"
    now = trace.last.slots.get(slot)
    if alike(now, old_value):
        message = f'{cause}, "{slot}" is still {show_value(now)}.'
        check = {"slot_is": {"name": slot, "value": new_value}}
        explorer.suspicions.append(CandidateFinding("correction", slot, message, trace, [check]))
    elif now is None and not _gives_a_reason(path, trace.last) and _asks_for(trace.last, [slot]):
        message = f'{cause}, "{slot}" is dropped without a word, and asked for again.'
        check = {"slot_is": {"name": slot, "value": new_value}}
        explorer.suspicions.append(CandidateFinding("correction", slot, message, trace, [check]))
    elif alike(now, new_value) and trace.last.question == at.before.question and _same_questions(path, other):
        acts = [*trace.acts, *other.onward(at)]
        whole = await explorer.play(acts)
        await compare(explorer, other, acts, whole, ("correction", slot, cause))
        if len(whole.acts) == len(acts) and other.sound and not whole.crashed:
            explorer.suspicions += _stale(whole, other, told.act, new.act, cause)


def _stale(trace: Trace, other: HappyPath, old: Act, new: Act, cause: str) -> Iterator[CandidateFinding]:
    """The slot has the new value, but the task was carried out with the old one."""
    # The summary may be right and the deed wrong, or the reverse.
    for back in range(len(other.trace.ending)):
        yield from _stale_in(
            trace.until(len(trace.acts) - back), other.trace.until(len(other.trace.acts) - back), old, new, cause
        )


def _stale_in(trace: Trace, other: Trace, old: Act, new: Act, cause: str) -> Iterator[CandidateFinding]:
    was, now = (rf"(?i)(?<![\w.,]){re.escape(str(act.value))}(?!\w)" for act in (old, new))
    expected, said = (" ".join(each.text or "" for each in one.last.replies) for one in (other, trace))
    if re.search(now, expected) and not re.search(was, expected) and re.search(was, said) and not re.search(now, said):
        message = f"{cause}, the task still ends with the old value: {quoted(said)}."
        check = {"bot_did_not_utter": {"text_matches": was}}
        yield CandidateFinding("correction", str(old.slot), message, trace, [check], control=other)


async def tell_early(explorer: Explorer, path: HappyPath, told: Exchange, at: Exchange) -> None:
    """Give a later answer at an earlier question."""
    trace = await _tell(explorer, path, at, told.act, correcting=False)
    if trace is not None:
        rest = [act for act in path.onward(at) if act != told.act]
        cause = f'When "{told.act.slot}" is given before "{at.act.slot}"'
        await _go_on(explorer, path, trace, rest, [told.act], cause)


async def tell_up_front(explorer: Explorer, path: HappyPath, told: Sequence[Exchange]) -> None:
    """Name some values in the request itself."""
    phrases, lead = explorer.wording(path.task), path.trace.acts[: path.lead]
    values = {str(each.act.slot): each.act.value for each in told}
    for _ in range(_WORDINGS):
        trace = await explorer.play([*lead, Act(phrases.request(values, list(values)), "opens")])
        meant = Exchange(trace.last, path.trace.acts[path.lead], trace.last).understood
        exact = meant and len(values_in(trace.last)) == len(values)
        if exact and all(_reaches(explorer, path, each.act, trace.last) for each in told):
            given = [each.act for each in told]
            rest = [act for act in path.trace.acts[path.lead + 1 :] if act not in given]
            await _go_on(explorer, path, trace, rest, given, f"When the request is {quoted(trace.acts[-1].text)}")
            return


async def _tell(explorer: Explorer, path: HappyPath, at: Exchange, answer: Act, *, correcting: bool) -> Trace | None:
    """The conversation up to a value that is given out of turn, in words that NLU gets right."""
    phrases, slot = explorer.wording(path.task), str(answer.slot)
    texts = [phrases.answer(slot, answer.value, correcting=correcting) for _ in range(_WORDINGS)]
    if not correcting and SlotFilling(explorer.scope.project, path.task).takes_by_name(slot):
        texts = [phrases.afterthought(slot, answer.value)]
    for text in dict.fromkeys(texts):
        act = replace(answer, text=text, purpose="corrects" if correcting else "other", at=at.act.slot, button=None)
        trace = await explorer.play([*path.before(at), act])
        if act not in trace.acts:
            return None
        answers_too = held_in(trace.last, str(at.act.slot)) is not None or changed(trace.last, "cancelled")
        if len(values_in(trace.last)) == 1 and _reaches(explorer, path, answer, trace.last) and not answers_too:
            return trace
    return None


def _reaches(explorer: Explorer, path: HappyPath, answer: Act, turn: Turn) -> bool:
    """Whether, by the domain, what NLU found in this turn fills the answer's slot."""
    project, heard = explorer.scope.project, turn.understood
    if slots := commanded(turn):
        return alike(slots.get(str(answer.slot)), answer.value)
    if heard is None or heard.intent in (None, "nlu_fallback"):
        return False
    if any(heard.intent in project.domain.ignored_intents.get(flow, ()) for flow in path.task.flows):
        return False
    found = {(each.name, each.role) for each in heard.entities if alike(each.value, answer.value)}
    mappings = SlotFilling(project, path.task).mappings(str(answer.slot))
    return any((each.entity, each.role) in found and each.allows(str(heard.intent)) for each in mappings)


async def _go_on(
    explorer: Explorer, path: HappyPath, so_far: Trace, rest: Sequence[Act], given: Sequence[Act], cause: str
) -> None:
    if so_far.crashed:
        return
    acts = [*so_far.acts, *rest]
    trace = await explorer.play(acts) if rest else so_far
    since = trace.turns[len(so_far.acts) :]
    if path.repeat and path.repeat.act in trace.acts:
        return
    if slot := _asks_for(trace.last, [str(act.slot) for act in given]):
        # A validator may need the other answers first, and say so.
        if not trace.crashed and not any(_gives_a_reason(path, turn) for turn in since):
            message = f'{cause}, the assistant still asks for "{slot}".'
            check = not_said(trace.last.replies[-1])
            explorer.suspicions.append(CandidateFinding("asked_again", slot, message, trace, [check]))
        return
    # An early answer may rightly settle a later question too, or call for one more.
    if len(trace.acts) == len(acts):
        await compare(explorer, path, acts, trace, ("order", path.task.name, cause))


def _asks_for(turn: Turn, slots: Sequence[str]) -> str | None:
    return turn.question.slot if turn.question and turn.question.slot in slots and turn.replies else None


def _gives_a_reason(path: HappyPath, turn: Turn) -> bool:
    """Whether, before its question, the turn says anything that the undisturbed conversation does not."""
    usual = {name_of(said) for each in path.trace.turns for said in each.replies}
    return any(name_of(said) not in usual for said in turn.replies[:-1])


def _same_questions(one: HappyPath, other: HappyPath) -> bool:
    return [act.at for act in one.trace.acts] == [act.at for act in other.trace.acts]
