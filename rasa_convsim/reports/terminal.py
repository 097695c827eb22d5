"""A finished suite in the terminal, within a screen or two. Users' text is only ever `Text`, never markup."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from rich.console import Console
from rich.text import Text

from rasa_convsim.conversation import Turn, show_message, show_said
from rasa_convsim.reports.behaviour import diff_headline, diff_lines
from rasa_convsim.reports.coverage import coverage_lines
from rasa_convsim.reports.exploration import show_exploration
from rasa_convsim.reports.troubles import Trouble, telling_turns, troubles
from rasa_convsim.reports.words import (
    VERDICTS,
    breakdown,
    caveats,
    gate_word,
    harmless,
    like_it,
    listed,
    one_line,
    plural,
    run_name,
    score,
    shortened,
    spread,
    tally,
)
from rasa_convsim.results import Change, Finding, Repeat, RunResult, ScenarioResult, SuiteResult, Verdict
from rasa_convsim.results.run import UNDER_STRICT

_COLOURS: dict[Verdict, str] = {
    "failed": "red",
    "no_verdict": "yellow",
    "known_failure": "yellow",
    "skipped": "dim",
    "passed": "green",
}
"""By verdict, in the order in which scenarios are listed."""
_MOST_CHANGES = 4
_LINES_WITH_TRANSCRIPTS = 35
"""Once so many lines are taken, further causes get no transcript."""
_MOST_TROUBLES = 6
_MOST_FAILURES = 3
_LINES_OF_SCENARIOS = 20
_MOST_WARNINGS = 4
_TRACEBACK_LINES = 7
_NAMES_MISSED = 6
# GitHub Actions and Azure Pipelines obey such lines in a job's output.
_CI_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso)?\[)")


def show_suite(console: Console, suite: SuiteResult, repeat: Repeat | None = None, *, saved: bool = True) -> None:
    """What has changed, what blocks, the scenarios, and the verdict. Only what is `saved` is in the report."""
    if suite.exploration:
        show_exploration(console, suite.exploration)
        return
    news = list(_behaviour(suite))
    news += _troubles(suite, repeat, _LINES_WITH_TRANSCRIPTS - len(news))
    names_missed = _NAMES_MISSED if suite.passed and not (suite.filtered or suite.baseline) else 0
    blocks = [*_scenarios(suite), *_run_warnings(suite), Text()]
    blocks += [Text(line, "dim") for line in coverage_lines(suite.coverage, names_missed)]
    blocks += [*map(warning_line, suite.warnings), *map(Text, caveats(suite))]
    blocks += [Text(f"Report: {suite.report_url}")] if saved else []
    blocks += [_verdict(suite), *(Text(f"Next: {harmless(step)}") for step in _next_step(suite, repeat))]
    for line in (*news, Text(), *blocks):
        inert = _CI_COMMAND.sub(r"\g<0>\\", line.plain)
        console.print(line if inert == line.plain else Text(inert, line.style), soft_wrap=True)


def warning_line(message: str) -> Text:
    return Text(f"WARNING: {harmless(message)}", "bold yellow")


def _behaviour(suite: SuiteResult) -> Iterator[Text]:
    if suite.diff:
        yield Text()
        yield Text(f"Behaviour against {one_line(suite.baseline or '')}: {diff_headline(suite.diff)}", "bold")
        colours = {"   - ": "red", "   + ": "green"}
        yield from (Text(line, colours.get(line[:5], "")) for line in diff_lines(suite.diff, _MOST_CHANGES))


def _troubles(suite: SuiteResult, repeat: Repeat | None, room: int) -> list[Text]:
    """Whoever runs one scenario wants to see it fail, even where the gate lets it."""
    shown = [each for each in troubles(suite) if each.blocks or len(suite.scenarios) == 1]
    lines: list[Text] = []
    for trouble in shown[:_MOST_TROUBLES]:
        lines += _trouble(trouble, suite.seed, repeat, whole=not lines or len(lines) < room)
    if rest := shown[_MOST_TROUBLES:]:
        slugs = list(dict.fromkeys(slug for each in rest for slug in each.slugs))
        lines += [Text(), Text(f"{plural(len(rest), 'more cause')}, in {listed(slugs)}", "bold")]
    return lines


def _trouble(trouble: Trouble, seed: int, repeat: Repeat | None, *, whole: bool) -> Iterator[Text]:
    (scenario, run), *others = trouble.runs
    colour = "red" if trouble.blocks and scenario.verdict == "failed" and run.failures else "yellow"
    heading = f"{run.outcome.upper()} {scenario.slug}, {run_name(run)}{like_it(others)}: {scenario.name}"
    yield Text()
    yield Text(shortened(heading), f"bold {colour}")
    if trouble.change and trouble.change.kind != "crash":
        yield Text(f"  since the baseline, {shortened(trouble.change.summary)}")
    if run.reason:
        yield Text(f"  {one_line(run.reason)}", colour)
    failures = run.failures[: _MOST_FAILURES if whole else 1]
    yield from (line for failure in failures for line in _failure(failure))
    if rest := run.failures[len(failures) :]:
        yield Text(f"  and {shortened(listed([failure.check for failure in rest], 3))}")
    if trouble.slugs[1:]:
        yield Text(f"  also in {listed(trouble.slugs[1:])}")
    if whole:
        yield from _transcript(trouble.read_example(), trouble.changed_turn)
        yield Text(f"  Inspect: {run.inspector_url}")
        if run.rasa_inspector_url:
            yield Text(f"  In Rasa: {one_line(run.rasa_inspector_url)}")
        yield from (Text(f"  {harmless(line)}") for line in (repeat.commands(scenario, run, seed) if repeat else ()))


def _failure(failure: Finding) -> Iterator[Text]:
    place = "" if failure.turn is None else f", turn {failure.turn}"
    yield Text.assemble("  ", (shortened(failure.check), "red"), place)
    yield Text(f"    {shortened(failure.message)}")
    if failure.understood:
        yield Text(f"    it understood {shortened(failure.understood)}", "dim")


def _transcript(run: RunResult, changed_turn: int | None) -> Iterator[Text]:
    """The turns that explain the failure, with the two before it and the one after."""
    at, *clues = telling_turns(run, changed_turn)
    marked = {changed_turn, *(failure.turn for failure in run.failures)}
    shown = {*clues, *range(at - 2, at + 2)}
    yield Text()
    for turn in run.transcript:
        if turn.number in shown:
            yield from _turn(turn, turn.number in marked)
        elif turn.number == 1 or (turn.user and turn.number - 1 in shown):
            yield Text("       ...", "dim")
    yield Text()


def _turn(turn: Turn, marked: bool) -> Iterator[Text]:
    if turn.user:
        purpose = f"  ({turn.user.purpose})" if turn.user.purpose not in (None, "opens", "answers") else ""
        lead = (f"  {'>' if marked else ' '}{turn.number:>3} user: ", "bold red" if marked else "bold")
        yield Text.assemble(lead, shortened(show_message(turn.user)), (purpose, "dim"))
    for said in turn.replies:
        yield Text.assemble(("        bot: ", "dim"), shortened(show_said(said)))
    if turn.user and not turn.replies:
        yield Text("        bot: (no reply)", "dim")
    for crash in turn.crashes:
        lines = harmless(crash.traceback or crash.error).splitlines()[-_TRACEBACK_LINES:]
        yield from (Text(f"        {line[:400]}", "red") for line in lines)


def _scenarios(suite: SuiteResult) -> Iterator[Text]:
    """A line for each, the worst first. Those that stand as they did in the baseline share one."""
    changes = {change.slug: change for change in suite.changes}
    same = [each for each in suite.scenarios if _is_as_before(each, changes.get(each.slug))]
    rows = [each for each in suite.scenarios if not _is_as_before(each, changes.get(each.slug))]
    rows.sort(key=lambda scenario: list(_COLOURS).index(scenario.verdict))
    width, room = max((len(each.slug) for each in rows), default=0), _LINES_OF_SCENARIOS
    said: set[str] = set()
    while rows and room > 0:
        scenario = rows.pop(0)
        row, *notes = _scenario(scenario, changes.get(scenario.slug), width)
        # Scenarios that fail for one reason give it once.
        lines = [row, *(note for note in notes if scenario.passed or note.plain not in said)]
        said.update(note.plain for note in notes)
        room -= len(lines)
        yield from lines
    for verdict in _COLOURS:
        if slugs := [each.slug for each in rows if each.verdict == verdict]:
            yield Text(f"{VERDICTS[verdict]:<4} and {len(slugs)} more: {listed(slugs)}", _COLOURS[verdict])
    if old := [each.slug for each in same if each.count("failed", "exhausted")]:
        yield Text(f"Failing as in the baseline: {listed(old)}", "yellow")
    if len(same) > len(old):
        yield Text(f"Passing as in the baseline: {plural(len(same) - len(old), 'scenario')}", "green")
    if gone := [change.slug for change in suite.changes if change.kind == "gone"]:
        yield Text(f"No longer in the suite: {listed(gone)}", "yellow")


def _is_as_before(scenario: ScenarioResult, change: Change | None) -> bool:
    return change is not None and change.kind == "unchanged" and scenario.verdict in ("passed", "known_failure")


def _scenario(scenario: ScenarioResult, change: Change | None, width: int) -> Iterator[Text]:
    mark = (f"{VERDICTS[scenario.verdict]:<4} ", f"bold {_COLOURS[scenario.verdict]}")
    figures = f"{score(scenario)} ({spread(scenario)})" if spread(scenario) else score(scenario)
    was = f" ({change.before} before)" if change and change.before else ""
    about = f"{change.kind.replace('_', ' ')}{was}" if change else shortened(scenario.name)
    yield Text.assemble(mark, f"{one_line(scenario.slug):<{width}}  {figures}  ", (about, "" if change else "dim"))
    reason = scenario.reason or (change.message if change and change.kind != "new" else None)
    if reason:
        rates = f"{change.before} before, {change.after} now: " if change else ""
        yield Text(f"     {shortened(reason.removeprefix(rates))}", _COLOURS[scenario.verdict])
    yield from (Text(f"     {shortened(line)}") for line in (() if change else breakdown(scenario)))


def _run_warnings(suite: SuiteResult) -> Iterator[Text]:
    """Each check that warns, once."""
    by_check: dict[str, dict[str, Finding]] = defaultdict(dict)
    for scenario in suite.scenarios:
        for warning in (each for run in scenario.runs for each in run.warnings):
            by_check[warning.check].setdefault(scenario.slug, warning)
    for check, by_slug in list(by_check.items())[:_MOST_WARNINGS]:
        message = next(iter(by_slug.values())).message
        yield Text(f"warning: {shortened(f'{check}: {message}')} (in {listed(list(by_slug), 3)})", "yellow")
    if rest := list(by_check)[_MOST_WARNINGS:]:
        yield Text(f"warning: and {shortened(listed(rest, 3))}", "yellow")


def _verdict(suite: SuiteResult) -> Text:
    changes = f"; {plural(len(suite.diff.changes), 'change')} of behaviour" if suite.diff and suite.diff.changes else ""
    colour = {0: "green", 1: "red"}.get(suite.exit_code, "yellow")
    return Text(f"{gate_word(suite).capitalize()}. {tally(suite)}{changes}", f"bold {colour}")


def _next_step(suite: SuiteResult, repeat: Repeat | None) -> Sequence[str]:
    blocking = [each for each in troubles(suite) if each.blocks]
    if repeat and blocking:
        scenario, run = blocking[0].runs[0]
        rerun, name = repeat.rerun(scenario, run, suite.seed), shlex.quote(Path(suite.results_dir).name)
        if run.outcome == "error":
            return [f"once the error is mended, repeat the test with --resume --name {name}"]
        if run.outcome == "invalid":
            return [f"{_mend_for_invalid(blocking[0].read_example())}: {rerun}"]
        return [f"mend the assistant, then run: {rerun}" if scenario.verdict == "failed" else f"try it again: {rerun}"]
    if suite.diff and suite.diff.changes and not blocking:
        where = "a whole suite's results" if suite.filtered else shlex.quote(suite.results_dir)
        return [f"if these changes are meant, accept them by giving {where} as --baseline from now on"]
    return []


def _mend_for_invalid(run: RunResult) -> str:
    """The scenario is at fault only where it lacks a fact, or asks for something that never came up."""
    lacks_fact = run.user_review is not None and run.user_review.verdict == "brief_lacks_fact"
    if run.worked_round:
        return "mend the fault that the simulated user worked round, then run"
    if lacks_fact or (run.reason or "").startswith(UNDER_STRICT) or run.user not in ("llm", "custom"):
        return "mend the scenario, then run"
    if run.user == "custom":
        return "mend the function that plays the user, then run"
    return "the LLM that plays the user went wrong; try again, or with a stronger --user-model"
