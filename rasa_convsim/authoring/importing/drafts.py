"""What a reader makes of a file, before anything is written."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Data, ScenarioDraft
from rasa_convsim.files import Location

Check = dict[str, Any]
"""An assertion as it is written."""


def imported(
    source: Path, origin: str, scenario: Data, notes: Iterable[str], lines: Mapping[Location, int]
) -> ScenarioDraft:
    """The draft for one part of a file."""
    origin = f"{source.name}, {origin}" if origin else source.name
    return ScenarioDraft(scenario, source=source, origin=origin, notes=tuple(dict.fromkeys(notes)), source_lines=lines)


class Script:
    """Gathers steps and their checks, with the line of each. Checks before the first message go to the first step."""

    def __init__(self, line: int) -> None:
        self.steps: list[dict[str, Any]] = []
        self.lines: dict[Location, int] = {(): line, ("steps",): line}
        self._early: list[tuple[Check, int]] = []

    def add(self, step: dict[str, Any], line: int) -> None:
        """Begin the next step."""
        self.lines["steps", len(self.steps)] = line
        self.steps.append(step)
        early, self._early = self._early, []
        for check, its_line in early:
            self.expect(check, its_line)

    def expect(self, check: Check, line: int) -> None:
        """Add a check to the latest step."""
        if not self.steps:
            self._early.append((check, line))
            return
        checks = self.steps[-1].setdefault("assertions", [])
        place = ("steps", len(self.steps) - 1, "assertions")
        self.lines.setdefault(place, line)
        item = (*place, len(checks))
        self.lines[item] = line
        checks.append(check)

    @property
    def checks(self) -> list[Check]:
        """Those of the latest step."""
        return list(self.steps[-1].get("assertions", ())) if self.steps else [check for check, _ in self._early]


def title(text: str) -> str:
    """A text's beginning, short enough to name a scenario."""
    words = " ".join(text.split())
    return words if len(words) <= 80 else words[:77].rsplit(" ", 1)[0] + "..."


def quoted(names: Iterable[str]) -> str:
    """Names for a note, each once."""
    return ", ".join(f'"{name}"' for name in dict.fromkeys(names))
