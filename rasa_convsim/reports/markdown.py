"""`summary.md`, which is also the job summary on GitHub Actions, and that system's annotations."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from textwrap import indent

from rasa_convsim.reports.behaviour import change_example, change_place, change_title, changed_files, diff_headline
from rasa_convsim.reports.exploration import exploration_text, exploration_verdict
from rasa_convsim.reports.troubles import Trouble, troubles
from rasa_convsim.reports.words import (
    VERDICTS,
    caveats,
    gate_word,
    headline,
    listed,
    notable_changes,
    one_line,
    plural,
    score,
    shortened,
    spread,
    tally,
)
from rasa_convsim.results import BehaviourDiff, SuiteResult

_MOST_CAUSES = 20
_LEVELS = {"failed": "error", "no_verdict": "warning", "known_failure": "notice"}


def summary_markdown(suite: SuiteResult) -> str:
    """The verdict, the behaviour diff, the causes of failures, the changes, and a row for each scenario."""
    if found := suite.exploration:
        return f"## rasa-convsim: {exploration_verdict(found)}\n\n{indent(exploration_text(found), '    ')}"
    lines = [f"## rasa-convsim: {gate_word(suite)}", "", " ".join([f"{tally(suite)}.", *caveats(suite)]), ""]
    lines += [f"> **Warning:** {_code(warning)}\n" for warning in suite.warnings]
    lines += _behaviour(suite.diff) if suite.diff else []
    failures = [each for each in troubles(suite) if each.runs[0][1].failures]
    causes = [_cause(each) for each in failures[:_MOST_CAUSES]]
    changes = [f"- {_code(line)}" for line in notable_changes(suite)]
    for heading, items in (("Failures, by cause", causes), ("Against the baseline", changes)):
        lines += [f"### {heading}", "", *items, ""] if items else []
    lines += ["| Verdict | Scenario | Passed | Notes |", "|---|---|---|---|"]
    for each in sorted(suite.scenarios, key=lambda scenario: scenario.passed):
        notes = "; ".join(filter(None, (spread(each), each.reason)))
        cells = (VERDICTS[each.verdict], _code(each.slug), score(each), _code(notes) if notes else "")
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def _behaviour(diff: BehaviourDiff) -> Iterator[str]:
    yield from (f"### Behaviour: {diff_headline(diff)}", "")
    for change in diff.changes[:_MOST_CAUSES]:
        where, *sides = change_example(change)
        place = change_place(change)
        yield from (f"**{_code(change_title(change))}**{f' in {_code(place)}' if place else ''}", "")
        # No line begins with the users' text, so none can close the fence.
        yield from ("```diff", f"@@ {where}", *sides, "```", "")
    if rest := diff.changes[_MOST_CAUSES:]:
        yield from (f"The report has {plural(len(rest), 'more change')}.", "")
    yield from (f"{_code(line)}\n" for line in changed_files(diff))


def _cause(trouble: Trouble) -> str:
    first = trouble.runs[0][1].failures[0]
    where = f"in {plural(len(trouble.runs), 'run')} of {_code(listed(trouble.slugs))}"
    where += "" if trouble.blocks else " (does not block)"
    return f"- {_code(first.check)} {where}: {_code(shortened(first.message))}"


def annotations(suite: SuiteResult) -> Iterator[str]:
    """Workflow commands that mark each scenario's file in the pull request, and the cause of each change."""
    for scenario in suite.scenarios:
        if level := _LEVELS.get(scenario.verdict):
            yield _annotation(level, scenario.file, None, scenario.name, [headline(scenario)])
    for change in suite.diff.changes[:_MOST_CAUSES] if suite.diff else ():
        yield _annotation("notice", change.file, change.line, change_title(change), change_example(change))


def _annotation(level: str, file: str | None, line: int | None, title: str, message: list[str]) -> str:
    given = {"file": file and _in_repository(Path(file)), "line": line, "title": title}
    properties = ",".join(f"{name}={_property(str(value))}" for name, value in given.items() if value)
    return f"::{level} {properties}::" + "%0A".join(each.replace("%", "%25") for each in message)


def _in_repository(file: Path) -> str:
    """The path from the repository's root, wherever the job runs. A checkout made without git has no `.git`."""
    path, workspace = file.resolve(), Path(os.environ.get("GITHUB_WORKSPACE", file.resolve())).resolve()
    root = next((each for each in path.parents if each == workspace or os.path.exists(each / ".git")), None)
    return (path.relative_to(root) if root else file).as_posix()


def _code(text: str) -> str:
    """A code span, in which neither markup nor links nor mentions are live."""
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _property(text: str) -> str:
    return one_line(text).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
