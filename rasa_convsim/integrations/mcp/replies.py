"""What the tools answer: short, with failures first and paths to the rest."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

from rasa_convsim.api.talk import Talk
from rasa_convsim.conversation import Turn, show_fact, show_message, show_said
from rasa_convsim.conversation.display import show_crash, show_understanding
from rasa_convsim.llm import Usage
from rasa_convsim.reports.behaviour import diff_headline, diff_lines
from rasa_convsim.reports.troubles import Trouble, telling_turns, troubles
from rasa_convsim.reports.words import caveats, check_mark, plural, score, shortened, tally
from rasa_convsim.results import Ending, Finding, Outcome, RunResult, ScenarioResult, SuiteResult, Verdict
from rasa_convsim.results.exploration import Discovery, Exploration
from rasa_convsim.results.suite import Change
from rasa_convsim.values import Record

_CAUSES = 15
_CAUSES_WITH_TRANSCRIPT = 5
_SCENARIOS = 30
_WARNINGS = 10
_TRACEBACK_LINES = 7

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
    blocks: bool
    """False where the gate lets it pass, as it does a known failure."""
    also_failed: tuple[str, ...]
    transcript: tuple[str, ...]
    run_file: str


class Standing(Record):
    """The gate's word on one scenario."""

    slug: str
    verdict: Verdict
    score: str
    reason: str | None = None
    metrics: dict[str, float]
    """The mean of each score, judged or counted."""
    run_file: str | None
    """A run that is typical of the verdict."""


class Evaluation(Reply):
    """A suite's results."""

    passed: bool
    summary: str
    diff: tuple[str, ...]
    """With a baseline, what the assistant does otherwise, even where every check passes."""
    failures: tuple[Cause, ...]
    warnings: tuple[str, ...]
    scenarios: tuple[Standing, ...]
    usage: Usage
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
    metrics: dict[str, float]
    usage: Usage
    transcript: tuple[str, ...]


class Talked(Reply):
    """A conversation that nothing checked."""

    transcript: tuple[str, ...]
    slots: dict[str, Any]
    waiting_for: str | None
    """The slot that the assistant is asking for."""
    ended: str | None
    """Why no further message could be sent, such as a crash or an outage."""
    warnings: tuple[str, ...]


class Awaited(Reply):
    """How an earlier call stands. Its reply is of the files as they were when it began."""

    tool: str
    done: bool
    progress: str
    reply: dict[str, Any] | None = None


class Comparison(Reply):
    """How later results stand to earlier ones; unchanged scenarios are left out. `passed` means no regression."""

    passed: bool
    summary: str
    diff: tuple[str, ...]
    changes: tuple[Change, ...]
    warnings: tuple[str, ...]


class Explored(Reply):
    """What a search for faults found."""

    passed: bool
    summary: str
    findings: tuple[Discovery, ...]
    review: tuple[Discovery, ...] = ()
    warnings: tuple[str, ...]
    results_dir: str | None = None


def evaluation(suite: SuiteResult, *, all_events: bool) -> Evaluation:
    """The suite in brief."""
    groups = troubles(suite)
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
        diff=_diff(suite),
        failures=tuple(
            _cause(group, _excerpt(group, all_events) if rank < _CAUSES_WITH_TRANSCRIPT else ())
            for rank, group in enumerate(groups[:_CAUSES])
        ),
        warnings=(*warnings[:_WARNINGS], *more),
        scenarios=tuple(map(_standing, ranked[:_SCENARIOS])),
        usage=suite.usage,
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
        checks=tuple(shortened(f"{check_mark(run, each)} {each.label}: {each.message}") for each in run.checks),
        ended=_ended(run.ending),
        metrics=run.metrics,
        usage=run.usage,
        transcript=tuple(line for turn in run.transcript for line in _turn(turn, events=True)),
    )


def comparison(suite: SuiteResult) -> Comparison:
    """What has changed, regressions first."""
    changes = sorted((each for each in suite.changes if each.kind != "unchanged"), key=lambda c: not c.blocks)
    summary = f"{tally(suite)}; behaviour: {diff_headline(suite.diff)}" if suite.diff else tally(suite)
    undecided = [f"{each.slug}: {each.reason}" for each in suite.scenarios if each.verdict == "no_verdict"]
    warnings = (*suite.warnings, *map(shortened, undecided[:_WARNINGS]))
    return Comparison(
        passed=suite.passed, summary=summary, diff=_diff(suite), changes=tuple(changes), warnings=warnings
    )


def explored(found: Exploration, notices: Sequence[str]) -> Explored:
    """The findings, and what the search fell short of."""
    doubts = {"error": found.errors, "not exercised": found.not_exercised, "unconfirmed": found.unconfirmed}
    lines = [*notices, *(shortened(f"{kind}: {each}") for kind, several in doubts.items() for each in several)]
    more = [f"Left out: {len(lines) - _WARNINGS} more warnings."] if len(lines) > _WARNINGS else []
    return Explored(
        passed=found.passed,
        summary=f"{plural(len(found.findings), 'finding')} in {plural(found.conversations, 'conversation')}",
        findings=found.findings,
        review=found.review,
        warnings=(*lines[:_WARNINGS], *more),
        results_dir=found.results_dir,
    )


def talked(talk: Talk, notices: Sequence[str]) -> Talked:
    """The conversation with all its events, and where it stands."""
    last = talk.turns[-1]
    return Talked(
        transcript=tuple(line for turn in talk.turns for line in _turn(turn, events=True)),
        slots=last.slots,
        waiting_for=last.question.slot if last.question else None,
        ended=talk.ending and _ended(talk.ending),
        warnings=tuple(notices),
    )


def _ended(ending: Ending) -> str:
    return ": ".join(filter(None, (ending.reason, ending.detail)))


def _diff(suite: SuiteResult) -> tuple[str, ...]:
    return (diff_headline(suite.diff), *map(str.strip, diff_lines(suite.diff, _CAUSES))) if suite.diff else ()


def _standing(scenario: ScenarioResult) -> Standing:
    played = [run for run in scenario.runs if run.outcome != "skipped"]
    example = next((run for run in played if (run.outcome == "passed") == scenario.passed), next(iter(played), None))
    return Standing(
        slug=scenario.slug,
        verdict=scenario.verdict,
        score=score(scenario),
        reason=scenario.reason,
        metrics=scenario.metrics,
        run_file=example.file if example else None,
    )


def _cause(trouble: Trouble, transcript: Iterable[str]) -> Cause:
    run = trouble.runs[0][1]
    first = next(iter(run.failures), None)
    return Cause(
        outcome=run.outcome,
        check=first.check if first else None,
        message=shortened(first.message if first else run.reason or run.ended),
        turn=first.turn if first else None,
        runs=len(trouble.runs),
        scenarios=tuple(trouble.slugs),
        blocks=trouble.blocks,
        also_failed=tuple(shortened(each.key) for each in run.failures[1:]),
        transcript=tuple(transcript),
        run_file=run.file,
    )


def _warnings(suite: SuiteResult) -> list[str]:
    of_runs = {
        (scenario.slug, each.check): shortened(f"{scenario.slug}: {each.check}: {each.message}")
        for scenario in suite.scenarios
        for run in scenario.runs
        for each in run.warnings
    }
    return [*suite.warnings, *caveats(suite), *of_runs.values()]


def _excerpt(trouble: Trouble, all_events: bool) -> Iterator[str]:
    """The failing turn and those in which its cause may lie, with their events, and the turn on either side of it."""
    run = trouble.read_example()
    telling = telling_turns(run, trouble.changed_turn)
    for turn in run.transcript:
        if turn.number in telling or abs(turn.number - telling[0]) <= 1:
            yield from _turn(turn, events=all_events or turn.number in telling)


def _turn(turn: Turn, *, events: bool) -> Iterator[str]:
    lines = [f"user: {show_message(turn.user)}"] if turn.user else []
    if events and turn.understood:
        lines.append(f"understood: {show_understanding(turn.understood)}")
    lines += map(show_fact, turn.facts) if events else (f"bot: {show_said(said)}" for said in turn.replies)
    if turn.user and not turn.replies:
        lines.append("bot: (no reply)")
    for crash in turn.crashes:
        lines += [show_crash(crash), *(f"| {line}" for line in crash.traceback.splitlines()[-_TRACEBACK_LINES:])]
    return (shortened(f"{turn.number} {line}") for line in lines)
