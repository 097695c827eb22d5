"""What the turn loop needs of a user."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from rasa_convsim.conversation import Button, Message, Question, Said, Turn, show_said, show_said_v1, visible


@dataclass(frozen=True)
class Observation:
    """The customer's side of a turn: what the assistant said and did, but no slot values, intents or goals."""

    sent: Message | None
    replies: tuple[Said, ...]
    question: Question | None
    actions: Sequence[str] = ()
    started: Sequence[str] = ()
    completed: Sequence[str] = ()
    left: Sequence[str] = ()
    """The project's own flows that were interrupted or cancelled."""

    @classmethod
    def of(cls, turn: Turn) -> "Observation":
        flows = turn.changed("started"), turn.changed("completed"), turn.changed("interrupted", "cancelled")
        return cls(turn.user, tuple(turn.replies), turn.question, turn.actions, *flows)

    @property
    def typed(self) -> str:
        """What the customer typed, or the title of the button that it pressed."""
        return self.sent.button or self.sent.text if self.sent else ""

    @property
    def act(self) -> str:
        """The same, with a button's title in brackets."""
        return f"[{self.sent.button}]" if self.sent and self.sent.button else self.typed

    @property
    def heard(self) -> str:
        """The assistant's messages, as a customer sees them."""
        return "\n".join(map(show_said, self.replies))

    @property
    def buttons(self) -> list[Button]:
        """The buttons that can be pressed now, also those on cards."""
        return [button for said in self.replies for button in visible(said).buttons if button.payload]


@dataclass(frozen=True)
class Leave:
    """End the conversation."""

    gave_up: bool = False
    why: str = ""
    unplayed: tuple[str, ...] = ()
    """The parts of the user's role for which no moment came."""
    stopped: bool = False
    """One of the scenario's `stop_when` conditions came about."""


Move = Message | Leave


class BrokenRole(Exception):
    """The simulated user cannot go on as the scenario describes it, so the run says nothing about the assistant."""


class UserCrashed(Exception):
    """The project's own user or generator failed, which says nothing about the assistant."""


class User(Protocol):
    """One customer in one conversation."""

    async def next(self, seen: Sequence[Observation]) -> Move:
        """What to do, given every turn so far; the first is the start-up."""


def worded(text: str, seen: Observation) -> Message:
    """What a function wrote, which presses a button if it is the title or payload of one on offer."""
    for button in seen.buttons:
        if text == button.payload or text.strip("[]").casefold() == button.title.strip("[]").casefold():
            return Message(text=button.payload or text, button=button.title)
    return Message(text=text)


def from_model(text: str, seen: Observation, *, v1: bool = False) -> Message:
    """What a model wrote. `[Yes]` presses that button, while `Yes` is typed, except in a recording of format 1."""
    if v1:
        # Nor could a card's buttons be pressed then.
        return worded(
            text, replace(seen, replies=tuple(said.model_copy(update={"media": {}}) for said in seen.replies))
        )
    return worded(text, seen) if text.startswith(("[", "/")) else Message(text=text)


def history_lines(seen: Sequence[Observation], *, v1: bool = False) -> list[str]:
    """The conversation as the customer saw it, a line for each message. Format 1 did not mark a press."""
    lines = []
    for turn in seen:
        lines += [f"User: {turn.typed if v1 else turn.act}"] if turn.sent else []
        lines += [f"Bot: {show_said_v1(said) if v1 else show_said(said)}" for said in turn.replies]
    return lines


def typed_or_pressed(text: str, seen: Observation) -> Message:
    """A message with exactly this text, which is a button press if it is the payload of one on offer."""
    return Message(text=text, button=next((button.title for button in seen.buttons if button.payload == text), None))
