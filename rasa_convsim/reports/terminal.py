"""A finished suite in the terminal. Users' text is only ever `Text`, never markup."""

from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.text import Text

from rasa_convsim.conversation import Turn, show_message, show_said
from rasa_convsim.reports.words import VERDICTS, caveats, harmless, one_line, plural, score, tally
from rasa_convsim.results import Finding, RunResult, RunSummary, ScenarioResult, SuiteResult, read_result

_COLOURS = {"passed": "green", "failed": "red", "no_verdict": "yellow", "skipped": "dim"}
_TRANSCRIPTS_PER_SCENARIO = 2
_TURNS_AT_EACH_END = 6


def show_suite(console: Console, suite: SuiteResult) -> None:
    """Failures with their transcripts, then a line for each scenario, then the tally."""
    lines = [line for scenario in suite.scenarios for line in _troubles(scenario)]
    width = max(len(scenario.slug) for scenario in suite.scenarios)
    lines += [Text(), *(line for scenario in suite.scenarios for line in _verdict(scenario, width)), Text()]
    lines += [warning_line(warning) for warning in suite.warnings]
    lines += [Text(line) for line in caveats(suite)]
    lines.append(Text(tally(suite), "bold " + {0: "green", 1: "red"}.get(suite.exit_code, "yellow")))
    lines.append(Text(f"Report: {suite.report_url}"))
    for line in lines:
        console.print(line, soft_wrap=True)


def warning_line(message: str) -> Text:
    return Text(f"WARNING: {harmless(message)}", "bold yellow")


def _verdict(scenario: ScenarioResult, width: int) -> Iterator[Text]:
    mark = (f"{VERDICTS[scenario.verdict]:<4} ", f"bold {_COLOURS[scenario.verdict]}")
    yield Text.assemble(mark, f"{scenario.slug:<{width}}  {score(scenario)}  ", (one_line(scenario.name), "dim"))
    if scenario.reason:
        yield Text(f"     {one_line(scenario.reason)}", _COLOURS[scenario.verdict])
    for check, warning in {each.check: each for run in scenario.runs for each in run.warnings}.items():
        yield Text(f"     warning: {one_line(check)}: {one_line(warning.message)}", "yellow")


def _troubles(scenario: ScenarioResult) -> Iterator[Text]:
    """One run for each way of going wrong, since twenty runs with one fault are one finding."""
    alike: dict[tuple[str, ...], list[RunSummary]] = {}
    for run in scenario.runs:
        if run.outcome not in ("passed", "skipped"):
            alike.setdefault((run.outcome, *(failure.check for failure in run.failures)), []).append(run)
    for position, (run, *others) in enumerate(alike.values()):
        colour = "red" if run.failures else "yellow"
        more = f" (and {plural(len(others), 'more run')} like it)" if others else ""
        yield Text()
        yield Text(
            f"{run.outcome.upper()} {scenario.slug}, run {run.index}{more}: {one_line(scenario.name)}", f"bold {colour}"
        )
        if run.reason:
            yield Text(f"  {one_line(run.reason)}", colour)
        for failure in run.failures:
            yield from _failure(failure)
        if position < _TRANSCRIPTS_PER_SCENARIO:
            yield from _transcript(read_result(Path(run.file), RunResult))
        yield Text(f"  Inspect: {run.inspector_url}")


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
