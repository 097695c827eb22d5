"""Labelled conversations, and the file in which a user writes them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, StrictBool

from rasa_convsim.conversation import ActionRan, Conversation, Fact, FlowChanged, Message, Said, SlotSet, Turn
from rasa_convsim.conversation.facts import ToolCalled
from rasa_convsim.files import read_yaml
from rasa_convsim.values import Many, Text, UserInput


class Call(UserInput):
    """A tool call. One with an `error` failed."""

    name: Text
    arguments: dict[str, Any] = Field(default_factory=dict)
    result: Any = None
    error: Text | None = None


class Exchange(UserInput):
    """One turn. With no `bot`, the assistant said nothing."""

    user: Text
    slots: dict[str, Any] = Field(default_factory=dict)
    cancelled: Many[Text] = ()
    actions: Many[Text] = ()
    tools: Many[Call] = ()
    bot: Many[Text] = ()

    def turn(self, number: int) -> Turn:
        facts: list[Fact] = [SlotSet(name=name, value=value) for name, value in self.slots.items()]
        facts += [FlowChanged(flow=flow, change="cancelled") for flow in self.cancelled]
        facts += [ActionRan(name=name) for name in self.actions]
        facts += [ToolCalled(**dict(call), is_error=call.error is not None) for call in self.tools]
        facts += [Said(text=text) for text in self.bot]
        return Turn(number=number, user=Message(text=self.user), facts=tuple(facts))


class Case(UserInput):
    """A conversation, a criterion, and the right ruling."""

    name: Text
    criterion: Text
    passes: StrictBool
    language: Text | None = None
    reference: Text | None = None
    turns: Annotated[tuple[Exchange, ...], Field(min_length=1)]

    @property
    def conversation(self) -> Conversation:
        return Conversation((Turn(number=0), *(each.turn(number) for number, each in enumerate(self.turns, 1))))


class _File(UserInput):
    format_version: Literal[1] = 1
    cases: Annotated[tuple[Case, ...], Field(min_length=1)]


def read_cases(path: Path) -> list[Case]:
    """The cases of a YAML or JSON file, or every fault in it."""
    return list(read_yaml(path, expands=lambda _: False).parse(_File).cases)
