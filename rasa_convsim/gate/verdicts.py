"""The default gate: every counted run must pass, and what cannot be known is not a pass."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from rasa_convsim.errors import shown
from rasa_convsim.llm import Usage
from rasa_convsim.results import Policy, ResultsFolder, RunSummary, ScenarioResult, SuiteResult

INTERRUPTED = 130


def summarise(folder: ResultsFolder, wall_clock_s: float, *, interrupted: bool = False) -> SuiteResult:
    """The suite's result, derived from its saved files alone."""
    manifest = folder.manifest()
    runs: dict[str, list[RunSummary]] = defaultdict(list)
    names: dict[str, str] = {}
    for run in folder.runs(manifest):
        runs[run.scenario_slug].append(folder.summary_of(run))
        names[run.scenario_slug] = run.name
    scenarios = tuple(
        judge_scenario(slug, names.get(slug, slug), runs[slug], planned, manifest.policy)
        for slug, planned in Counter(run.slug for run in manifest.runs).items()
    )
    code = INTERRUPTED if interrupted else exit_code(scenarios)
    everything = [run for scenario in scenarios for run in scenario.runs]
    return SuiteResult(
        passed=code == 0,
        exit_code=code,
        results_dir=shown(folder.path),
        report_url=folder.report.as_uri(),
        usage=sum((run.usage for run in everything), Usage()),
        unjudged_criteria=sum(run.unjudged_criteria for run in everything),
        warnings=manifest.warnings,
        wall_clock_s=round(wall_clock_s, 3),
        scenarios=scenarios,
    )


def judge_scenario(slug: str, name: str, runs: Sequence[RunSummary], planned: int, policy: Policy) -> ScenarioResult:
    """One scenario's verdict. A failure stands whatever else went wrong."""
    counts = Counter(run.outcome for run in runs)
    counted = counts["passed"] + counts["failed"] + counts["exhausted"]
    verdict, reason = "passed", None
    if counted > counts["passed"]:
        verdict = "failed"
    elif reason := _doubt(runs, planned, policy):
        verdict = "no_verdict"
    elif not counted:
        verdict, reason = "skipped", runs[0].reason
    return ScenarioResult(
        slug=slug,
        name=name,
        passed=verdict == "passed",
        verdict=verdict,
        reason=reason,
        pass_rate=counts["passed"] / counted if counted else None,
        runs=tuple(runs),
    )


def exit_code(scenarios: Sequence[ScenarioResult]) -> int:
    """1 for a failure, 3 where a verdict is missing or nothing ran, else 0."""
    verdicts = {scenario.verdict for scenario in scenarios}
    if "failed" in verdicts:
        return 1
    return 3 if "no_verdict" in verdicts or "passed" not in verdicts else 0


def _doubt(runs: Sequence[RunSummary], planned: int, policy: Policy) -> str | None:
    """Why runs without a failure still do not show that the scenario passes."""
    if errors := [run for run in runs if run.outcome == "error"]:
        return f"{len(errors)} of {len(runs)} runs ended in an error: {errors[0].reason}"
    if len(invalid := [run for run in runs if run.outcome == "invalid"]) * 2 > len(runs):
        return f"{len(invalid)} of {len(runs)} runs were invalid: {invalid[0].reason}"
    if len(runs) < planned:
        return f"{planned - len(runs)} of {planned} runs did not finish"
    if not policy.strict:
        return None
    asked_for = {"no_user": policy.offline_only, "no_judge": policy.assertions_only}
    if skipped := [run for run in runs if run.outcome == "skipped"]:
        return None if asked_for[skipped[0].ended] else f"strict, and it was skipped: {skipped[0].reason}"
    if any(run.unjudged_criteria for run in runs) and not policy.assertions_only:
        return "strict, and nothing judged its criteria; set evaluation.llm, or pass --assertions-only"
    return None
