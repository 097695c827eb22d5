"""What the turn loop needs of an assistant, wherever it runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from rasa_convsim.conversation import Crash


@dataclass(frozen=True)
class Target:
    """Which assistant to test, and how."""

    model: Path | None = None
    """An archive or a folder of them; by default the newest in the project's `models/`."""
    train: bool = False
    turn_timeout: float = 30.0
    show_logs: bool = False


@dataclass(frozen=True)
class Start:
    """How one conversation begins."""

    seed: int
    """Picks among the assistant's response variations."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """All that happened in one turn, even one that was cut short."""

    events: tuple[Mapping[str, Any], ...] = ()
    """The tracker's new events, as plain JSON."""
    crashes: tuple[Crash, ...] = ()
    outage: str | None = None
    """Why the turn says nothing about the assistant: something that it depends on is down or stuck."""


@dataclass(frozen=True)
class Identity:
    """What was really loaded."""

    model: str
    model_id: str
    rasa_version: str
    warnings: tuple[str, ...] = ()
    """Reasons to doubt that this is the assistant the user means, such as a stale model."""


class Assistant(Protocol):
    """Holds many conversations at once. Trouble in one is reported in its `Reply`, never raised."""

    @property
    def identity(self) -> Identity: ...

    async def open(self, conversation_id: str, start: Start) -> Reply:
        """Start the session, then inject the slots."""

    async def send(self, conversation_id: str, text: str, metadata: Mapping[str, Any]) -> Reply:
        """Deliver one message, once."""

    async def close(self, conversation_id: str) -> None:
        """Forget the conversation."""
