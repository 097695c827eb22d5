"""What the turn loop needs of a user."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from rasa_convsim.conversation import Button, Message, Question, Said, Turn


@dataclass(frozen=True)
class Seen:
    """The customer's side of a turn: no slot values, no intents, no goals."""

    sent: Message | None
    replies: tuple[Said, ...]
    question: Question | None

    @classmethod
    def of(cls, turn: Turn) -> "Seen":
        return cls(turn.user, tuple(turn.replies), turn.question)

    @property
    def buttons(self) -> list[Button]:
        """The buttons that can be pressed now."""
        return [button for said in self.replies for button in said.buttons if button.payload]


@dataclass(frozen=True)
class Say:
    """Send a message; with `last`, leave after its reply."""

    message: Message
    last: bool = False


@dataclass(frozen=True)
class Leave:
    """End the conversation."""

    gave_up: bool = False
    why: str = ""
    unplayed: tuple[str, ...] = ()
    """The parts of the user's role for which no moment came."""


Move = Say | Leave


class BrokenRole(Exception):
    """The simulated user cannot go on as the scenario describes it, so the run says nothing about the assistant."""


class User(Protocol):
    """One customer in one conversation."""

    async def next(self, seen: Sequence[Seen]) -> Move:
        """What to do, given every turn so far; the first is the start-up."""


def typed_or_pressed(text: str, seen: Seen) -> Message:
    """A message with exactly this text, which is a button press if it is the payload of one on offer."""
    return Message(text=text, button=next((button.title for button in seen.buttons if button.payload == text), None))
