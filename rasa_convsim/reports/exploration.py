"""What `explore` found, in the words that the terminal and the reports share."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from rasa_convsim.reports.coverage import coverage_lines
from rasa_convsim.reports.words import harmless, one_line, plural
from rasa_convsim.results.exploration import Discovery, Exploration, task_lines

_MOST_NAMES = 12

Styled = Iterator[tuple[str, str]]


def show_exploration(console: Console, found: Exploration) -> None:
    for line, style in _lines(found):
        console.print(Text(line, style), soft_wrap=True)


def exploration_text(found: Exploration) -> str:
    return "".join(f"{line}\n" for line, _ in _lines(found))


def exploration_verdict(found: Exploration) -> str:
    """Why the command has its exit code."""
    count = plural(len(found.findings), "finding") if found.findings else "No findings"
    effort = f"{plural(found.conversations, 'conversation')} (seed {found.seed}, {found.duration_s:.0f} s)"
    too_little = found.coverage_shortfall and not found.findings
    but = ", but no verdict" if found.exit_code == 3 else ", but too little coverage" if too_little else ""
    return f"{count} in {effort}{but}."


def sections(found: Exploration) -> list[tuple[str, Sequence[str]]]:
    """All that is not a finding, as titles and their entries."""
    listed: dict[str, Sequence[str]] = {
        "Edge values that were accepted; should they be?": _edges(found),
        "Seen once, but not on replay": found.unconfirmed,
        "Not exercised": found.not_exercised,
        "Ignored as asked": found.ignored,
        "Errors, which are not held against the assistant": found.errors,
    }
    return [(title, entries) for title, entries in listed.items() if entries]


def finding_notes(finding: Discovery) -> list[str]:
    """What to know of a finding besides its sentence."""
    return [] if finding.every_seed else ["It does not show with every seed, so test it with several --runs."]


def _lines(found: Exploration) -> Styled:
    yield from ((one_line(line), "bold") for line in task_lines(found.tasks)[:1])
    for finding in found.findings:
        yield from _finding(finding)
    for title, entries in sections(found):
        yield from _section(title, entries)
    yield from ((line, "") for line in coverage_lines(found.coverage, _MOST_NAMES))
    if found.coverage_shortfall:
        yield found.coverage_shortfall, "red"
    if found.results_dir:
        yield f"Report: {one_line(found.results_dir)}/report.html", ""
    yield exploration_verdict(found), "bold green" if found.passed else "bold red"


def _finding(finding: Discovery) -> Styled:
    yield one_line(f"FOUND {finding.kind}:{finding.subject}"), "bold red"
    yield f"  {one_line(finding.message)}", ""
    yield from ((f"    > {one_line(step)}", "dim") for step in finding.steps)
    yield from ((f"  {one_line(note)}", "yellow") for note in finding_notes(finding))
    yield f"  Saved as {one_line(finding.scenario_file)}", ""
    yield f"  Test it: {harmless(finding.command)}", ""
    yield "", ""


def _edges(found: Exploration) -> list[str]:
    by_slot: dict[str, list[str]] = {}
    for each in found.accepted_edge_values:
        by_slot.setdefault(each.slot, []).append(f"{each.edge} ({each.held})")
    return [f"{slot}: {', '.join(edges)}" for slot, edges in by_slot.items()]


def _section(title: str, entries: Sequence[str]) -> Styled:
    yield title, "bold"
    yield from ((f"  {one_line(entry)}", "") for entry in entries)
    yield "", ""
