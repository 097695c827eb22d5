"""A suite's results in brief: what `--json` prints and `summary.json` holds."""

from typing import Any, Literal

from pydantic import computed_field

from rasa_convsim.llm import Usage
from rasa_convsim.results.checks import Finding
from rasa_convsim.results.run import EndReason, Outcome
from rasa_convsim.values import Value

Verdict = Literal["passed", "failed", "no_verdict", "skipped"]


class RunSummary(Value):
    """One run in brief, with the way to the rest."""

    index: int
    variant: str = ""
    attempt: int = 1
    outcome: Outcome
    reason: str | None = None
    ended: EndReason
    turns: int
    duration_s: float
    file: str
    inspector_url: str
    failures: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    unjudged_criteria: int
    usage: Usage


class ScenarioResult(Value):
    """The gate's word on one scenario."""

    slug: str
    name: str
    passed: bool
    verdict: Verdict
    reason: str | None = None
    """Why there is no verdict, or why it was skipped."""
    pass_rate: float | None
    """Over the runs that count: passed, failed and exhausted. None where there are none."""
    runs: tuple[RunSummary, ...]

    def count(self, *outcomes: Outcome) -> int:
        """How many runs had one of these outcomes."""
        return sum(run.outcome in outcomes for run in self.runs)

    @property
    def duration_s(self) -> float:
        return round(sum(run.duration_s for run in self.runs), 3)


class SuiteResult(Value):
    """The gate's word on all scenarios."""

    format_version: Literal[1] = 1
    passed: bool
    exit_code: int
    results_dir: str
    report_url: str
    usage: Usage
    unjudged_criteria: int
    warnings: tuple[str, ...]
    wall_clock_s: float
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
