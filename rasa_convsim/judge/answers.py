"""What the judge is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rasa_convsim.scenario.metrics import Scale
from rasa_convsim.values import Record

FaultKind = Literal["context_loss", "contradiction", "drift", "failure_to_converge"]


@dataclass(frozen=True)
class Criterion:
    """A statement to rule on, about some turns or about all."""

    text: str
    turns: range | None = None
    reference: str | None = None


@dataclass(frozen=True)
class Docket:
    """All that is asked about one conversation."""

    criteria: tuple[Criterion, ...] = ()
    metrics: tuple[str, ...] = ()
    gated: frozenset[str] = frozenset()
    """The metrics without which a reply is of no use."""
    reference: str | None = None


@dataclass(frozen=True)
class Ruling:
    """The judge's word on one criterion."""

    passed: bool
    reason: str
    turns: tuple[int, ...] = ()
    dissent: str | None = None
    """How the votes split, if they did."""


@dataclass(frozen=True)
class Score:
    """The judge's word on one metric."""

    value: float
    scale: Scale
    reason: str
    votes: tuple[float, ...] = ()


class Summary(Record):
    """The conversation in a few lines."""

    reason: str
    strengths: tuple[str, ...] = ()
    improvements: tuple[str, ...] = ()


class ConversationFault(Record):
    """A fault that no single turn shows."""

    kind: FaultKind
    reason: str
    turns: tuple[int, ...] = ()


@dataclass(frozen=True)
class Opinion:
    """The answer to a docket."""

    rulings: tuple[Ruling, ...] = ()
    scores: Mapping[str, Score] = field(default_factory=dict)
    summary: Summary | None = None
    faults: tuple[ConversationFault, ...] = ()
