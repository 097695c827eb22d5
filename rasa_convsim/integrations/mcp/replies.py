"""What the tools answer: short, with failures first and paths to the rest."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from rasa_convsim.conversation import Turn, show_fact, show_message, show_said
from rasa_convsim.conversation.display import show_crash, show_understanding
from rasa_convsim.reports.words import caveats, check_mark, harmless, plural, score, tally
from rasa_convsim.results import Finding, Outcome, RunResult, RunSummary, SuiteResult, Verdict, read_result
from rasa_convsim.results.exploration import Discovery, Exploration
from rasa_convsim.results.suite import Change
from rasa_convsim.values import Record

_CAUSES = 15
_CAUSES_WITH_TRANSCRIPT = 5
_SCENARIOS = 30
_WARNINGS = 10
_TRACEBACK_LINES = 7
_LINE_LENGTH = 400

_OUTCOMES = ("failed", "exhausted", "error", "invalid")
_VERDICTS = ("failed", "no_verdict", "known_failure", "skipped", "passed")


class Reply(Record):
    """A tool's answer."""

    format_version: Literal[1] = 1


class Listed(Record):
    """One scenario."""

    slug: str
    name: str
    tags: tuple[str, ...]
    file: str


class Listing(Reply):
    """The project's scenarios."""

    scenarios: tuple[Listed, ...]


class FileFault(Record):
    """One thing to mend in a file."""

    file: str
    line: int | None = None
    message: str


class Validated(Reply):
    """Whether the files are sound."""

    passed: bool
    faults: tuple[FileFault, ...] = ()
    warnings: tuple[str, ...] = ()


class Cause(Record):
    """Runs that went wrong in the same way, and one of them. `error` and `invalid` are not the assistant's fault."""

    outcome: Outcome
    check: str | None = None
    message: str
    turn: int | None = None
    runs: int
    scenarios: tuple[str, ...]
    also_failed: tuple[str, ...]
    transcript: tuple[str, ...]
    run_file: str


class Standing(Record):
    """The gate's word on one scenario."""

    slug: str
    verdict: Verdict
    score: str
    reason: str | None = None


class Evaluation(Reply):
    """A suite's results."""

    passed: bool
    summary: str
    failures: tuple[Cause, ...]
    warnings: tuple[str, ...]
    scenarios: tuple[Standing, ...]
    results_dir: str
    report_url: str


class Reading(Reply):
    """One run."""

    outcome: Outcome
    reason: str | None = None
    failures: tuple[Finding, ...]
    warnings: tuple[Finding, ...]
    checks: tuple[str, ...]
    ended: str
    transcript: tuple[str, ...]


class Comparison(Reply):
    """How later results stand to earlier ones; unchanged scenarios are left out. `passed` means no regression."""

    passed: bool
    summary: str
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]


class Explored(Reply):
    """What a search for faults found."""

    passed: bool
    summary: str
    findings: tuple[Discovery, ...]
    warnings: tuple[str, ...]
    results_dir: str | None = None


def evaluation(suite: SuiteResult, *, all_events: bool) -> Evaluation:
    """The suite in brief."""
    groups = _by_cause(suite)
    ranked = sorted(suite.scenarios, key=lambda scenario: _VERDICTS.index(scenario.verdict))
    warnings = _warnings(suite)
    over = {
        "causes": len(groups) - _CAUSES,
        "scenarios": len(ranked) - _SCENARIOS,
        "warnings": len(warnings) - _WARNINGS,
    }
    cuts = [f"{count} more {name}" for name, count in over.items() if count > 0]
    more = [f"Left out: {', '.join(cuts)}. All are in {suite.results_dir}/summary.json."] if cuts else []
    return Evaluation(
        passed=suite.passed,
        summary=tally(suite),
        failures=tuple(
            _cause(group, _excerpt(group[0][1], all_events) if rank < _CAUSES_WITH_TRANSCRIPT else ())
            for rank, group in enumerate(groups[:_CAUSES])
        ),
        warnings=(*warnings[:_WARNINGS], *more),
        scenarios=tuple(
            Standing(slug=each.slug, verdict=each.verdict, score=score(each), reason=each.reason)
            for each in ranked[:_SCENARIOS]
        ),
        results_dir=suite.results_dir,
        report_url=suite.report_url,
    )


def reading(run: RunResult) -> Reading:
    """The run, but for its raw events."""
    return Reading(
        outcome=run.outcome,
        reason=run.reason,
        failures=run.failures,
        warnings=run.warnings,
        checks=tuple(_line(f"{check_mark(run, each)} {each.label}: {each.message}") for each in run.checks),
        ended=": ".join(filter(None, (run.ending.reason, run.ending.detail))),
        transcript=tuple(line for turn in run.transcript for line in _turn(turn, events=True)),
    )


def comparison(suite: SuiteResult) -> Comparison:
    """What has changed, regressions first."""
    changes = sorted((each for each in suite.changes if each.kind != "unchanged"), key=lambda c: not c.blocks)
    summary = f"{plural(len(changes), 'change')}; {tally(suite)}"
    undecided = [_line(f"{each.slug}: {each.reason}") for each in suite.scenarios if each.verdict == "no_verdict"]
    warnings = (*suite.warnings, *undecided[:_WARNINGS])
    return Comparison(passed=suite.passed, summary=summary, changes=tuple(changes), warnings=warnings)


def explored(found: Exploration, notices: Sequence[str]) -> Explored:
    """The findings, and what the search fell short of."""
    doubts = {"error": found.errors, "not exercised": found.not_exercised, "unconfirmed": found.unconfirmed}
    lines = [*notices, *(_line(f"{kind}: {each}") for kind, several in doubts.items() for each in several)]
    more = [f"Left out: {len(lines) - _WARNINGS} more warnings."] if len(lines) > _WARNINGS else []
    return Explored(
        passed=found.passed,
        summary=f"{plural(len(found.findings), 'finding')} in {plural(found.conversations, 'conversation')}",
        findings=found.findings,
        warnings=(*lines[:_WARNINGS], *more),
        results_dir=found.results_dir,
    )


def _by_cause(suite: SuiteResult) -> list[list[tuple[str, RunSummary]]]:
    """What blocks the gate comes first, then the assistant's faults, then the commonest."""
    groups: dict[tuple[str | None, ...], list[tuple[str, RunSummary]]] = {}
    for scenario in suite.scenarios:
        for run in (run for run in scenario.runs if run.outcome in _OUTCOMES):
            groups.setdefault(_cause_key(scenario.slug, run), []).append((scenario.slug, run))
    blocking = {scenario.slug for scenario in suite.scenarios if scenario.verdict in ("failed", "no_verdict")}
    return sorted(
        groups.values(),
        key=lambda group: (blocking.isdisjoint(dict(group)), _OUTCOMES.index(group[0][1].outcome), -len(group)),
    )


def _cause_key(slug: str, run: RunSummary) -> tuple[str | None, ...]:
    if not run.failures:
        return run.outcome, run.reason or slug
    # A crash is one fault wherever it shows. Two scenarios may fail one check for two reasons.
    first = run.failures[0]
    return (run.outcome, first.check, first.message) if first.is_crash else (run.outcome, first.key, slug)


def _cause(group: Sequence[tuple[str, RunSummary]], transcript: Iterable[str]) -> Cause:
    run = group[0][1]
    first = next(iter(run.failures), None)
    return Cause(
        outcome=run.outcome,
        check=first.check if first else None,
        message=_line(first.message if first else run.reason or run.ended),
        turn=first.turn if first else None,
        runs=len(group),
        scenarios=tuple(dict(group)),
        also_failed=tuple(_line(each.key) for each in run.failures[1:]),
        transcript=tuple(transcript),
        run_file=run.file,
    )


def _warnings(suite: SuiteResult) -> list[str]:
    of_runs = {
        (scenario.slug, each.check): _line(f"{scenario.slug}: {each.check}: {each.message}")
        for scenario in suite.scenarios
        for run in scenario.runs
        for each in run.warnings
    }
    return [*suite.warnings, *caveats(suite), *of_runs.values()]


def _excerpt(summary: RunSummary, all_events: bool) -> Iterator[str]:
    """The failing turn, or else the last, with the turn on either side."""
    run = read_result(Path(summary.file), RunResult)
    at = next((each.turn for each in run.failures[:1] if each.turn is not None), run.conversation.last_turn)
    for turn in run.transcript:
        if abs(turn.number - at) <= 1:
            yield from _turn(turn, events=all_events or turn.number == at)


def _turn(turn: Turn, *, events: bool) -> Iterator[str]:
    lines = [f"user: {show_message(turn.user)}"] if turn.user else []
    if events and turn.understood:
        lines.append(f"understood: {show_understanding(turn.understood)}")
    lines += map(show_fact, turn.facts) if events else (f"bot: {show_said(said)}" for said in turn.replies)
    if turn.user and not turn.replies:
        lines.append("bot: (no reply)")
    for crash in turn.crashes:
        lines += [show_crash(crash), *(f"| {line}" for line in crash.traceback.splitlines()[-_TRACEBACK_LINES:])]
    return (_line(f"{turn.number} {line}") for line in lines)


def _line(text: str) -> str:
    line = harmless(" ".join(text.split()))
    return line if len(line) <= _LINE_LENGTH else f"{line[:_LINE_LENGTH]}..."
