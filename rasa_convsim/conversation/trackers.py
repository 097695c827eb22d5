"""A whole saved tracker, cut into turns."""

from collections.abc import Sequence

from rasa_convsim.conversation.messages import Event
from rasa_convsim.conversation.translator import Translator
from rasa_convsim.conversation.turns import Conversation, Message


def translate(events: Sequence[Event]) -> Conversation:
    """Each user message begins a turn, but for a `/session_start` before the first, which is the start-up."""
    turns: list[tuple[Message | None, list[Event]]] = [(None, [])]
    for event in events:
        if event.get("event") == "user":
            text = str(event.get("text") or "")
            if len(turns) > 1 or not text.startswith("/session_start"):
                turns.append((Message(text=text), []))
        turns[-1][1].append(event)
    translator = Translator()
    for message, own in turns:
        translator.add_turn(message, own)
    return translator.conversation
