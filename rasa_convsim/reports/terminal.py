"""A finished suite in the terminal. Users' text is only ever `Text`, never markup."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rich.console import Console
from rich.text import Text

from rasa_convsim.conversation import Turn, show_message, show_said
from rasa_convsim.reports.coverage import coverage_lines
from rasa_convsim.reports.words import (
    VERDICTS,
    breakdown,
    caveats,
    change_line,
    harmless,
    like_it,
    notable_changes,
    one_line,
    run_name,
    score,
    spread,
    tally,
    troubled_runs,
)
from rasa_convsim.results import Finding, Repeat, RunResult, ScenarioResult, SuiteResult, read_result

_COLOURS = {"passed": "green", "failed": "red", "known_failure": "yellow", "no_verdict": "yellow", "skipped": "dim"}
_TRANSCRIPTS_PER_SCENARIO = 2
_TURNS_AT_EACH_END = 6
_NAMES_MISSED = 6
# GitHub Actions and Azure Pipelines obey such lines in a job's output.
_CI_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso)?\[)")


def show_suite(console: Console, suite: SuiteResult, repeat: Repeat | None = None) -> None:
    """Failures with their transcripts, then a line for each scenario, then the tally."""
    lines = [line for scenario in suite.scenarios for line in _troubles(scenario, suite.seed, repeat)]
    width = max((len(scenario.slug) for scenario in suite.scenarios), default=0)
    lines += [Text(), *(line for scenario in suite.scenarios for line in _verdict(scenario, width)), Text()]
    lines += [Text(line, "dim") for line in coverage_lines(suite.coverage, 0 if suite.filtered else _NAMES_MISSED)]
    _show(console, [*lines, *_closing(suite, notable_changes(suite)), Text(f"Report: {suite.report_url}")])


def show_comparison(console: Console, suite: SuiteResult) -> None:
    """Each scenario before and now, with the unchanged ones first, and the tally."""
    changes = sorted(suite.changes, key=lambda change: change.kind != "unchanged")
    _show(console, list(_closing(suite, map(change_line, changes))))


def warning_line(message: str) -> Text:
    return Text(f"WARNING: {harmless(message)}", "bold yellow")


def _show(console: Console, lines: list[Text]) -> None:
    for line in lines:
        inert = _CI_COMMAND.sub(r"\g<0>\\", line.plain)
        console.print(line if inert == line.plain else Text(inert, line.style), soft_wrap=True)


def _closing(suite: SuiteResult, changes: Iterable[str]) -> Iterator[Text]:
    if suite.baseline:
        yield Text(f"Against {one_line(suite.baseline)}:")
        yield from (Text(f"  {one_line(line)}") for line in changes)
    yield from map(warning_line, suite.warnings)
    yield from map(Text, caveats(suite))
    yield Text(tally(suite), "bold " + {0: "green", 1: "red"}.get(suite.exit_code, "yellow"))


def _verdict(scenario: ScenarioResult, width: int) -> Iterator[Text]:
    mark = (f"{VERDICTS[scenario.verdict]:<4} ", f"bold {_COLOURS[scenario.verdict]}")
    figures = f"{score(scenario)} ({spread(scenario)})" if spread(scenario) else score(scenario)
    yield Text.assemble(mark, f"{scenario.slug:<{width}}  {figures}  ", (one_line(scenario.name), "dim"))
    if scenario.reason:
        yield Text(f"     {one_line(scenario.reason)}", _COLOURS[scenario.verdict])
    yield from (Text(f"     {one_line(line)}") for line in breakdown(scenario))
    for check, warning in {each.check: each for run in scenario.runs for each in run.warnings}.items():
        yield Text(f"     warning: {one_line(check)}: {one_line(warning.message)}", "yellow")


def _troubles(scenario: ScenarioResult, seed: int, repeat: Repeat | None) -> Iterator[Text]:
    for position, (run, *others) in enumerate(troubled_runs(scenario)):
        colour = "red" if scenario.verdict == "failed" and run.failures else "yellow"
        heading = f"{run.outcome.upper()} {scenario.slug}, {run_name(run)}{like_it(others)}: {scenario.name}"
        yield Text()
        yield Text(one_line(heading), f"bold {colour}")
        if run.reason:
            yield Text(f"  {one_line(run.reason)}", colour)
        for failure in run.failures:
            yield from _failure(failure)
        if position < _TRANSCRIPTS_PER_SCENARIO:
            yield from _transcript(read_result(Path(run.file), RunResult))
        yield Text(f"  Inspect: {run.inspector_url}")
        if run.rasa_inspector_url:
            yield Text(f"  In Rasa: {one_line(run.rasa_inspector_url)}")
        yield from (Text(f"  {harmless(line)}") for line in (repeat.commands(scenario, run, seed) if repeat else ()))


def _failure(failure: Finding) -> Iterator[Text]:
    place = "" if failure.turn is None else f", turn {failure.turn}"
    yield Text.assemble("  ", (one_line(failure.check), "red"), place)
    yield Text(f"    {one_line(failure.message)}")
    if failure.understood:
        yield Text(f"    it understood {one_line(failure.understood)}", "dim")


def _transcript(run: RunResult) -> Iterator[Text]:
    marked = {failure.turn for failure in run.failures}
    last = run.conversation.last_turn
    hiding = False
    yield Text()
    for turn in run.transcript:
        if turn.number in marked or min(turn.number, last - turn.number) <= _TURNS_AT_EACH_END:
            hiding = False
            yield from _turn(turn, turn.number in marked)
        elif not hiding:
            hiding = True
            yield Text("       ...", "dim")
    yield Text()


def _turn(turn: Turn, marked: bool) -> Iterator[Text]:
    if turn.user:
        purpose = f"  ({turn.user.purpose})" if turn.user.purpose not in (None, "opens", "answers") else ""
        lead = (f"  {'>' if marked else ' '}{turn.number:>3} user: ", "bold red" if marked else "bold")
        yield Text.assemble(lead, one_line(show_message(turn.user)), (purpose, "dim"))
    for said in turn.replies:
        yield Text.assemble(("        bot: ", "dim"), one_line(show_said(said)))
    if turn.user and not turn.replies:
        yield Text("        bot: (no reply)", "dim")
    for crash in turn.crashes:
        yield from (Text(f"        {line}", "red") for line in harmless(crash.traceback or crash.error).splitlines())
