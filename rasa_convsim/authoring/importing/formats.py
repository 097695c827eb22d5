"""Which files can be imported, and by which reader."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from rasa_convsim.authoring.draft import Batch
from rasa_convsim.authoring.importing.e2e import read_e2e
from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.authoring.importing.stories import read_stories
from rasa_convsim.errors import FileError, InvalidFiles, UsageError, shown
from rasa_convsim.project import Project, files_under

Format = Literal["table", "yaml", "json"]

_BY_SUFFIX: dict[str, Format] = {
    **dict.fromkeys((".csv", ".tsv", ".txt"), "table"),
    **dict.fromkeys((".yml", ".yaml"), "yaml"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
}


def format_of(path: Path) -> Format:
    """By the file's suffix."""
    if (found := _BY_SUFFIX.get(path.suffix.lower())) is None:
        raise InvalidFiles([FileError(path, None, f"cannot be imported; save it as one of {', '.join(_BY_SUFFIX)}")])
    return found


def sources_in(named: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to read, and those in the named folders that are something else."""
    sources, others = [], []
    for path in named:
        if not path.exists():
            raise UsageError(f"no file or folder {shown(path)}")
        for file in files_under(path) if path.is_dir() else [path]:
            if not path.is_dir() or _is_source(file):
                sources.append(file.resolve())
            elif file.stem.lower() != "conftest":
                others.append(file)
    return list(dict.fromkeys(sources)), others


def read_rasa_tests(path: Path, project: Project, batch: Batch) -> None:
    """Add the end-to-end test cases or the test stories of a YAML file."""
    file = Node.read(path)
    if not _has_tests(file):
        raise file.refusal('this file has nothing under "test_cases" or "stories", so there is nothing to import')
    if file["test_cases"].value:
        read_e2e(file, batch)
    else:
        read_stories(file, project, batch)


def _is_source(path: Path) -> bool:
    found = _BY_SUFFIX.get(path.suffix.lower())
    if found != "yaml":
        return found is not None and path.suffix.lower() != ".txt"
    try:
        return _has_tests(Node.read(path))
    except InvalidFiles:
        return True  # Its fault is told with those of the other sources.


def _has_tests(file: Node) -> bool:
    return isinstance(file.value, dict) and bool(file["test_cases"].value or file["stories"].value)
