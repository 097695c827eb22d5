"""Writing drafts out, all or none, and the account of it."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Literal

from pydantic import Field

from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.writing import yaml_text
from rasa_convsim.errors import FileError, InvalidFiles, shown
from rasa_convsim.files import read_text
from rasa_convsim.project import Vocabulary
from rasa_convsim.project.names import UNLISTED, unlisted_names
from rasa_convsim.values import Record

_NO_CHECKS = "it checks nothing, so only a crash can fail it; add an assertion or a criterion"


class ImportedScenario(Record):
    """A file that was written."""

    file: str
    name: str
    source: str
    notes: tuple[str, ...] = ()
    """What could not be carried over, or now means something else."""


class Imported(Record):
    """What `import` or `chat` did."""

    format_version: Literal[1] = 1
    scenarios: tuple[ImportedScenario, ...]
    left_out: tuple[str, ...] = ()
    """What went into no scenario."""
    replaced: dict[str, int] = Field(default_factory=dict)
    """How many different e-mail addresses, phone numbers and card numbers were given stand-ins."""
    names_checked: bool = False
    """Whether there was a project against which to check names."""


class PartlyImported(InvalidFiles):
    """The faults of the tests that were left out. The others were written."""

    def __init__(self, faults: Iterable[FileError], imported: Imported) -> None:
        super().__init__(faults)
        self.imported = imported
        self.consequence = "the tests that have one were not imported"
        self.details = imported.model_dump(mode="json", exclude={"format_version"})


def save(drafts: Mapping[Path, ScenarioDraft], vocabulary: Vocabulary) -> tuple[ImportedScenario, ...]:
    """Write each draft to its path, all or none."""
    written = []
    with ExitStack() as undo:
        for path, draft in drafts.items():
            written.append(_write(path, draft, vocabulary))
            undo.callback(path.unlink)
        undo.pop_all()
    return tuple(written)


def _write(path: Path, draft: ScenarioDraft, vocabulary: Vocabulary) -> ImportedScenario:
    with unlisted_names() as unlisted:
        scenario = draft.validated(vocabulary)
    checked = any(part.assertions or part.needs_judge for part in scenario.checked_parts)
    notes = draft.notes if checked else (*draft.notes, _NO_CHECKS)
    notes += tuple(f'"{name}" {UNLISTED}' for name in dict.fromkeys(unlisted))
    replace(draft, comment=_comment(draft.origin, notes)).write(path)
    return ImportedScenario(file=shown(path), name=scenario.name, source=draft.origin, notes=notes)


def _comment(source: str, notes: Sequence[str]) -> str:
    listed = (fill(note, 110, initial_indent="Note: ", subsequent_indent="  ") for note in notes)
    return "\n".join([f"Imported from {source}.", *listed])


def not_yet_imported(drafts: Sequence[ScenarioDraft], folder: Path) -> list[ScenarioDraft]:
    """Those of which the folder holds no unchanged copy from a file of the same name."""
    there = set()
    for path in folder.rglob("*.yml"):
        with suppress(InvalidFiles):
            there.add(_source_and_body(read_text(path)))
    texts = (yaml_text({"scenario": each.written}, _comment(each.origin, ())) if there else "" for each in drafts)
    return [draft for draft, text in zip(drafts, texts, strict=True) if _source_and_body(text) not in there]


def _source_and_body(text: str) -> tuple[str, str]:
    """Not the source's line, which moves when a test above it is mended."""
    return text.partition("\n")[0].partition(", ")[0], text.partition("\nscenario:")[2]
