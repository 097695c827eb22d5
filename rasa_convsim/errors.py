"""What can stop a command before, or instead of, a verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path


class ConvsimError(Exception):
    """An expected problem, whose message says what is wrong and how to mend it."""

    exit_code = 3


class UsageError(ConvsimError):
    """The request cannot be carried out as it stands; nothing ran."""

    exit_code = 2


class AssistantUnavailable(ConvsimError):
    """The assistant could not be trained, loaded or reached; nothing ran."""


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong in a user's file."""

    path: Path
    line: int | None
    message: str

    def __str__(self) -> str:
        place = shown(self.path) if self.line is None else f"{shown(self.path)}:{self.line}"
        return f"{place}: {self.message}"


class InvalidFiles(UsageError):
    """Every fault found in the user's files."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults = tuple(sorted(set(faults), key=lambda fault: (fault.path, fault.line or 0, fault.message)))
        super().__init__("\n".join(map(str, self.faults)))


def shown(path: Path) -> str:
    """The path as a person in the current folder would type it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The mend for an unknown name: the nearest known one, or else what there is to choose from."""
    choices = sorted(known)
    folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(name.casefold(), folded, n=1):
        return f'did you mean "{folded[close[0]]}"?'
    if not choices:
        return "there are none"
    return "choose from " + ", ".join(choices[:12]) + (", ..." if len(choices) > 12 else "")
