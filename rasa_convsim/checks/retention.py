"""What the user has told the assistant, and whether it asked for that again."""

import re
from dataclasses import dataclass
from typing import Any

from rasa_convsim.conversation import Conversation, FlowChanged, SessionChanged, SlotSet, Turn, alike

_OFFERS_A_CHANGE = re.compile(r"chang|edit|modif|differ|other|new|more|add|again|redo|[äa]nder|neu", re.IGNORECASE)


@dataclass(frozen=True)
class Telling:
    """A value that the user gave."""

    slot: str
    value: Any
    turn: int


@dataclass(frozen=True)
class Retention:
    """Every value given, and those that were asked for again, by the turn that asked."""

    told: list[Telling]
    forgotten: dict[int, Telling]


def retention(conversation: Conversation) -> Retention:
    """Follow the values. One that was refused with a reason, or whose task has ended, may be asked for again."""
    found = Retention([], {})
    standing: dict[str, Telling] = {}
    asked = None
    for turn in conversation.turns:
        for slot, value in _changes(turn, asked, set(standing)):
            if slot is None:
                standing.clear()
            elif value is None:
                standing.pop(slot, None)
            else:
                standing[slot] = Telling(slot, value, turn.number)
                found.told.append(standing[slot])
        asked = turn.question.slot if turn.question else None
        if asked and turn.replies and asked in standing:
            found.forgotten[turn.number] = standing.pop(asked)
    return found


def _changes(turn: Turn, asked: str | None, standing: set[str]) -> list[tuple[str | None, Any]]:
    """In order: a value given, a value that no longer stands (None), or the end of them all (no slot)."""
    if turn.user is None:
        return []
    only_asks = turn.question is not None and len(turn.replies) == 1
    writes = [fact for fact in turn.facts if isinstance(fact, SlotSet) and not fact.undone]
    # A slot that is dropped without a word, while the user merely answers another question, was lost.
    answers = any(f.name == asked and f.name not in standing and not isinstance(f.value, bool | None) for f in writes)
    answers = answers or (asked not in standing and agrees(turn, asked))
    entities = turn.understood.entities if turn.understood and only_asks else ()
    entities = tuple(entity for entity in entities if not _is_part_of_answer(entity.value, asked, writes))
    changes: list[tuple[str | None, Any]] = [
        (entity.name, entity.value) for entity in entities if entity.name not in (asked, *(f.name for f in writes))
    ]
    for fact in turn.facts:
        if isinstance(fact, SessionChanged) or (isinstance(fact, FlowChanged) and _ends_task(fact)):
            changes.append((None, None))
        elif not isinstance(fact, SlotSet) or fact.undone or fact.injected:
            continue
        elif fact.value is not None:
            changes += [(fact.name, fact.value)] if fact.changed else []
        elif fact.overruled is not None:
            told = only_asks and fact.name != asked and not _is_part_of_answer(fact.overruled, asked, writes)
            changes.append((fact.name, fact.overruled if told else None))
        elif not (only_asks and answers):
            changes.append((fact.name, None))
    return changes


def _is_part_of_answer(value: Any, asked: str | None, writes: list[SlotSet]) -> bool:
    """Whether it is the digits of a code that was taken as the answer, as Duckling finds 2345 in "AB2345"."""
    answers = " ".join(str(fact.value) for fact in writes if fact.name == asked and fact.value is not None)
    return any(alike(value, int(digits)) for digits in re.findall(r"(?<=[^\W\d])-?(\d{1,30})(?!\d)", answers))


def agrees(turn: Turn, asked: str | None) -> bool:
    """Whether a "yes" was kept as the answer. A "no", or a "yes" to changing something, may rightly reopen a slot."""
    return asked is not None and turn.slots.get(asked) is True and not _OFFERS_A_CHANGE.search(asked)


def _ends_task(fact: FlowChanged) -> bool:
    return fact.change in ("completed", "cancelled") and not fact.flow.startswith("pattern_")
