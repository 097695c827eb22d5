"""What `explore` found, in the words that the terminal and the reports share."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from rasa_convsim.reports.coverage import coverage_lines
from rasa_convsim.reports.words import harmless, one_line, plural
from rasa_convsim.results.exploration import Discovery, Exploration, Tried, task_lines

_MOST_NAMES = 12
_MOST_PLACES = 5
_LONGEST_EDGE = 40

Styled = Iterator[tuple[str, str]]


def show_exploration(console: Console, found: Exploration) -> None:
    for line, style in _lines(found):
        console.print(Text(line, style), soft_wrap=True)


def exploration_text(found: Exploration) -> str:
    return "".join(f"{line}\n" for line, _ in _lines(found))


def exploration_verdict(found: Exploration) -> str:
    """Why the command has its exit code."""
    count = plural(len(found.findings), "finding") if found.findings else "No findings"
    count += f" and {len(found.review)} to review" if found.review else ""
    effort = f"{plural(found.conversations, 'conversation')} (seed {found.seed}, {found.duration_s:.0f} s)"
    too_little = found.coverage_shortfall and not found.findings
    but = ", but no verdict" if found.exit_code == 3 else ", but too little coverage" if too_little else ""
    unfinished = found.exit_code == 3 and found.tasks and not any(task.finished for task in found.tasks)
    but += ": no task was finished" if unfinished else ""
    return f"{count} in {effort}{but}."


def sections(found: Exploration) -> list[tuple[str, Sequence[str]]]:
    """All that is not a finding, as titles and their entries."""
    listed: dict[str, Sequence[str]] = {
        "Odd answers that were accepted; should they be?": _edges(found),
        "Seen once, but not on replay": found.unconfirmed,
        "Tried": [", ".join(map(_tried, found.tried))] if found.tried else [],
        "Not exercised": found.not_exercised,
        "Ignored as asked": found.ignored,
        "Errors, which are not held against the assistant": found.errors,
    }
    return [(title, entries) for title, entries in listed.items() if entries]


def finding_notes(finding: Discovery) -> list[str]:
    """What to know of a finding besides its sentence."""
    return [] if finding.every_seed else ["It does not show with every seed, so test it with several --runs."]


def finding_fields(finding: Discovery) -> list[tuple[str, str]]:
    """Where it shows, what is behind it and what to do, each with its label."""
    more = len(finding.places) - _MOST_PLACES
    places = ", ".join(finding.places[:_MOST_PLACES]) + (f" and {more} more" if more > 0 else "")
    sources = (("Look at", source) for source in finding.sources[:_MOST_PLACES])
    fields = [("Shows", places), *sources, ("Usual mend", finding.mend)]
    return [(label, text) for label, text in fields if text]


def _lines(found: Exploration) -> Styled:
    yield from ((one_line(line), "bold") for line in task_lines(found.tasks)[:1])
    for finding in found.findings:
        yield from _finding(finding, "FOUND", "bold red")
    for finding in found.review:
        yield from _finding(finding, "REVIEW", "bold yellow")
    for title, entries in sections(found):
        yield from _section(title, entries)
    yield from ((line, "") for line in coverage_lines(found.coverage, _MOST_NAMES))
    if found.coverage_shortfall:
        yield found.coverage_shortfall, "red"
    if found.results_dir:
        yield f"Report: {one_line(found.results_dir)}/report.html", ""
    yield exploration_verdict(found), "bold green" if found.passed else "bold red"


def _finding(finding: Discovery, grade: str, style: str) -> Styled:
    yield one_line(f"{grade} {finding.kind}:{finding.subject}"), style
    yield f"  {one_line(finding.message)}", ""
    yield from ((f"    > {one_line(step)}", "dim") for step in finding.steps)
    yield from ((f"  {one_line(note)}", "yellow") for note in finding_notes(finding))
    yield from ((f"  {label}: {one_line(text)}", "") for label, text in finding_fields(finding))
    yield f"  Saved as {one_line(finding.scenario_file)}", ""
    yield f"  Test it: {harmless(finding.command)}", ""
    yield "", ""


def _edges(found: Exploration) -> list[str]:
    by_slot: dict[str, list[str]] = {}
    for each in found.accepted_edge_values:
        typed = f'"{each.said}"' if each.said.isprintable() and len(each.said) <= _LONGEST_EDGE else f"({each.edge})"
        by_slot.setdefault(", ".join(filter(None, (each.form, each.slot))), []).append(typed)
    return [f"{place}: {' '.join(edges)}" for place, edges in sorted(by_slot.items())]


def _tried(each: Tried) -> str:
    return f"{each.kind} {each.tried}" + (f" of {each.tried + each.left}" if each.left else "")


def _section(title: str, entries: Sequence[str]) -> Styled:
    yield title, "bold"
    yield from ((f"  {one_line(entry)}", "") for entry in entries)
    yield "", ""
