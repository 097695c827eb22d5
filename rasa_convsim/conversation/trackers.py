"""A whole saved tracker, cut into turns."""

from collections.abc import Collection, Sequence
from typing import Any

from rasa_convsim.conversation.messages import Event
from rasa_convsim.conversation.translator import Translator
from rasa_convsim.conversation.turns import Conversation, Message
from rasa_convsim.files.json_values import TOO_DEEP

MAX_DEPTH = 100
"""JSON's parser takes more levels than a result could be saved with."""
MISSHAPEN = "an event of this conversation is not shaped as Rasa writes it"


class InvalidEvents(ValueError):
    """What is wrong with a tracker's events, and the mend."""


def is_event(record: Any) -> bool:
    """Whether this is a tracker's event, of whatever kind."""
    return isinstance(record, dict) and isinstance(record.get("event"), str)


def translate(events: Sequence[Event], may_fail: Collection[str] = ()) -> Conversation:
    """Each user message begins a turn, but for a `/session_start` before the first, which is the start-up."""
    for number, event in enumerate(events, 1):
        if not is_event(event):
            raise InvalidEvents(f'event {number} has no "event" key; save the tracker from the REST API or as_dict()')
    _require_shallow(events)
    turns: list[tuple[Message | None, list[Event]]] = [(None, [])]
    for event in events:
        if event.get("event") == "user":
            text = str(event.get("text") or "")
            if len(turns) > 1 or not text.startswith("/session_start"):
                turns.append((Message(text=text), []))
        turns[-1][1].append(event)
    translator = Translator(may_fail=may_fail)
    try:
        for message, own in turns:
            translator.add_turn(message, own)
    except (AttributeError, TypeError, ValueError) as error:
        raise InvalidEvents(f"{MISSHAPEN} ({type(error).__name__}); save it again") from None
    return translator.conversation


def _require_shallow(events: Sequence[Event]) -> None:
    level: list[Any] = list(events)
    for _ in range(MAX_DEPTH):
        inner = (item for each in level for item in (each.values() if isinstance(each, dict) else each))
        level = [item for item in inner if isinstance(item, dict | list)]
    if level:
        raise InvalidEvents(TOO_DEEP)
