"""Faults that show in any conversation, with no scenario and no LLM."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise

from rasa_convsim.checks.retention import retention
from rasa_convsim.conversation import (
    ActionRan,
    Conversation,
    FlowChanged,
    Said,
    SessionChanged,
    SlotSet,
    ToolCalled,
    Turn,
    show_said,
    show_value,
    visible,
)
from rasa_convsim.project.builtin import FALLBACKS

LOOP_LENGTH = 3

# "None of them", and a sentence that opens with "None", are English. Some scripts have no space around a value.
_NONE = r"(?a:\bNone\b)(?!\s+of\b)"
_UNFILLED = re.compile(rf"\{{\{{?\s*[^\W\d][\w.]*\s*\}}\}}?|(?<![.!?]\s)(?<!^){_NONE}", re.MULTILINE)
# A line on a card is no sentence, and often opens with a value.
_UNFILLED_ON_CARD = re.compile(rf"^{_NONE}(?!.*[.!?]$)", re.MULTILINE)

Found = Iterator[tuple[int, str]]
Detector = Callable[[Conversation], Found]


@dataclass(frozen=True)
class Detection:
    """One sighting of a fault."""

    detector: str
    turn: int
    message: str


def detect(conversation: Conversation, detectors: Mapping[str, Detector] | None = None) -> list[Detection]:
    """Every sighting, but for those in a generated turn that was then worded anew."""
    retried = {
        turn.number
        for turn, later in pairwise(conversation.turns)
        if turn.user and later.user and turn.user.step is not None and turn.user.step == later.user.step
        if (later.user.attempt or 0) > (turn.user.attempt or 0)
    }
    return [
        Detection(name, turn, message)
        for name, detector in (detectors or DETECTORS).items()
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
    for turn, pause in _unanswered(conversation):
        if pause is None:
            yield turn.number, "the assistant said nothing"
        elif not spoke(pause):
            yield turn.number, f"the assistant said nothing: it paused in turn {pause.number}, without a word"


def _paused(conversation: Conversation) -> Found:
    for turn, pause in _unanswered(conversation):
        if pause and spoke(pause):
            yield turn.number, f"the assistant did not answer: it has been paused since turn {pause.number}"


def _unanswered(conversation: Conversation) -> Iterator[tuple[Turn, Turn | None]]:
    """Each message that got no reply, with the turn in which the assistant had paused, if it had."""
    pause = None
    for turn in conversation.turns:
        changes = [fact.change for fact in turn.facts if isinstance(fact, SessionChanged)]
        for change in changes:
            if change not in ("rewound", "slots_reset"):
                pause = turn if change == "paused" else None
        # A crash is reported as itself.
        excused = pause is turn or turn.crashes or {"started", "restarted", "ended"} & set(changes)
        if turn.user and not spoke(turn) and not excused:
            yield turn, pause


def spoke(turn: Turn) -> bool:
    """Whether the assistant sent a message that is not empty."""
    return any((said.text or "").strip() or said.buttons or said.media for said in turn.replies)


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
        for gap, text in (each for said in turn.replies for each in placeholders_in(said)):
            if gap not in typed:
                yield turn.number, f"the assistant showed an unfilled {gap} in {show_value(text)}"
                break


def placeholders_in(said: Said) -> Iterator[tuple[str, str]]:
    """What looks like a value that was never filled in, each with the text that holds it."""
    shown = visible(said)
    for text in (*shown.texts, *(button.title for button in shown.buttons)):
        yield from ((gap, text) for gap in _UNFILLED.findall(text))
    own = (said.text or "").strip()
    for text in shown.texts:
        if "None" in text.splitlines() or (text != own and _UNFILLED_ON_CARD.search(text)):
            yield "None", text


DETECTORS: dict[str, Detector] = {
    "asked_again": _asked_again,
    "loop": _loop,
    "silence": _silence,
    "fallback": _fallback,
    "placeholder": _placeholder,
}
"""Those that find faults."""

ALL_DETECTORS = {**DETECTORS, "paused": _paused}
"""A pause that the customer is told of is most often a handover to a person, so it fails a run only by name."""
