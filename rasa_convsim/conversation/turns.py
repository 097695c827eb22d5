"""A conversation as a row of turns."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pydantic import Field

from rasa_convsim.conversation.facts import ActionRan, Crash, Fact, FlowChanged, Said, ToolCalled
from rasa_convsim.values import Record

F = TypeVar("F")

Purpose = Literal["opens", "answers", "corrects", "digresses", "repeats", "cancels", "closes", "other"]


class Message(Record):
    """What the user sends."""

    text: str
    button: str | None = None
    """The title of the button that was pressed; `text` is then its payload."""
    purpose: Purpose | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    step: int | None = None
    """The step that generated it."""
    attempt: int | None = None
    """Which wording of that step it is."""


class Entity(Record):
    """A value that NLU found in a message."""

    name: str
    value: Any = None
    role: str | None = None
    group: str | None = None


class Understanding(Record):
    """What the assistant made of a message."""

    intent: str | None = None
    confidence: float | None = None
    entities: tuple[Entity, ...] = ()
    topic: str | None = None
    """A retrieval intent in full, such as `faq/fees`."""
    commands: tuple[dict[str, Any], ...] = ()
    """CALM's reading, such as `{"command": "start flow", "flow": "pay"}`."""


class Question(Record):
    """The slot for which the assistant is waiting, and the flow that wants it."""

    slot: str
    flow: str | None = None


class Turn(Record):
    """One user message and all that followed from it. Turn 0 is the start-up, and has no message."""

    number: int
    user: Message | None = None
    understood: Understanding | None = None
    facts: tuple[Fact, ...] = ()
    crashes: tuple[Crash, ...] = ()
    question: Question | None = None
    slots: dict[str, Any] = Field(default_factory=dict)
    """The slots that held a value when the turn ended."""
    emptied: tuple[str, ...] = ()
    """The slots that were set to null, and so do not hold their initial value either."""
    latency_ms: float | None = None
    all_calls_seen: bool = False
    """Every call of a custom action is among the facts, even those for which Rasa records no event."""
    outage: str | None = None
    """Why, by its events, the turn says nothing about the assistant."""
    unknown_events: tuple[str, ...] = ()
    """The types of event that could not be translated."""

    @property
    def replies(self) -> list[Said]:
        """What the assistant said."""
        return [fact for fact in self.facts if isinstance(fact, Said)]

    @property
    def actions(self) -> list[str]:
        """The names of the actions and tools that ran."""
        return [fact.name for fact in self.facts if isinstance(fact, ActionRan | ToolCalled)]

    @property
    def flows(self) -> list[FlowChanged]:
        """What happened to the project's own flows."""
        return [fact for fact in self.facts if isinstance(fact, FlowChanged) and fact.is_own]

    def changed(self, *changes: str) -> list[str]:
        """The project's own flows that went through one of these changes."""
        return [fact.flow for fact in self.flows if fact.change in changes]

    def without_facts(self) -> "Turn":
        """The state in which the turn ended, with none of what happened in it."""
        return Turn(number=self.number, question=self.question, slots=self.slots, emptied=self.emptied)


@dataclass(frozen=True)
class Conversation:
    """A whole conversation, or the part of one that a step's checks may see."""

    turns: tuple[Turn, ...]
    backend: Mapping[str, tuple[Any, Any]] = field(default_factory=dict)
    """What each function that a `backend` assertion names returned before the run, and after it."""

    def all_facts(self) -> Iterator[tuple[int, Fact]]:
        """Each fact, in order, with the number of its turn."""
        return ((turn.number, fact) for turn in self.turns for fact in turn.facts)

    def facts(self, kind: type[F]) -> Iterator[tuple[int, F]]:
        """The same, for facts of one kind."""
        return ((turn, fact) for turn, fact in self.all_facts() if isinstance(fact, kind))

    @property
    def last_turn(self) -> int:
        """The number of the latest turn."""
        return self.turns[-1].number if self.turns else 0
