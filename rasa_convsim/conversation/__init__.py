"""What happened: typed facts, and their translation from tracker events."""

from rasa_convsim.conversation.display import (
    show_crash,
    show_fact,
    show_message,
    show_said,
    show_said_v1,
    show_understanding,
    show_value,
    show_words,
)
from rasa_convsim.conversation.facts import (
    ActionRan,
    Button,
    Crash,
    Fact,
    FlowChange,
    FlowChanged,
    InnerAction,
    Said,
    SessionChanged,
    SlotSet,
    ToolCalled,
    ToolHeld,
    call_in,
)
from rasa_convsim.conversation.slots import alike
from rasa_convsim.conversation.translator import Translator
from rasa_convsim.conversation.turns import Conversation, Entity, Message, Purpose, Question, Turn, Understanding
from rasa_convsim.conversation.visible import VisibleMessage, visible

__all__ = [
    "ActionRan",
    "Button",
    "Conversation",
    "Crash",
    "Entity",
    "Fact",
    "FlowChange",
    "FlowChanged",
    "InnerAction",
    "Message",
    "Purpose",
    "Question",
    "Said",
    "SessionChanged",
    "SlotSet",
    "ToolCalled",
    "ToolHeld",
    "Translator",
    "Turn",
    "Understanding",
    "VisibleMessage",
    "alike",
    "call_in",
    "show_crash",
    "show_fact",
    "show_message",
    "show_said",
    "show_said_v1",
    "show_understanding",
    "show_value",
    "show_words",
    "visible",
]
