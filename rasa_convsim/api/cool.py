"""Stopping a warm assistant."""

from pathlib import Path

from rasa_convsim.assistants.warm import let_go
from rasa_convsim.scenario.workspace import open_settings
from rasa_convsim.values import Record


class Cooled(Record):
    """How many processes held the project's assistant."""

    format_version: int = 1
    stopped: int


def cool(project: Path | None = None) -> Cooled:
    """Do what `rasa-convsim cool` does."""
    with open_settings([], project) as workspace:
        return Cooled(stopped=let_go(workspace.project.layout.root))
