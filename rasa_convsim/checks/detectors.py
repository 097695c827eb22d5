"""Faults that show in any conversation, with no scenario and no LLM."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise

from rasa_convsim.checks.retention import retention
from rasa_convsim.conversation import (
    ActionRan,
    Conversation,
    FlowChanged,
    SessionChanged,
    SlotSet,
    ToolCalled,
    Turn,
    show_said,
    show_value,
)
from rasa_convsim.project.builtin import FALLBACKS

LOOP_LENGTH = 3

# "None of them", and a sentence that opens with "None", are English.
_UNFILLED = re.compile(r"\{\{?\s*[^\W\d][\w.]*\s*\}\}?|(?<![.!?]\s)(?<!^)\bNone\b(?!\s+of\b)", re.MULTILINE)

Found = Iterator[tuple[int, str]]


@dataclass(frozen=True)
class Detection:
    """One sighting of a fault."""

    detector: str
    turn: int
    message: str


def detect(conversation: Conversation) -> list[Detection]:
    """Every sighting, but for those in a generated turn that was then worded anew."""
    retried = {
        turn.number
        for turn, later in pairwise(conversation.turns)
        if turn.user and later.user and turn.user.step is not None and turn.user.step == later.user.step
        if (later.user.attempt or 0) > (turn.user.attempt or 0)
    }
    return [
        Detection(name, turn, message)
        for name, detector in DETECTORS.items()
        for turn, message in detector(conversation)
        if turn not in retried
    ]


def _asked_again(conversation: Conversation) -> Found:
    for turn, told in retention(conversation).forgotten.items():
        yield (
            turn,
            f"the assistant asked for {told.slot}, though it was told {show_value(told.value)} in turn {told.turn}",
        )


def _loop(conversation: Conversation) -> Found:
    length = 1
    for before, turn in pairwise(conversation.turns):
        length = length + 1 if _is_stuck(before, turn) else 1
        if length >= LOOP_LENGTH:
            yield turn.number, f"the assistant said {show_value(show_said(turn.replies[-1]))} {length} turns in a row"


def _is_stuck(before: Turn, turn: Turn) -> bool:
    if not (turn.user and turn.replies and before.replies) or turn.user.purpose == "repeats" or _advances(turn):
        return False
    last, previous = turn.replies[-1], before.replies[-1]
    if (last.response or show_said(last)) != (previous.response or show_said(previous)):
        return False
    if _fallback_in(turn):
        return True
    # An answer to a digression, or the reason for a refusal, rightly comes with the same question again.
    if len(turn.replies) > 1:
        return False
    if turn.question:
        return True
    # With no question open, only the very same words to another message show that it is not listening.
    asks = (last.text or "").rstrip().endswith(("?", "\uff1f", "\u061f")) or not (
        turn.understood and turn.understood.intent
    )
    return asks and last.text == previous.text and before.user is not None and before.user.text != turn.user.text


def _advances(turn: Turn) -> bool:
    return any(
        (isinstance(fact, SlotSet) and fact.changed and not fact.undone and not fact.name.startswith("system."))
        or (isinstance(fact, FlowChanged) and fact.change == "completed" and not fact.flow.startswith("pattern_"))
        for fact in turn.facts
    )


def _silence(conversation: Conversation) -> Found:
    paused = False
    for turn in conversation.turns:
        changes = [fact.change for fact in turn.facts if isinstance(fact, SessionChanged) and fact.change != "rewound"]
        for change in changes:
            paused = change == "paused" or (paused and change == "slots_reset")
        # A paused assistant has handed over to a person, and a crash is reported as itself.
        excused = paused or turn.crashes or {"started", "restarted", "ended"} & set(changes)
        spoke = any((said.text or "").strip() or said.buttons or said.media for said in turn.replies)
        if turn.user and not spoke and not excused:
            yield turn.number, "the assistant said nothing"


def _fallback(conversation: Conversation) -> Found:
    for turn in conversation.turns:
        if name := _fallback_in(turn):
            yield turn.number, f"the assistant fell back ({name})"


def _fallback_in(turn: Turn) -> str | None:
    names = [fact.name for fact in turn.facts if isinstance(fact, ActionRan | ToolCalled)]
    names += [fact.flow for fact in turn.facts if isinstance(fact, FlowChanged) and fact.change == "started"]
    # A form may well take a message that NLU could not place, such as a name, for its answer.
    if turn.understood and turn.understood.intent and not _advances(turn):
        names.append(turn.understood.intent)
    return next((name for name in names if name in FALLBACKS), None)


def _placeholder(conversation: Conversation) -> Found:
    typed = ""
    for turn in conversation.turns:
        typed += f" {turn.user.text}" if turn.user else ""
        texts = [text for said in turn.replies for text in (said.text or "", *(each.title for each in said.buttons))]
        for text in texts:
            if gap := next((found for found in _UNFILLED.findall(text) if found not in typed), None):
                yield turn.number, f"the assistant showed an unfilled {gap} in {show_value(text)}"
                break


DETECTORS: dict[str, Callable[[Conversation], Found]] = {
    "asked_again": _asked_again,
    "loop": _loop,
    "silence": _silence,
    "fallback": _fallback,
    "placeholder": _placeholder,
}
