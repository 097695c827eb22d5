"""What `explore` found, for the terminal."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from rasa_convsim.reports.coverage import coverage_lines
from rasa_convsim.reports.words import one_line, plural
from rasa_convsim.results.exploration import Discovery, Exploration, task_lines

_MOST_NAMES = 12

Styled = Iterator[tuple[str, str]]


def show_exploration(console: Console, found: Exploration) -> None:
    for line, style in _lines(found):
        console.print(Text(line, style), soft_wrap=True)


def _lines(found: Exploration) -> Styled:
    yield from ((one_line(line), "bold") for line in task_lines(found.tasks)[:1])
    for finding in found.findings:
        yield from _finding(finding)
    yield from _section("Edge values that were accepted; should they be?", _edges(found))
    yield from _section("Seen once, but not on replay", found.unconfirmed)
    yield from _section("Not exercised", found.not_exercised)
    yield from _section("Ignored as asked", found.ignored)
    yield from _section("Errors, which are not held against the assistant", found.errors)
    yield from ((line, "") for line in coverage_lines(found.coverage, _MOST_NAMES))
    if found.coverage_shortfall:
        yield found.coverage_shortfall, "red"
    if found.results_dir:
        yield f"Report: {one_line(found.results_dir)}/report.html", ""
    count = plural(len(found.findings), "finding") if found.findings else "No findings"
    effort = f"{plural(found.conversations, 'conversation')} (seed {found.seed}, {found.duration_s:.0f} s)"
    open_end = ", but no verdict" if found.exit_code == 3 else ""
    yield f"{count} in {effort}{open_end}.", "bold green" if found.passed else "bold red"


def _finding(finding: Discovery) -> Styled:
    yield one_line(f"FOUND {finding.kind}:{finding.subject}"), "bold red"
    yield f"  {one_line(finding.message)}", ""
    yield from ((f"    > {one_line(step)}", "dim") for step in finding.steps)
    if not finding.every_seed:
        yield "  It does not show with every seed, so test it with several --runs.", "yellow"
    yield f"  Saved as {one_line(finding.scenario_file)}", ""
    yield "", ""


def _edges(found: Exploration) -> list[str]:
    by_slot: dict[str, list[str]] = {}
    for each in found.accepted_edge_values:
        by_slot.setdefault(each.slot, []).append(f"{each.edge} ({each.held})")
    return [f"{slot}: {', '.join(edges)}" for slot, edges in by_slot.items()]


def _section(title: str, entries: Sequence[str]) -> Styled:
    if entries:
        yield title, "bold"
        yield from ((f"  {one_line(entry)}", "") for entry in entries)
        yield "", ""
