"""What the judge is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from rasa_convsim.scenario.metrics import FaultKind, Metric, Scale
from rasa_convsim.values import Record

CriterionVerdict = Literal["pass", "fail", "not_reached", "cannot_tell"]
"""`not_reached`: its occasion never came. `cannot_tell`: the evidence does not settle it."""


@dataclass(frozen=True)
class Criterion:
    """A statement to rule on, about some turns or about all."""

    text: str
    turns: range | None = None
    reference: str | None = None


@dataclass(frozen=True)
class JudgeRequest:
    """All that is asked about one conversation."""

    criteria: tuple[Criterion, ...] = ()
    metrics: tuple[Metric, ...] = ()
    gated: frozenset[str] = frozenset()
    """The metrics without which a reply is of no use."""
    reference: str | None = None


@dataclass(frozen=True)
class Ruling:
    """The judge's verdict on one criterion."""

    verdict: CriterionVerdict
    reason: str
    turns: tuple[int, ...] = ()
    dissent: str | None = None
    """How the votes split, if they did."""


@dataclass(frozen=True)
class Score:
    """The judge's score for one metric."""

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
class JudgeResponse:
    """The answer to a `JudgeRequest`."""

    rulings: tuple[Ruling, ...] = ()
    scores: Mapping[str, Score] = field(default_factory=dict)
    summary: Summary | None = None
    faults: tuple[ConversationFault, ...] = ()
