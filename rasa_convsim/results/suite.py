"""A suite's results in brief: what `--json` prints and `summary.json` holds."""

from typing import Any, Literal

from pydantic import Field, computed_field

from rasa_convsim.llm import Usage
from rasa_convsim.results.behaviour import BehaviourDiff
from rasa_convsim.results.checks import Finding
from rasa_convsim.results.coverage import Coverage
from rasa_convsim.results.exploration import Exploration
from rasa_convsim.results.measures import Goal
from rasa_convsim.results.run import EndReason, Outcome
from rasa_convsim.values import Record

Verdict = Literal["passed", "failed", "known_failure", "no_verdict", "skipped"]
ChangeKind = Literal[
    "regressed", "new_failure", "undecided", "within_chance", "unchanged", "improved", "fixed", "new", "changed", "gone"
]


class RunSummary(Record):
    """One run in brief, with the way to the rest."""

    index: int
    variant: str = ""
    variant_labels: dict[str, str] = Field(default_factory=dict)
    attempt: int = 1
    replaced: bool = False
    outcome: Outcome
    reason: str | None = None
    worked_round: bool = False
    """It is invalid because its user worked round a fault of the assistant."""
    ended: EndReason
    turns: int
    duration_s: float
    file: str
    inspector_url: str
    rasa_inspector_url: str | None = None
    failures: tuple[Finding, ...]
    newly_fails: bool = False
    """Its twin in the baseline passed, or no run of the baseline failed in this way. New `failures` come first."""
    warnings: tuple[Finding, ...]
    goal: Goal | None = None
    metrics: dict[str, float] = Field(default_factory=dict)
    thresholds_met: tuple[str, ...] = ()
    """The labels of the thresholds that held."""
    checks: int = 0
    unjudged_criteria: int
    usage: Usage


class Rate(Record):
    """Passed runs among those that count."""

    passed: int
    counted: int

    def __str__(self) -> str:
        return f"{self.passed}/{self.counted}"


class Change(Record):
    """How a scenario stands to the baseline."""

    slug: str
    kind: ChangeKind
    before: Rate | None = None
    after: Rate | None = None
    p_value: float | None = None
    """One-sided, of the change that the message names. None where the verdict needed no test."""
    message: str = ""

    @property
    def blocks(self) -> bool:
        return self.kind in ("regressed", "new_failure")


class Cause(Record):
    """The runs that failed first on one check."""

    check: str
    message: str
    """That of the first such run."""
    runs: int
    scenarios: tuple[str, ...]
    inspector_url: str


class ScenarioResult(Record):
    """One scenario's verdict, figures and runs."""

    slug: str
    name: str
    file: str | None = None
    passed: bool
    verdict: Verdict
    reason: str | None = None
    """What the verdict rests on, where the runs' outcomes do not say it."""
    pass_rate: float | None
    """Over the runs that count: passed, failed and exhausted. None where there are none."""
    interval: tuple[float, float] | None = None
    pass_hat_k: dict[int, float] = Field(default_factory=dict)
    flaky: bool = False
    mean_turns: float | None = None
    goals: dict[Goal, int] = Field(default_factory=dict)
    """In how many runs the user's goal was reached, missed and abandoned."""
    metrics: dict[str, float] = Field(default_factory=dict)
    """The mean of each."""
    breakdown: dict[str, dict[str, Rate]] = Field(default_factory=dict)
    """By each thing that varies, such as the persona, and then by its value."""
    runs: tuple[RunSummary, ...]
    replaced_runs: tuple[RunSummary, ...] = ()
    """Invalid attempts, in whose place others were made."""
    repeats: tuple[RunSummary, ...] = ()
    """Runs that were made again with their own seeds, to confirm a failure. They are in no rate."""

    def count(self, *outcomes: Outcome) -> int:
        """How many runs had one of these outcomes."""
        return sum(run.outcome in outcomes for run in self.runs)

    @property
    def in_a_row(self) -> tuple[int, float] | None:
        """The largest k that the runs can support, with its pass^k. Fewer than 2k runs give little but 0 or 1."""
        counted = self.count("passed", "failed", "exhausted")
        return max((each for each in self.pass_hat_k.items() if 1 < each[0] <= counted / 2), default=None)

    @property
    def duration_s(self) -> float:
        return round(sum(run.duration_s for run in self.runs), 3)


class SuiteResult(Record):
    """The suite's exit code, and each scenario's result."""

    format_version: Literal[1] = 1
    passed: bool
    exit_code: int
    results_dir: str
    report_url: str
    seed: int = 0
    usage: Usage
    unjudged_criteria: int
    warnings: tuple[str, ...]
    wall_clock_s: float
    coverage: tuple[Coverage, ...] = ()
    filtered: bool = False
    """Only a part of the suite was run."""
    shard: tuple[int, int] | None = None
    """Which shard this is, and of how many."""
    causes: tuple[Cause, ...] = ()
    baseline: str | None = None
    changes: tuple[Change, ...] = ()
    diff: BehaviourDiff | None = None
    exploration: Exploration | None = None
    """In the results of `explore`, whose scenarios are its findings."""
    scenarios: tuple[ScenarioResult, ...]

    @computed_field
    def entries(self) -> list[dict[str, Any]]:
        """The scenarios as Rasa's own `summary.json` lists them."""
        return [
            {
                "scenario_name": scenario.name,
                "scenario_slug": scenario.slug,
                "runs_passed": scenario.count("passed"),
                "runs_total": len(scenario.runs),
                "runs_errored": scenario.count("error"),
                "duration_s": scenario.duration_s,
            }
            for scenario in self.scenarios
        ]
