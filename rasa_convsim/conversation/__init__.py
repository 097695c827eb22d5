"""What happened: typed facts, and their translation from tracker events."""

from rasa_convsim.conversation.facts import (
    ActionRan,
    Button,
    Crash,
    Fact,
    FlowChange,
    FlowChanged,
    Said,
    SessionChanged,
    SlotSet,
)
from rasa_convsim.conversation.turns import Conversation, Entity, Message, Purpose, Question, Turn, Understanding

__all__ = [
    "ActionRan",
    "Button",
    "Conversation",
    "Crash",
    "Entity",
    "Fact",
    "FlowChange",
    "FlowChanged",
    "Message",
    "Purpose",
    "Question",
    "Said",
    "SessionChanged",
    "SlotSet",
    "Turn",
    "Understanding",
]
