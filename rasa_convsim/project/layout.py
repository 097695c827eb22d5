"""Where a Rasa project keeps its files."""

import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files import read_yaml
from rasa_convsim.project.sections import as_list, as_map

YAML_SUFFIXES = (".yml", ".yaml")
MANTLE_PARTS = (
    "agent.yml",
    "integrations.yml",
    "memory.yml",
    "responses.yml",
    "hooks.py",
    "hooks",
    "lib",
    "references",
    "skills",
    "tools",
)
"""What Rasa packs into a Mantle model, from which it then runs."""


@dataclass(frozen=True)
class Layout:
    """The absolute paths of a project's parts; None where it lacks one."""

    root: Path
    domain: Path | None
    """One file, or a folder of them."""
    config: Path | None
    data: Path | None
    endpoints: Path | None

    @classmethod
    def of(cls, root: Path) -> "Layout":
        """Look in the places where Rasa looks."""
        root = root.resolve()
        return cls(
            root=root,
            domain=_first(root, "domain.yml", "domain.yaml", "domain", "domains", "data/domain.yml", "data/domain"),
            config=_first(root, "config.yml", "config.yaml"),
            data=_first(root, "data"),
            endpoints=_first(root, "endpoints.yml", "endpoints.yaml"),
        )

    @cached_property
    def is_mantle(self) -> bool:
        """Rasa's own test: any two of the three things that such a project has."""
        files = [(self.root / name).is_file() for name in ("agent.yml", "integrations.yml")]
        return any(files) and (all(files) or bool(skill_folders(self.root)))

    def training_files(self) -> list[Path]:
        """Every file that goes into a model."""
        if self.is_mantle:
            packed = (file for name in MANTLE_PARTS for file in files_under(_first(self.root, name)))
            return sorted(file for file in packed if file.suffix != ".pyc")
        own = (file for part in (self.domain, self.config, self.data) for file in files_under(part))
        return sorted({*own, *self.prompts(), *self.documents()})

    def prompts(self) -> list[Path]:
        """The prompt templates that CALM's components name."""
        named = []
        for component in self._components():
            steps = as_map(component.get("prompt_templates")).values()
            named += [component.get("prompt_template") or component.get("prompt")]
            named += [as_map(step).get("file_path") for step in steps]
        return [self.root / name for name in named if isinstance(name, str) and os.path.isfile(self.root / name)]

    def documents(self) -> list[Path]:
        """The texts that Enterprise Search indexes when it is trained. Any other store than FAISS is read live."""
        searches = (
            each for each in self._components() if "EnterpriseSearch" in str(each.get("name")) or "vector_store" in each
        )
        stores = (as_map(search.get("vector_store")) for search in searches)
        folders = (str(store.get("source", "docs")) for store in stores if store.get("type", "faiss") == "faiss")
        return [file for name in folders for file in files_under(_first(self.root, name)) if file.suffix == ".txt"]

    def read_config(self) -> dict[str, Any]:
        """`config.yml`, or nothing. A faulty one is for training to report; a trained model needs none."""
        with suppress(InvalidFiles):
            return as_map(read_yaml(self.config).data) if self.config else {}
        return {}

    def _components(self) -> list[dict[str, Any]]:
        config = self.read_config()
        return [as_map(each) for section in ("pipeline", "policies") for each in as_list(config.get(section))]


def skill_folders(root: Path) -> list[Path]:
    """Those of a Mantle project."""
    return [file.parent for file in files_under(_first(root, "skills")) if file.name.casefold() == "skill.md"]


def files_under(path: Path | None) -> list[Path]:
    """The file itself, or the visible files below the folder, in an order that is the same on every machine."""
    if path is None or not path.is_dir():
        return [path] if path else []
    return sorted(_walk(path, ()), key=Path.as_posix)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Unlike `rglob`, this passes over no linked or unreadable folder, whose scenarios would silently not run."""
    if folder.resolve() in above:
        return
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        raise InvalidFiles([FileError(folder, None, f"cannot be read: {error.strerror}")]) from None
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry, (*above, folder.resolve()))
        elif entry.is_file() or (entry.is_symlink() and entry.suffix in YAML_SUFFIXES):
            yield entry


def _first(root: Path, *names: str) -> Path | None:
    return next((root / name for name in names if (root / name).exists()), None)
