"""What a reader makes of a file, before anything is written."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import fill
from typing import Any

from rasa_convsim.authoring.draft import Batch, Data, ScenarioDraft, present
from rasa_convsim.errors import shown
from rasa_convsim.files import Document, Location
from rasa_convsim.project import Project
from rasa_convsim.project.names import UNLISTED
from rasa_convsim.scenario.loading import parse_scenario

Check = dict[str, Any]
"""An assertion as it is written."""


@dataclass(frozen=True)
class Source:
    """A file, server or chat, whose tests go into the batch."""

    path: Path
    project: Project
    batch: Batch

    def add(self, scenario: Data, origin: str, notes: Iterable[str], lines: Mapping[Location, int]) -> None:
        """Keep a test's scenario if it is valid, or else its faults, at the lines from which they came."""
        with self.batch.faults.gathering():
            file = parse_scenario(Document(self.path, {"scenario": present(**scenario)}, lines), self.project)
            if not any(part.assertions or part.needs_judge for part in file.scenario.checked_parts):
                notes = [*notes, "it checks nothing, so only a crash can fail it; add an assertion or a criterion"]
            notes = tuple(dict.fromkeys([*notes, *(f'"{name}" {UNLISTED}' for name in file.unlisted)]))
            listed = (fill(note, 110, initial_indent="Note: ", subsequent_indent="  ") for note in notes)
            comment = "\n".join([f"Imported from {origin}.", *listed])
            self.batch.drafts.append(ScenarioDraft(scenario, comment=comment, origin=origin, notes=notes))

    def leave_out(self, *notes: str) -> None:
        """Report what went into no scenario."""
        self.batch.left_out += [f"{shown(self.path)}: {note}" for note in notes]


@dataclass
class Script:
    """Gathers a test's steps and their checks, with the line of each, and notes on what was lost."""

    line: int
    notes: list[str]
    steps: list[dict[str, Any]] = field(default_factory=list)
    lines: dict[Location, int] = field(default_factory=dict)

    def add(self, step: dict[str, Any], line: int) -> None:
        """Begin the next step."""
        self.lines["steps", len(self.steps)] = line
        self.steps.append(step)

    def expect(self, check: Check, line: int) -> None:
        """Add a check to the latest step."""
        checks = self.steps[-1].setdefault("assertions", [])
        place = ("steps", len(self.steps) - 1, "assertions")
        self.lines |= {place: line, (*place, len(checks)): line}
        checks.append(check)

    def finish(self, source: Source, **head: Any) -> None:
        """Hand over the scenario that has these keys and the steps."""
        lines = {(): self.line, ("steps",): self.line, **self.lines}
        source.add({**head, "steps": self.steps}, f"{source.path.name}, line {self.line}", self.notes, lines)


def title(text: str) -> str:
    """A text's beginning, short enough to name a scenario."""
    words = " ".join(text.split())
    return words if len(words) <= 80 else words[:77].rsplit(" ", 1)[0] + "..."


def quoted(names: Iterable[str]) -> str:
    """Names for a note, each once."""
    return ", ".join(f'"{name}"' for name in dict.fromkeys(names))
