"""What `explore` found, as the first page shows it."""

from pathlib import PureWindowsPath

from rasa_convsim.reports.exploration import finding_fields, finding_notes, sections
from rasa_convsim.reports.html.embedding import View
from rasa_convsim.results.exploration import Discovery, Exploration, task_lines


def exploration_view(found: Exploration) -> View:
    """Groups of findings, each of which becomes a card, and then lists of plain sentences."""
    groups = [
        {"title": "Findings", "look": "failed", "findings": [_finding(each) for each in found.findings]},
        {"title": "To review", "look": "invalid", "findings": [_finding(each) for each in found.review]},
    ]
    return {
        "tasks": next(iter(task_lines(found.tasks)), None),
        "groups": [group for group in groups if group["findings"]],
        "sections": sections(found),
    }


def _finding(finding: Discovery) -> View:
    return {
        "name": f"{finding.kind}:{finding.subject}",
        "sentence": finding.message,
        "slug": PureWindowsPath(finding.scenario_file).stem,  # It splits on either slash.
        "steps": finding.steps,
        "notes": finding_notes(finding),
        "fields": [*finding_fields(finding), ("Saved as", finding.scenario_file), ("Test it", finding.command)],
    }
