"""What an assertion says of a conversation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Verdict:
    """A check holds, is violated (no further turn could mend it) or is unmet (it has not happened yet)."""

    status: Literal["holds", "violated", "unmet"]
    message: str
    """The evidence: what was found, or what was expected and what happened instead."""
    turn: int | None = None
    weak: bool = False
    """It holds only by a reading that lets faults through; the message says which."""


def holds(message: str, turn: int | None = None) -> Verdict:
    return Verdict("holds", message, turn)


def weakly(reason: str, turn: int | None) -> Verdict:
    return Verdict("holds", reason, turn, weak=True)


def violated(expected: str, instead: str, turn: int | None) -> Verdict:
    return Verdict("violated", f"expected {expected}, but {instead}", turn)


def unmet(expected: str, instead: str, turn: int | None) -> Verdict:
    return Verdict("unmet", f"expected {expected}, but {instead}", turn)


def combined(verdicts: Sequence[Verdict]) -> Verdict:
    """The worst of several verdicts, with the messages of all that fail, or else of all that are as bad."""

    def badness(verdict: Verdict) -> int:
        return {"violated": 3, "unmet": 2, "holds": int(verdict.weak)}[verdict.status]

    worst = max(verdicts, key=badness)
    told = (verdict.message for verdict in verdicts if badness(verdict) == badness(worst) or verdict.status != "holds")
    message = "; ".join(dict.fromkeys(told))
    return Verdict(worst.status, message, worst.turn, worst.weak)


def listing(items: Iterable[str], limit: int = 6) -> str:
    """Distinct items for a message, keeping the latest where there are too many."""
    distinct = list(dict.fromkeys(items))
    return ", ".join(distinct if len(distinct) <= limit else ["...", *distinct[-limit:]])
