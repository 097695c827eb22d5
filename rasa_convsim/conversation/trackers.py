"""A whole saved tracker, cut into turns."""

from collections.abc import Collection, Sequence
from typing import Any

from rasa_convsim.conversation.messages import Event
from rasa_convsim.conversation.translator import Translator
from rasa_convsim.conversation.turns import Conversation, Message

MAX_DEPTH = 100


class NestedTooDeeply(ValueError):
    """JSON's parser takes more levels than a result could be saved with."""


def translate(events: Sequence[Event], may_fail: Collection[str] = ()) -> Conversation:
    """Each user message begins a turn, but for a `/session_start` before the first, which is the start-up."""
    _require_shallow(events)
    turns: list[tuple[Message | None, list[Event]]] = [(None, [])]
    for event in events:
        if event.get("event") == "user":
            text = str(event.get("text") or "")
            if len(turns) > 1 or not text.startswith("/session_start"):
                turns.append((Message(text=text), []))
        turns[-1][1].append(event)
    translator = Translator(may_fail=may_fail)
    for message, own in turns:
        translator.add_turn(message, own)
    return translator.conversation


def _require_shallow(events: Sequence[Event]) -> None:
    level: list[Any] = list(events)
    for _ in range(MAX_DEPTH):
        inner = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        level = [item for item in inner if isinstance(item, dict | list)]
    if level:
        raise NestedTooDeeply(f"an event is nested more than {MAX_DEPTH} deep")
