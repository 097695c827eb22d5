"""What the turn loop needs of an assistant, wherever it runs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Protocol

from rasa_convsim.conversation import Crash

Engine = Literal["open_source", "calm", "mantle"]

NO_STUBS = (
    "a running server calls its own actions, so none can be stubbed or made to fail there. "
    "Run this without --url or --env, or leave out stub_custom_actions and failing_actions"
)


@dataclass(frozen=True)
class Server:
    """A running Rasa server, and how to be let in."""

    url: str
    """Its root, with no secret in it and no slash at the end."""
    token: str | None = field(default=None, repr=False)
    jwt: str | None = field(default=None, repr=False)
    jwt_secret: str | None = field(default=None, repr=False)
    jwt_method: str = "HS256"
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)


@dataclass(frozen=True)
class Target:
    """Which assistant to test, and how."""

    model: Path | None = None
    """An archive or a folder of them; by default the newest in the project's `models/`."""
    train: bool = False
    turn_timeout: float = 30.0
    show_logs: bool = False
    python: Path | None = None
    """The interpreter, or the environment, that has Rasa; by default it is searched for."""
    home: Path | None = None
    """A folder besides the project's in which its environment may lie."""
    own_process: bool = False
    """Use a host even where this process could hold the assistant."""
    workers: int = 1
    """How many processes hold the assistant."""
    keep_warm: float | None = None
    """For how many idle seconds the assistant stays loaded after its last use."""
    actions_url: str | None = field(default=None, repr=False)
    """An action server to call, in place of importing the actions."""
    stubs_only: bool = False
    """Import no action, and let none run but as a stub."""
    variables: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Environment variables for the assistant alone."""
    shortcuts: bool = True
    """Whether Rasa may be spared work in ways that change no event."""
    server: Server | None = None
    """With this, only `turn_timeout` applies of the rest."""


@dataclass(frozen=True)
class Start:
    """How one conversation begins."""

    seed: int
    """Picks among the assistant's response variations."""
    slots: Mapping[str, Any] = field(default_factory=dict)
    metadata: Mapping[str, Any] = field(default_factory=dict)
    stubs: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)
    """The `events` and `responses` that stand in for a custom action."""
    failing: Mapping[str, int | None] = field(default_factory=dict)
    """How many of an action's first calls fail; None for all."""
    seeds: Mapping[str, Any] = field(default_factory=dict)
    """Mantle's seeded memory, which goes into the first message's metadata."""


@dataclass(frozen=True)
class Reply:
    """All that happened in one turn, even one that was cut short."""

    events: tuple[Mapping[str, Any], ...] = ()
    """The tracker's new events, as plain JSON."""
    crashes: tuple[Crash, ...] = ()
    outage: str | None = None
    """Why the turn says nothing about the assistant: something that it depends on is down or stuck."""
    seconds_spared: float = field(default=0.0, compare=False)
    """How much longer the turn would have taken without caches."""


@dataclass(frozen=True)
class Identity:
    """What was really loaded."""

    model: str
    model_id: str
    rasa_version: str
    warnings: tuple[str, ...] = ()
    """Reasons to doubt that this is the assistant the user means, such as a stale model."""
    engine: Engine = "open_source"
    uses_llm: bool | None = None
    """False only where the model surely has no LLM component."""
    code_hash: str | None = None
    """Of the actions' sources, where they were imported."""
    url: str | None = None
    """The server's, free of secrets."""
    domain: Mapping[str, Any] | None = None
    """A server's `/domain`, with the list from its `/flows` under "flows" where it has one."""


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
