"""What a customer means to do with one message."""

from dataclasses import dataclass, field
from typing import Any, Literal

from rasa_convsim.conversation import Button, Message, Purpose, Question

Source = Literal["given", "intent", "button", "category", "example", "lookup", "limit", "heard", "today", "made_up"]
"""Where a value comes from: a scenario or setting, the project's files, the assistant's words, the date, or nowhere."""

NO_FORM = ""
"""In place of a slot: no form may be waiting for an answer."""


@dataclass(frozen=True)
class Act:
    """A message and its meaning. Acts are plain values, so a row of them can be changed, worded anew and replayed."""

    text: str
    purpose: Purpose
    intent: str | None = None
    """What NLU must find, for the assistant's reaction to say anything about this act."""
    slot: str | None = None
    value: Any = field(default=None, hash=False)
    at: str | None = None
    """The slot that must be asked for; otherwise the conversation has left the plan."""
    source: Source = field(default="given", compare=False)
    button: str | None = None

    @classmethod
    def pressing(cls, button: Button, purpose: Purpose, **meaning: Any) -> "Act":
        return cls(button.payload or button.title, purpose, button=button.title, **meaning)

    @property
    def message(self) -> Message:
        return Message(text=self.text, button=self.button, purpose=self.purpose)

    @property
    def is_closed(self) -> bool:
        """Whether its value is one of a fixed choice."""
        return self.source in ("intent", "button", "category")

    def fits(self, question: Question | None) -> bool:
        if self.at == NO_FORM:
            return question is None or question.flow is None
        return self.at in (None, question and question.slot)
