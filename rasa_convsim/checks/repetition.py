"""Values that the user had to say again, because the assistant did not take them the first time."""

import re
from collections import defaultdict
from itertools import pairwise
from typing import Any

from rasa_convsim.conversation import ActionRan, Conversation, FlowChanged, SlotSet, Turn, alike
from rasa_convsim.project.builtin import FALLBACKS

_WORD = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d]+")


def needless_questions(conversation: Conversation) -> set[int]:
    """The turns that asked for a value which the user had already said, and then said again."""
    found = set()
    untaken: dict[str, list[Turn]] = defaultdict(list)
    opening, asked = None, set[str]()
    for before, turn in pairwise(conversation.turns):
        if turn.user and before.question:
            slot = before.question.slot
            value = _accepted(turn, slot)
            earlier = [each for each in untaken[slot] if _was_passed_over(each)]
            earlier += [opening] if opening and slot not in asked else []
            if value is None:
                again = _is_a_value(turn) and _was_passed_over(turn) and any(_same(turn, each) for each in earlier)
            else:
                again = any(_same(turn, each) for each in untaken[slot]) or any(_says(each, value) for each in earlier)
            if again:
                found.add(before.number)
            asked.add(slot)
            if value is not None:
                untaken[slot].clear()
            elif turn.question == before.question and not _was_refused(turn, slot):
                untaken[slot].append(turn)
        if any(_starts_task(fact) for fact in turn.facts):
            opening, asked = turn, set()
            untaken.clear()
    return found


def _starts_task(fact: Any) -> bool:
    return isinstance(fact, FlowChanged) and fact.change == "started" and not fact.flow.startswith("pattern_")


def _writes(turn: Turn, slot: str) -> list[SlotSet]:
    return [fact for fact in turn.facts if isinstance(fact, SlotSet) and fact.name == slot and not fact.undone]


def _accepted(turn: Turn, slot: str) -> Any:
    return next((fact.value for fact in _writes(turn, slot) if fact.value is not None and fact.overruled is None), None)


def _was_refused(turn: Turn, slot: str) -> bool:
    """Whether validation turned the value down, and the assistant said more than the question."""
    return len(turn.replies) > 1 and any(fact.overruled is not None for fact in _writes(turn, slot))


def _was_passed_over(turn: Turn) -> bool:
    """Whether only the question or a fallback came back. A digression gets an answer."""
    return len(turn.replies) <= 1 or any(isinstance(fact, ActionRan) and fact.name in FALLBACKS for fact in turn.facts)


def _is_a_value(turn: Turn) -> bool:
    """Whether a message that filled no slot was meant to, as "cancel" was not."""
    assert turn.user is not None
    if turn.user.purpose not in (None, "other"):
        return turn.user.purpose == "answers"
    return bool(re.search(r"\d", turn.user.text) or (turn.understood and turn.understood.entities))


def _words(turn: Turn) -> list[str]:
    return _WORD.findall(turn.user.text.casefold()) if turn.user else []


def _same(one: Turn, other: Turn) -> bool:
    return _words(one) == _words(other)


def _says(turn: Turn, value: Any) -> bool:
    """Whether the message holds the value, and no other slot took it."""
    if isinstance(value, bool) or any(isinstance(fact, SlotSet) and alike(fact.value, value) for fact in turn.facts):
        return False
    words, wanted = _words(turn), " ".join(_WORD.findall(str(value).casefold()))
    return any(alike(word, value) for word in words) or (bool(wanted) and f" {wanted} " in f" {' '.join(words)} ")
