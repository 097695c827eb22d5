"""What can stop a command before, or instead of, a verdict."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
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
class FileError:
    """One thing that is wrong in a user's file."""

    path: Path
    line: int | None
    message: str

    def __str__(self) -> str:
        place = shown(self.path) if self.line is None else f"{shown(self.path)}:{self.line}"
        return f"{place}: {self.message}"


class InvalidFiles(UsageError):
    """Every fault found in the user's files."""

    def __init__(self, faults: Iterable[FileError]) -> None:
        self.consequence = "nothing ran"
        self.details: dict[str, object] = {}
        """Further keys for `--json`."""
        self.faults = tuple(sorted(set(faults), key=lambda fault: (fault.path, fault.line or 0, fault.message)))
        super().__init__("\n".join(map(str, self.faults)))


class FileErrors:
    """Gathers the faults of many files, so that one try shows the user all of them."""

    def __init__(self) -> None:
        self.found: list[FileError] = []

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Note the faults that end the block, and go on."""
        try:
            yield
        except InvalidFiles as invalid:
            self.found += invalid.faults

    def raise_any(self) -> None:
        if self.found:
            raise InvalidFiles(self.found)


def shown(path: Path) -> str:
    """The path as a person in the current folder would type it."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def nearest(name: str, known: Iterable[str], likeness: float = 0.6) -> str | None:
    """The known name of which this one looks like a misspelling."""
    folded = {choice.casefold(): choice for choice in sorted(known)}
    return next((folded[close] for close in get_close_matches(name.casefold(), folded, n=1, cutoff=likeness)), None)


def suggestion(name: str, known: Iterable[str]) -> str:
    """The mend for an unknown name: the nearest known one, or else what there is to choose from."""
    choices = sorted(known)
    if close := nearest(name, choices):
        return f'did you mean "{close}"?'
    if not choices:
        return "there are none"
    return "choose from " + ", ".join(choices[:12]) + (", ..." if len(choices) > 12 else "")
