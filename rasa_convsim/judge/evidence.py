"""A conversation as the judge reads it. Every line begins with our words, and no text can add a line."""

import re
from collections.abc import Iterator

from rasa_convsim.conversation import Conversation, Said, Turn, show_crash, show_fact, show_said, show_value

_MARKER = re.compile(r"\[\s*((?:pre-)?T\s*\d+|/?INST)\s*\]", re.IGNORECASE)
_TAG = re.compile(r"<(?=\s*/?\s*(?:conversation|answers|system|think|start_of_turn|end_of_turn)\b|[|\uff5c])", re.I)
_LONGEST_EVENT = 4000


def inert(text: str) -> str:
    """The text on one line, without what could pass for our markers or a chat template's."""
    return _TAG.sub("(", _MARKER.sub(r"(\1)", " ".join(text.split())))


def lines_by_turn(conversation: Conversation) -> dict[int, list[str]]:
    """Messages and events in the order in which they happened, for the built-in prompt."""
    return {turn.number: [f"[T{turn.number}] {inert(line)}" for line in _told(turn)] for turn in conversation.turns}


def transcript(conversation: Conversation) -> str:
    """Rasa's `transcript`: a line for each message, and one for each silence."""
    spoken = (line for turn in conversation.turns for line in _told(turn) if not line.startswith("Event: "))
    return "\n".join(map(inert, spoken))


def ledger(conversation: Conversation) -> str:
    """Rasa's `event_ledger`: what the tracker recorded, under a heading for each turn."""
    lines = []
    for turn in conversation.turns:
        lines.append(f"[T{turn.number}] user: {show_value(inert(turn.user.text))}" if turn.user else "[pre-T1]")
        lines += [f"  {inert(line.removeprefix('Event: '))}" for line in _told(turn) if line.startswith("Event: ")]
    return "\n".join(lines)


def _told(turn: Turn) -> Iterator[str]:
    if turn.user:
        yield f"User: [{turn.user.button}]" if turn.user.button else f"User: {turn.user.text}"
    for fact in turn.facts:
        yield f"Bot: {show_said(fact)}" if isinstance(fact, Said) else f"Event: {_bounded(show_fact(fact))}"
    yield from (f"Event: {show_crash(crash)}" for crash in turn.crashes)
    if turn.user and not turn.replies:
        yield "Bot: (no reply)"


def _bounded(event: str) -> str:
    """A tool may return megabytes. The end is kept, since that says whether it failed."""
    if len(event) <= _LONGEST_EVENT:
        return event
    return f"{event[: _LONGEST_EVENT - 500]} ({len(event) - _LONGEST_EVENT} characters left out) {event[-500:]}"
