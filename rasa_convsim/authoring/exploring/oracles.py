"""The faults that show against what the customer meant, or against the undisturbed twin. All pure."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile

from rasa_convsim.authoring.draft import Data
from rasa_convsim.authoring.exploring.findings import CandidateFinding, custom_actions, not_said
from rasa_convsim.authoring.exploring.scope import NUMBER, number_in
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.trial import Trial, meant, same_reply
from rasa_convsim.authoring.traces import Exchange, extracted, held_in, last_said, reply_text, shown_reply
from rasa_convsim.conversation import SessionChanged, Turn, alike, show_value, show_words
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.scenario.exploring import FindingKind

Found = Iterator[CandidateFinding]

_MOST_DIFFERENCES = 3
_LEAST_STOPS = 3
_CONFIRMS = re.compile(r"confirm(?!ation_)|best(ä|ae)tig", re.IGNORECASE)
_READ_THE_SLOT = "Have the action read the slot as it is now, and use all of its value."
_ADD_A_STORY = "No story has this conversation. Add one, or make the step that is lost a rule."


def findings_in(trial: Trial) -> list[CandidateFinding]:
    """Its symptoms, and the first other fault: what comes after that may only follow from it."""
    found = list(symptoms(trial.trace, trial.scope))
    others = (each for oracle in _ORACLES for each in oracle(trial))
    first = min(others, key=lambda each: len(each.trace.acts), default=None)
    return [*found, first] if first else found or list(_other_outcome(trial))


def _swallowed(trial: Trial) -> Found:
    for act, each in trial.odd():
        if not act.at or act.slot or not alike(held_in(each.turn, act.at), act.text) or not trial.was_heard(act, each):
            continue
        leaves = act.detail == "way out" or act.kind == "calls for a person" or act.intent in trial.scope.for_a_person
        if act.detail == "way out" and not act.intent:
            # A last question such as "anything to add?" may be meant to take any words.
            cause, certain = "no way out", not each.turn.changed("completed")
        else:
            cause, certain = "from_text takes every intent", leaves and bool(act.intent)
        if leaves or trial.scope.is_side_question(act.intent or ""):
            known = f"is understood as {act.intent}, yet " if act.intent else ""
            message = f'{show_words(act.text)} {known}is stored as the answer for "{act.at}".'
            so_far, checks = trial.until(each.turn), _not_stored(each.turn, act.at)
            yield CandidateFinding("swallowed", act.at, message, so_far, checks, cause=cause, certain=certain)


def _inescapable(trial: Trial) -> Found:
    stops = [each for _, each in trial.odd("ways to stop")]
    if not (stops and (question := stops[0].before.question)) or trial.trace.crashed:
        return
    stayed = list(takewhile(lambda each: each.turn.question == question and not _is_reset(each.turn), stops))
    own = [each for act, each in trial.odd("ways to stop") if act.detail == "way out"]
    # A word that NLU takes for another task is no way out, and ends the attempt.
    left = any(not each.turn.changed("started") for each in stops[len(stayed) :][:1])
    if left or len(stayed) < _LEAST_STOPS or any(each.misheard for each in own):
        return
    words = ", ".join(dict.fromkeys(show_words(each.act.text) for each in stayed))
    intent, flow, last = own[0].act.intent, str(question.flow), own[-1].turn
    # One broken action traps the user in every form.
    culprit = next((name for name in last.actions if intent and name not in (flow, *FALLBACKS)), flow)
    offers = any(said.buttons for said in last.replies) and last_said(last) != last_said(own[0].before)
    message = f'{flow} cannot be left: after {words} it is still waiting for "{question.slot}".'
    cause, behind = (f"{intent} does not stop a form", [intent]) if intent else ("no way out", [])
    goals = {"assertions": [{"flow_cancelled": flow}]}
    yield CandidateFinding(
        "inescapable", culprit, message, trial.until(last), goals=goals, cause=cause, certain=not offers, behind=behind
    )


def _disturbed(trial: Trial) -> Found:
    for act, each in trial.odd("side questions", "side questions with a value"):
        if not (heard := each.turn.understood) or not _is_side_question(trial, each) or each.accepted:
            continue
        for slot in meant(trial.until(each.before).acts):
            was, now = each.before.slots.get(slot), each.turn.slots.get(slot)
            if was is None or alike(was, now):
                continue
            mappings = trial.twin.map.filling.mappings(slot)
            subject, mend = _culprit(each), ""
            if any(mapping.entity == entity.name for mapping in mappings for entity in heard.entities):
                subject, mend = slot, f"List {act.intent} under not_intent in the slot's mapping."
            change = f'changes "{slot}" from {show_value(was)} to {show_value(now)}'
            message = f"The side question {show_words(act.text)} {change}."
            so_far, checks = trial.until(each.turn), [{"slot_is": {"name": slot, "value": was}}]
            certain = not any(act.intent in mapping.intents for mapping in mappings)
            yield CandidateFinding("digression", subject, message, so_far, checks, certain=certain, mend=mend)


def _uncorrected(trial: Trial) -> Found:
    for act, each in trial.odd("corrections"):
        [(slot, value)] = act.gives.items()
        old, now, new = each.before.slots.get(slot), each.turn.slots.get(slot), trial.twin.trace.held(slot)
        answered = each.turn.question != each.before.question and not _asks_for(each.turn, slot)
        if old is None or alike(old, new) or answered or _falls_back(each.turn) or _misread(trial, each, slot):
            continue
        # Where the mappings take a value only when it is asked for, or a reason is given, this may be by design.
        mapped = bool(act.at) and trial.was_heard(act, each) and trial.twin.map.filling.takes_entity(slot, str(act.at))
        explained = trial.gives_a_reason(each.turn) or not act.at
        certain = mapped and not explained
        if alike(now, old) and (mapped or not explained):
            result = f"is still {show_value(now)}"
        elif now is None and certain and _asks_for(each.turn, slot):
            result = "is dropped without a word, and asked for again"
        else:
            continue
        entities = each.turn.understood.entities if each.turn.understood else ()
        last_wins = len(entities) > 1 and not alike(entities[-1].value, value)
        cause = "the mapping takes no correction" if not mapped else "last value wins" if last_wins else ""
        message = f'After the correction {show_words(act.text)}, "{slot}" {result}.'
        so_far, checks = trial.until(each.turn), [{"slot_is": {"name": slot, "value": new}}]
        yield CandidateFinding("correction", slot, message, so_far, checks, cause=cause, certain=certain)


def _misread(trial: Trial, correction: Exchange, slot: str) -> bool:
    """Whether NLU gave up on the message, missed the new value, or took it for another kind of value."""
    heard, value = correction.turn.understood, meant([correction.act])[slot]
    if heard is None or heard.intent == "nlu_fallback" or not extracted(correction.turn, value):
        return True
    wanted = {mapping.entity for mapping in trial.twin.map.filling.mappings(slot) if mapping.entity}
    found = {entity.name for entity in heard.entities if alike(entity.value, value)}
    return bool(wanted and found) and wanted.isdisjoint(found)


def _asked_again(trial: Trial) -> Found:
    for act, each in trial.odd("early answers"):
        if trial.twin.repeat or not _is_plain(trial):
            continue
        # A validator may need the other answers first, and say so.
        for turn in takewhile(lambda turn: not trial.gives_a_reason(turn), trial.trace.turns[each.turn.number :]):
            if slot := next((slot for slot in act.gives if _asks_for(turn, slot) and not turn.crashes), None):
                message = f'After {show_words(act.text)}, the assistant still asks for "{slot}".'
                yield CandidateFinding("asked_again", slot, message, trial.until(turn), [not_said(turn.replies[-1])])


def _bad_value(trial: Trial) -> Found:
    for act, each in trial.odd("amounts"):
        slot, twin = str(act.slot), trial.twin
        number = number_in(held_in(each.turn, slot))
        if number is None or number > 0 or not (each.accepted and twin.sound and trial.is_whole) or twin.miss:
            continue
        measure = next(trial.scope.measure(twin.task, at) for at in twin.answers if at.act.slot == slot)
        onward = trial.trace.turns[each.turn.number :]
        if (number < 0 or measure == "payment") and all(same_reply(turn, trial.twin_of(turn)) for turn in onward):
            end = next((turn for turn in reversed(onward) if turn.changed("completed")), onward[-1])
            result = shown_reply(end if end.question else onward[-1])
            message = f'{show_words(act.text)} is accepted for "{slot}", and the task is carried out: {result}'
            yield CandidateFinding("bad_value", slot, message, trial.until(each.turn), _not_stored(each.turn, slot))


def _mismatch(trial: Trial) -> Found:
    """A value must be kept whole, and no later reply may name another in its place."""
    for act, each in trial.odd("choices", "amounts", "corrections"):
        for slot, value in meant([act]).items():
            held, number = held_in(each.turn, slot), number_in(value)
            if held is None or isinstance(value, bool) or (number is not None and number <= 0):
                continue
            as_said = number_in(trial.twin.trace.held(slot)) == number_in(meant(trial.twin.trace.acts).get(slot))
            if alike(held, value) or (number is not None and number == number_in(held)):
                yield from _other_values(trial, each, slot)
            elif act.detail == "cents" and as_said and same_reply(each.turn, trial.twin_of(each.turn)):
                message = f'{show_words(act.text)} is stored in "{slot}" as {show_value(held)}.'
                check = {"slot_was_set": {"name": slot, "value_matches": str(value).replace(".", "[.,]?")}}
                yield CandidateFinding("mismatch", slot, message, trial.until(each.turn), [check], certain=False)


def _other_values(trial: Trial, given: Exchange, slot: str) -> Found:
    """Where the twin's reply names the twin's value, this one's must name its own, and not a third."""
    wording, value, usual = trial.twin.map.wording, meant([given.act])[slot], meant(trial.twin.trace.acts).get(slot)
    kind: FindingKind = "correction" if given.act.purpose == "corrects" else "mismatch"
    for turn in trial.trace.turns[given.turn.number :]:
        if (twin := trial.twin_of(turn)) is None or not alike(meant(trial.until(turn).acts)[slot], value):
            continue
        said, expected = reply_text(turn), reply_text(twin)
        if (number := number_in(value)) is not None:
            were, are = ({number_in(n): n for n in NUMBER.findall(text)} for text in (expected, said))
            differs = number_in(usual) in were and number not in are and same_reply(turn, twin)
            others = [words for each, words in are.items() if each not in were]
        else:
            differs = wording.names(expected, slot, usual) and not wording.names(said, slot, value)
            others = [words for words in wording.rivals(said, slot, value) if words not in expected]
        if differs and others:
            other = others[0]
            message = (
                f'After {show_words(given.act.text)}, "{slot}" is right, but the reply has {other}: {shown_reply(turn)}'
            )
            check = {"bot_did_not_utter": {"text_matches": rf"(?i)(?<![\w.,]){re.escape(other)}(?![.,]?\w)"}}
            writers = custom_actions(turn) or turn.actions[-1:]
            yield CandidateFinding(kind, slot, message, trial.until(turn), [check], behind=writers, mend=_READ_THE_SLOT)


def _no_taken_for_yes(trial: Trial) -> Found:
    """A negation, or a "no" at a confirmation, must not get the reply that the twin's message got."""
    tasks, domain = trial.scope.project.tasks, trial.scope.project.domain
    for act, each in trial.odd("negations", "choices"):
        plain, heard = trial.twin.trace.exchange(each.turn.number), each.turn.understood
        if not (plain and (usual := plain.turn.understood) and heard and each.turn.replies):
            continue
        if _falls_back(each.turn) or not same_reply(each.turn, plain.turn):
            continue
        so_far, checks, is_yes = trial.until(each.turn), [not_said(each.turn.replies[0])], usual.intent in tasks.yes
        is_mistaken = (heard.intent, heard.topic) == (usual.intent, usual.topic)
        if act.kind == "negations" and is_mistaken and trial.plan[:-1] == trial.twin.before(plain):
            intent = str(heard.intent)
            message = (
                f"{show_words(act.text)} gets the same reply as {show_words(plain.act.text)}: {shown_reply(each.turn)}"
            )
            yield CandidateFinding("negation", intent, message, so_far, checks, cause="negation", certain=is_yes)
        deeds = [name for name in each.turn.actions if name in domain.custom_actions]
        confirms = _CONFIRMS.search(act.slot or last_said(each.before) or "")
        if act.kind == "choices" and confirms and deeds and is_yes and heard.intent in tasks.no:
            message = f"{show_words(act.text)} at the confirmation ends as a yes does: {shown_reply(each.turn)}"
            mend = "Have the action read the answer before it acts."
            yield CandidateFinding("mismatch", deeds[0], message, so_far, checks, mend=mend)


def _wrong_reply(trial: Trial) -> Found:
    for act, each in trial.odd("intents out of place"):
        intent, actions = str(act.intent), [name for name in each.turn.actions if name != "action_unlikely_intent"]
        if act.at or not (each.understood and actions and each.turn.replies) or _falls_back(each.turn):
            continue
        if set(actions).isdisjoint(trial.scope.project.tasks.replies.get(intent, ())):
            gets = f"gets {actions[0]}, which no story gives it: {shown_reply(each.turn)}"
            message = f"{show_words(act.text)} is understood as {intent}, and {gets}"
            so_far, checks = trial.until(each.turn), [{"action_not_executed": actions[0]}]
            yield CandidateFinding("wrong_reply", intent, message, so_far, checks, cause="a guess", certain=False)


def _bypass(trial: Trial) -> Found:
    for act, each in trial.odd("typed commands"):
        [(slot, value)] = act.gives.items()
        last, plain = trial.trace.last, trial.twin.trace.turns[1]
        differs = last.replies and not (_falls_back(last) or same_reply(last, plain))
        if differs and alike(held_in(each.turn, slot), value):
            message = f'Typing {act.text} sets "{slot}", and gets {shown_reply(last)} in place of {shown_reply(plain)}'
            check = {"slot_was_not_set": {"name": slot, "value": value}}
            # A slot that no action sets may be one that the channel is meant to send.
            earned = trial.scope.sources.is_set_by_code(slot)
            yield CandidateFinding("bypass", slot, message, trial.trace.until(1), [check], certain=earned)


def _other_outcome(trial: Trial) -> Found:
    """The same values, whatever else was said and in whichever order, must come to the same end."""
    odd, trace, twin = list(trial.odd()), trial.trace, trial.twin
    if not (odd and twin.sound and _is_plain(trial)) or trace.crashed or trace.acts != trial.plan[: len(trace.acts)]:
        return
    asides = [each for act, each in odd if act.purpose == "digresses"]
    if not all(_is_side_question(trial, each) and _goes_on(trial, each) for each in asides):
        return
    # An early answer or a correction may rightly settle a later question too, or call for one more.
    if not trial.is_whole and (len(asides) < len(odd) or meant(trace.acts).items() - meant(trial.plan).items()):
        return
    fixes = [(slot, each) for act, each in odd if act.kind == "corrections" for slot in act.gives]
    if not all(each.act.at and alike(each.turn.slots.get(slot), twin.trace.held(slot)) for slot, each in fixes):
        return
    blames: list[tuple[FindingKind, str]] = [("digression", _culprit(each)) for each in asides]
    kind, subject = [*blames, *(("correction", slot) for slot, _ in fixes), ("order", twin.task.name)][0]
    occasion = " and ".join(show_words(act.text) for act, _ in odd)
    differences = list(_differences(trial))[:_MOST_DIFFERENCES]
    # With the flows and slots as they should be, it is a policy that chose another action.
    lost = _falls_back(trace.last) or any("action_executed" in check for _, check in differences[:1])
    behind, mend = (twin.task.intents[:1], _ADD_A_STORY) if lost else ((), "")
    for difference, check in differences:
        message = f"After {occasion}, {difference}: the last reply is {shown_reply(trace.last)}"
        goals, cause = {"assertions": [check]}, differences[0][0]
        yield CandidateFinding(
            kind, subject, message, trace, goals=goals, compared=trial, cause=cause, behind=behind, mend=mend
        )


def _differences(trial: Trial) -> Iterator[tuple[str, Data]]:
    """What the twin came to and the trial did not, in words and as an assertion."""
    twin, trace = trial.twin.trace, trial.trace
    for flow in twin.flows("completed"):
        if flow not in trace.flows("completed"):
            yield f"the same answers no longer finish {flow}", {"flow_completed": flow}
    for slot in (str(each.act.slot) for each in trial.twin.answers):
        expected, held = twin.held(slot), trace.held(slot)
        if expected is not None and not alike(expected, held):
            words = f'"{slot}" ends as {show_value(held)} and not {show_value(expected)}'
            yield words, {"slot_was_set": {"name": slot, "value": expected}}
    ran = {action for turn in trace.turns for action in turn.actions}
    for action in (action for turn in twin.ending for action in turn.actions if action not in ran):
        yield f"{action} no longer runs", {"action_executed": action}
    said = {each.response for turn in trace.turns for each in turn.replies}
    closing = (each.response for turn in twin.ending for each in turn.replies)
    for response in (each for each in closing if each and each not in said):
        yield f"the task no longer ends with {response}", {"bot_uttered": {"utter_name": response}}


def _not_stored(turn: Turn, slot: str) -> list[Data]:
    """`slot_was_not_set` lets a value pass that the task's end has cleared, so that end is forbidden too."""
    cleared = [not_said(said) for said in turn.replies[:1] if slot not in turn.slots]
    return [{"slot_was_not_set": {"name": slot, "value": held_in(turn, slot)}}, *cleared]


def _is_plain(trial: Trial) -> bool:
    """Whether the customer meant just what the twin's did, and was understood."""
    harmless = ("side questions", "side questions with a value", "corrections", "early answers")
    return all(act.kind in harmless and trial.was_heard(act, each) for act, each in trial.odd())


def _is_side_question(trial: Trial, aside: Exchange) -> bool:
    hands_over = _is_reset(aside.turn) or aside.turn.changed("started")
    return aside.understood and trial.scope.is_question(str(aside.act.intent)) and not hands_over


def _goes_on(trial: Trial, aside: Exchange) -> bool:
    """False where the assistant may be waiting for something that we cannot know, or took a value for the answer."""
    question, heard = aside.before.question, aside.turn.understood
    if not (question and question.flow) or aside.accepted or (heard and heard.entities):
        return False
    resumed = trial.plan[aside.turn.number].purpose == "repeats"
    went_on = question.flow in aside.turn.actions or last_said(aside.turn) == last_said(aside.before)
    return resumed != went_on or bool(aside.turn.changed("cancelled"))


def _culprit(aside: Exchange) -> str:
    flow = aside.before.question and aside.before.question.flow
    return next((action for action in aside.turn.actions if action != flow), str(aside.act.intent))


def _is_reset(turn: Turn) -> bool:
    changes = {fact.change for fact in turn.facts if isinstance(fact, SessionChanged)}
    return bool(changes - {"rewound", "slots_reset"})


def _falls_back(turn: Turn) -> bool:
    names = [*turn.actions, *(said.response or "" for said in turn.replies)]
    return any(name in FALLBACKS or re.search("fallback|default|rephrase|out_of_scope", name) for name in names)


def _asks_for(turn: Turn, slot: str) -> bool:
    return bool(turn.question and turn.question.slot == slot and turn.replies)


_ORACLES: tuple[Callable[[Trial], Found], ...] = (
    _swallowed,
    _inescapable,
    _disturbed,
    _uncorrected,
    _asked_again,
    _bad_value,
    _mismatch,
    _no_taken_for_yes,
    _wrong_reply,
    _bypass,
)
