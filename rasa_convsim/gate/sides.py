"""The two sides of a comparison, and what can be concluded from them."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasa_convsim.results import BriefRun, Rate
from rasa_convsim.results.suite import ChangeKind


@dataclass(frozen=True)
class Conclusion:
    """How the runs have changed, and which further runs would make that surer."""

    kind: ChangeKind
    message: str
    p_value: float | None = None
    to_repeat: tuple[BriefRun, ...] = ()
    """Runs to make again with their own seeds."""
    runs_wanted: int = 0
    """How many runs each variant should have in all."""


@dataclass(frozen=True)
class Sides:
    """The counted runs of a scenario, or of one variant, in the baseline and now."""

    before: Sequence[BriefRun]
    after: Sequence[BriefRun]
    variant: str = ""

    @property
    def rates(self) -> tuple[Rate, Rate]:
        return rate_of(self.before), rate_of(self.after)

    @property
    def rise(self) -> float:
        """By how much the pass rate has risen; negative for a fall."""
        then, now = self.rates
        return now.passed / now.counted - then.passed / then.counted

    @property
    def variants(self) -> list[str]:
        return list(dict.fromkeys(run.variant for run in self.after))

    def of(self, variant: str) -> "Sides":
        """The runs of one variant."""
        before, after = ([run for run in runs if run.variant == variant] for runs in (self.before, self.after))
        return Sides(before, after, variant)

    def named(self, message: str) -> str:
        """The message, led by the variant and its own rates where these runs are one variant's."""
        then, now = self.rates
        return f"in {self.variant} ({then} before, {now} now), {message}" if self.variant else message


def rate_of(runs: Sequence[BriefRun]) -> Rate:
    """Passed runs among these, all of which count."""
    return Rate(passed=sum(run.passed for run in runs), counted=len(runs))
