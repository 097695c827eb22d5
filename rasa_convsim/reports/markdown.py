"""`summary.md`, which is also the job summary on GitHub Actions, and that system's annotations."""

import re
from collections.abc import Iterator

from rasa_convsim.reports.words import (
    VERDICTS,
    caveats,
    headline,
    notable_changes,
    one_line,
    plural,
    score,
    spread,
    tally,
)
from rasa_convsim.results import SuiteResult

_MOST_CAUSES = 20
_LEVELS = {"failed": "error", "no_verdict": "warning", "known_failure": "notice"}


def summary_markdown(suite: SuiteResult) -> str:
    """The verdict, the causes of failures, the changes, and a row for each scenario."""
    title = {0: "the gate holds", 1: "the assistant failed the gate"}.get(suite.exit_code, "no verdict")
    lines = [f"## rasa-convsim: {title}", "", " ".join([f"{tally(suite)}.", *caveats(suite)]), ""]
    lines += [f"> **Warning:** {_code(warning)}\n" for warning in suite.warnings]
    causes = [
        f"- {_code(cause.check)} in {plural(cause.runs, 'run')} of {_code(', '.join(cause.scenarios))}: "
        + _code(cause.message)
        for cause in suite.causes[:_MOST_CAUSES]
    ]
    changes = [f"- {_code(line)}" for line in notable_changes(suite)]
    for heading, items in (("Failures, by cause", causes), ("Against the baseline", changes)):
        lines += [f"### {heading}", "", *items, ""] if items else []
    lines += ["| Verdict | Scenario | Passed | Notes |", "|---|---|---|---|"]
    for each in sorted(suite.scenarios, key=lambda scenario: scenario.passed):
        notes = "; ".join(filter(None, (spread(each), each.reason)))
        cells = (VERDICTS[each.verdict], _code(each.slug), score(each), _code(notes) if notes else "")
        lines.append("| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |")
    return "\n".join(lines) + "\n"


def annotations(suite: SuiteResult) -> Iterator[str]:
    """Workflow commands that mark each scenario's file in the pull request."""
    for scenario in suite.scenarios:
        if level := _LEVELS.get(scenario.verdict):
            place = f"file={_property(scenario.file)}," if scenario.file else ""
            yield f"::{level} {place}title={_property(scenario.name)}::{headline(scenario).replace('%', '%25')}"


def _code(text: str) -> str:
    """A code span, in which neither markup nor links nor mentions are live."""
    text = one_line(text)
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence} {text} {fence}" if "`" in text else f"`{text}`"


def _property(text: str) -> str:
    return one_line(text).replace("%", "%25").replace(":", "%3A").replace(",", "%2C")
