"""What a front is told while a suite runs."""

from dataclasses import dataclass

from rasa_convsim.results import RunResult


@dataclass(frozen=True)
class Status:
    """Something slow has begun, such as training."""

    message: str


@dataclass(frozen=True)
class Notice:
    """A warning that the user should not miss."""

    message: str


@dataclass(frozen=True)
class Started:
    """The runs begin. It comes again, with the new totals, whenever extra runs are planned."""

    runs: dict[str, int]
    """How many are planned for each slug."""


@dataclass(frozen=True)
class RunEnded:
    """A run has ended and is saved."""

    run: RunResult


Progress = Status | Notice | Started | RunEnded
