"""The account of what was written, and what need not be written again."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import Field

from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.writing import yaml_text
from rasa_convsim.errors import FileError, InvalidFiles, shown
from rasa_convsim.files import read_text
from rasa_convsim.values import Record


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


def save(draft: ScenarioDraft, path: Path) -> ImportedScenario:
    """Write it to a new file."""
    draft.write(path)
    return ImportedScenario(file=shown(path), name=draft.head["name"], source=draft.origin, notes=draft.notes)


def not_yet_imported(drafts: Sequence[ScenarioDraft], folder: Path) -> list[ScenarioDraft]:
    """Those of which the folder holds no unchanged copy from a file of the same name."""
    there = set()
    for path in folder.rglob("*.yml"):
        with suppress(InvalidFiles):
            there.add(_source_and_body(read_text(path)))
    texts = (yaml_text({"scenario": each.written}, each.comment) if there else "" for each in drafts)
    return [draft for draft, text in zip(drafts, texts, strict=True) if _source_and_body(text) not in there]


def _source_and_body(text: str) -> tuple[str, str]:
    """Not the source's line, which moves when a test above it is mended."""
    return text.partition("\n")[0].partition(", ")[0], text.partition("\nscenario:")[2]
