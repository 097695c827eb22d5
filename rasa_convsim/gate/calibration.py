"""Whether a judge's answers on labelled conversations make it fit to judge."""

from collections.abc import Callable, Sequence
from typing import Literal

from pydantic import Field

from rasa_convsim.gate.intervals import wilson
from rasa_convsim.llm import Usage
from rasa_convsim.values import Record

_MOST = {"false passes": 0.05, "false failures": 0.10, "unusable answers": 0.10}
_LEAST_REPEATABLE = 0.90
_ENOUGH = 12
"""With none wrong out of this many, the interval ends below a quarter."""


class Attempt(Record):
    """One answer of the judge; `passed` is None where it was of no use or gave no verdict."""

    passed: bool | None
    reason: str


class Trial(Record):
    """A labelled conversation and the judge's answers on it."""

    name: str
    criterion: str
    passes: bool
    attempts: tuple[Attempt, ...]

    @property
    def rulings(self) -> set[bool | None]:
        return {attempt.passed for attempt in self.attempts}


class Rate(Record):
    """A share of the cases, with its 95% Wilson interval; None where there were none."""

    count: int
    of: int
    rate: float | None = None
    low: float | None = None
    high: float | None = None


class Calibration(Record):
    """How a judge did. Rates count cases, since repeats of one case are not independent."""

    format_version: Literal[1] = 1
    model: str
    passed: bool
    verdict: Literal["fit", "unfit", "too_few_cases"]
    reasons: tuple[str, ...]
    exit_code: int
    false_passes: Rate
    false_failures: Rate
    unusable: Rate
    agreement: Rate
    repeatability: Rate
    usage: Usage = Field(default_factory=Usage)
    cases: tuple[Trial, ...]


def calibration_of(model: str, trials: Sequence[Trial], usage: Usage) -> Calibration:
    """A case counts against the judge if any of its repeats does."""
    answered = [trial for trial in trials if trial.rulings != {None}]
    rates = {
        "false passes": _rate([each for each in answered if not each.passes], lambda each: True in each.rulings),
        "false failures": _rate([each for each in answered if each.passes], lambda each: False in each.rulings),
        "unusable answers": _rate(trials, lambda each: None in each.rulings),
    }
    repeated = [each for each in trials if sum(attempt.passed is not None for attempt in each.attempts) > 1]
    repeatability = _rate(repeated, lambda each: len(each.rulings - {None}) == 1)
    faults = [
        f"{name} in {rate.rate:.0%} of cases, where {_MOST[name]:.0%} is the most allowed"
        for name, rate in rates.items()
        if rate.rate is not None and rate.rate > _MOST[name]
    ]
    if repeatability.rate is not None and repeatability.rate < _LEAST_REPEATABLE:
        faults.append(f"it repeats its ruling in {repeatability.rate:.0%} of cases; {_LEAST_REPEATABLE:.0%} is needed")
    few = min(rates["false passes"].of, rates["false failures"].of) < _ENOUGH
    lack = [f"it takes answers on {_ENOUGH} cases that should pass and {_ENOUGH} that should fail"] if few else []
    return Calibration(
        model=model,
        passed=not (faults or few),
        verdict="unfit" if faults else "too_few_cases" if few else "fit",
        reasons=tuple(faults or lack),
        exit_code=1 if faults or few else 0,
        false_passes=rates["false passes"],
        false_failures=rates["false failures"],
        unusable=rates["unusable answers"],
        agreement=_rate(trials, lambda each: each.rulings == {each.passes}),
        repeatability=repeatability,
        usage=usage,
        cases=tuple(trials),
    )


def _rate(trials: Sequence[Trial], counts: Callable[[Trial], bool]) -> Rate:
    if not trials:
        return Rate(count=0, of=0)
    count = sum(map(counts, trials))
    low, high = wilson(count, len(trials))
    return Rate(count=count, of=len(trials), rate=count / len(trials), low=low, high=high)
