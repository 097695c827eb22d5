"""`run_N.txt` and `summary.txt`, laid out as Rasa's runner lays them out."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from rasa_convsim.conversation import show_message, show_said
from rasa_convsim.reports.behaviour import diff_headline, diff_lines
from rasa_convsim.reports.coverage import coverage_lines
from rasa_convsim.reports.words import (
    VERDICTS,
    breakdown,
    caveats,
    check_mark,
    harmless,
    like_it,
    notable_changes,
    one_line,
    run_name,
    score,
    tally,
    troubled_runs,
)
from rasa_convsim.results import Assessment, Finding, RunResult, ScenarioResult, SuiteResult

_RESULTS = {"passed": "PASS", "failed": "FAIL", "exhausted": "FAIL"}


def run_text(run: RunResult, inspector_url: str) -> str:
    """One run, for reading."""
    head = {
        "scenario": run.name,
        "run": run.run_index,
        "timestamp": run.timestamp,
        "conversation_id": run.conversation_id,
        "overall_result": _RESULTS.get(run.outcome, run.outcome.upper()),
        "error" if run.outcome == "error" else "reason": run.reason,
        "outcome": run.outcome,
        "ended": " — ".join(filter(None, (run.ending.reason, run.ending.detail))),
        "seed": run.seed,
    }
    blocks = {
        "Failures": list(_findings(run.failures)),
        "Warnings": list(_findings(run.warnings)),
        "Quality Criteria Results": list(_criteria(run)) or ["(none defined)"],
        "Quality Metrics": list(_metrics(run)),
        "Assertion Results": list(_assertions(run, "assertion")) or ["(none defined)"],
        "Further Checks": list(_assertions(run, "threshold", "expected_tool", "detector")),
        "Raw Transcript": [f"[{count}] {one_line(line)}" for count, line in enumerate(_messages(run), 1)],
        "Crashes": [crash.traceback.rstrip() or crash.error for turn in run.transcript for crash in turn.crashes],
        "Latency": [f"turn {turn.number}: turn_latency={turn.latency_ms or 0:.0f}ms" for turn in run.transcript[1:]],
        "Inspector URL": [inspector_url, *filter(None, [run.rasa_inspector_url])],
    }
    lines = [f"{key}: {one_line(str(value))}" for key, value in head.items() if value is not None]
    for title, block in blocks.items():
        lines += ["", f"--- {title} ---", *block] if block else []
    return harmless("\n".join(lines)) + "\n"


def summary_text(suite: SuiteResult) -> str:
    """All scenarios, a line each."""
    lines = ["EXPERIMENT SUMMARY", ""]
    lines += [
        f"[{VERDICTS[each.verdict]}] {one_line(each.name)}  {score(each)}  {each.duration_s:.1f}s  {each.slug}"
        for each in suite.scenarios
    ]
    passed = sum(each.count("passed") for each in suite.scenarios)
    played = sum(len(each.runs) - each.count("skipped") for each in suite.scenarios)
    lines += ["", f"Total: {passed}/{played} passed", tally(suite), *caveats(suite)]
    lines += [f"Warning: {warning}" for warning in suite.warnings]
    lines += [*notable_changes(suite), *coverage_lines(suite.coverage)]
    if suite.diff:
        lines += ["", f"Behaviour against {suite.baseline}: {diff_headline(suite.diff)}", *diff_lines(suite.diff)]
    for scenario in (each for each in suite.scenarios if not each.passed):
        lines += ["", f"[{VERDICTS[scenario.verdict]}] {scenario.slug}", indent(scenario_text(scenario), "  ")]
    return harmless("\n".join(lines)) + "\n"


def scenario_text(scenario: ScenarioResult) -> str:
    """Why a scenario did not pass: one run for each cause."""
    lines = [one_line(line) for line in (scenario.reason, *breakdown(scenario)) if line]
    for run, *others in troubled_runs(scenario):
        lines.append(f"{run_name(run)}: {run.outcome}{like_it(others)}")
        lines += [f"  {line}" for line in (*_findings(run.failures), run.inspector_url)]
    return "\n".join(lines)


def _findings(findings: Iterable[Finding]) -> Iterator[str]:
    for finding in findings:
        place = "" if finding.turn is None else f" (turn {finding.turn})"
        yield one_line(f"{finding.check}{place}: {finding.message}")
        if finding.understood:
            yield f"  understood {one_line(finding.understood)}"


def _criteria(run: RunResult) -> Iterator[str]:
    for check in run.checks_of("criterion"):
        yield f"[{check_mark(run, check)}] {one_line(check.label)}"
        if check.message:
            yield f"  rationale: {one_line(check.message)}"


def _metrics(run: RunResult) -> Iterator[str]:
    judged = run.assessment or Assessment()
    if judged.bot_quality is not None:
        yield f"bot_quality: {judged.bot_quality:.2f}/5"
    yield from (f"  {each.name}: {each.shown} — {one_line(each.reason)}" for each in judged.metrics)
    counted = run.metrics.keys() - {each.name for each in judged.metrics}
    yield from (f"  {name}: {run.metrics[name]:g}" for name in sorted(counted))
    if judged.summary:
        yield f"summary: {one_line(judged.summary.reason)}"
        yield from (f"  strength: {one_line(each)}" for each in judged.summary.strengths)
        yield from (f"  improve: {one_line(each)}" for each in judged.summary.improvements)


def _assertions(run: RunResult, *kinds: str) -> Iterator[str]:
    for check in (check for kind in kinds for check in run.checks_of(kind)):
        detail = f" — {check.message}" if check.message and (check.weak or not run.passes(check)) else ""
        yield one_line(f"[{check_mark(run, check)}] {check.label}{detail}")


def _messages(run: RunResult) -> Iterator[str]:
    for turn in run.transcript:
        if turn.user:
            yield f"user: {show_message(turn.user)}"
        yield from (f"agent: {show_said(said)}" for said in turn.replies)
