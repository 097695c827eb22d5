"""Finds a project's model, and tells whether it still matches the project's files."""

import hashlib
import json
import re
import tarfile
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path, PurePosixPath

from rasa_convsim.errors import AssistantUnavailable, shown
from rasa_convsim.project import Layout
from rasa_convsim.project.layout import MANTLE_PARTS
from rasa_convsim.project.sections import as_list, as_map

_OUR_NAME = re.compile(r"convsim-[0-9a-f]{16}\.tar\.gz")
_OPEN_SOURCE = re.compile(r"3\.[0-6]\.")
_COMPONENT = re.compile(r"(?:run|provide)_(.*\d)")
SNAPSHOT = "mantle_snapshot"
SEARCH_STORES = ("store.json", "index.pkl")
_DAMAGE = (OSError, EOFError, tarfile.TarError, zlib.error, ValueError, KeyError, TypeError)


@dataclass(frozen=True)
class Model:
    """An archive that has been read to its end."""

    path: Path
    trained_at: datetime

    @classmethod
    def read(cls, path: Path) -> "Model":
        """Open the archive, which finds damage long before Rasa has been imported."""
        try:
            trained_at = datetime.fromisoformat(json.loads(_metadata(path))["trained_at"])
        except _DAMAGE as error:
            raise AssistantUnavailable(
                f"{shown(path)} is damaged or is not a Rasa 3 model ({error}). Delete it, or run again with --train."
            ) from None
        # Rasa writes UTC without saying so.
        return cls(path, trained_at if trained_at.tzinfo else trained_at.replace(tzinfo=timezone.utc))

    @property
    def is_ours(self) -> bool:
        """Whether its name says exactly which files it was trained on."""
        return _OUR_NAME.fullmatch(self.path.name) is not None

    def staleness(self, layout: Layout, domain_changes: list[str]) -> str | None:
        """A warning, if the model may not be what the project's files would give."""
        if changed := changed_since(self.path, layout):
            why = f"the project's {changed} have changed since it was trained"
        elif domain_changes:
            why = f"its domain differs from the project's ({listed(domain_changes)})"
        else:
            return None if self.is_ours or layout.is_mantle else self._doubt(layout)
        return f"The model {self.path.name} is out of date: {why}. Leave out --model to test the present files."

    def _doubt(self, layout: Layout) -> str | None:
        """File times prove nothing, since a checkout changes them."""
        newer = [file for file in layout.training_files() if file.stat().st_mtime > self.trained_at.timestamp()]
        if not newer:
            return None
        why = f"{listed([_within(layout, file) for file in newer])} changed after it was trained"
        return f"The model {self.path.name} may be out of date: {why}. Run with --train to test the present files."


def changed_since(archive: Path, layout: Layout) -> str | None:
    """What the project has changed, where the archive's name or contents show that it was trained on other files."""
    parts = "domain, config or data"
    if layout.is_mantle:
        parts = "skills, tools, hooks or settings"
    elif layout.prompts() or layout.documents():
        parts = "domain, config, data, prompts or documents"
    if _OUR_NAME.fullmatch(archive.name):
        return parts if layout.training_files() and archive.name != model_name(layout) else None
    # Damage is for `Model.read` to report.
    with suppress(*_DAMAGE):
        if layout.is_mantle:
            return None if _has_snapshot(archive, layout) else parts
        if not _has_prompts(archive, layout):
            return "prompt templates"
        if not _has_documents(archive, layout):
            return "search documents"
        if not _has_components(archive, layout):
            return "pipeline or policies"
    return None


def _has_snapshot(archive: Path, layout: Layout) -> bool:
    """A Mantle model holds the project's files as they were."""

    def is_source(path: PurePosixPath) -> bool:
        inside = path.parts[0] == SNAPSHOT and len(path.parts) > 1 and path.parts[1] in MANTLE_PARTS
        return inside and not any(part.startswith(".") for part in path.parts)

    present = {f"{SNAPSHOT}/{_within(layout, file)}": file.read_bytes() for file in layout.training_files()}
    return _contents(archive, is_source) == present


def _has_components(archive: Path, layout: Layout) -> bool:
    """Rasa Open Source names a node of the model after each component and its place, and keeps its options."""
    metadata, config = json.loads(_metadata(archive)), layout.read_config()
    if not _OPEN_SOURCE.match(metadata["rasa_open_source_version"]) or config.get("recipe") == "graph.v1":
        return True
    nodes = metadata["predict_schema"]["nodes"]
    packed = {found[1]: node["config"] for name, node in nodes.items() if (found := _COMPONENT.fullmatch(name))}
    sections = [as_list(config.get(section)) for section in ("pipeline", "policies")]
    for place, component in (pair for section in sections for pair in enumerate(section)):
        options = dict(as_map(component))
        trained = packed.pop(f"{options.pop('name', '')}{place}", None)
        if trained != options and "${" not in str(options):
            return False
    # Rasa fills an empty section with its defaults.
    return not (packed and all(sections))


def _has_prompts(archive: Path, layout: Layout) -> bool:
    present = [file.read_bytes().split() for file in layout.prompts()]
    packed = _contents(archive, lambda path: path.suffix == ".jinja2") if present else {}
    return not packed or all(prompt in map(bytes.split, packed.values()) for prompt in present)


def _has_documents(archive: Path, layout: Layout) -> bool:
    """The index holds the documents in pieces, so only a new word proves a change."""
    words = {word for file in layout.documents() for word in re.findall(rb"\w+", file.read_bytes())}
    stores = _contents(archive, lambda path: path.name in SEARCH_STORES) if words else {}
    packed = b" ".join(stores.values())
    # "Q" and "A" mark a FAQ's parts, and a word may follow an escaped line break.
    return not packed or all(word in packed for word in words - {b"Q", b"A", *re.findall(rb"\w+", packed)})


def newest_model(folder: Path) -> Path | None:
    """The archive that Rasa would pick."""
    archives = (path for path in folder.glob("*.tar.gz") if path.is_file() and not path.name.startswith("."))
    return max(archives, key=lambda path: path.stat().st_mtime, default=None)


def model_name(layout: Layout) -> str:
    """The name for a model of the project's files as they are now."""
    digest = hashlib.sha256()
    for name, file in sorted((_within(layout, file), file) for file in layout.training_files()):
        digest.update(name.encode(errors="surrogateescape") + b"\0" + hashlib.sha256(file.read_bytes()).digest())
    return f"convsim-{digest.hexdigest()[:16]}.tar.gz"


def _metadata(archive: Path) -> bytes:
    for content in _contents(archive, lambda path: str(path) == "metadata.json").values():
        return content
    raise ValueError("it has no metadata.json")


def _contents(archive: Path, wanted: Callable[[PurePosixPath], bool]) -> dict[str, bytes]:
    with tarfile.open(archive, "r:gz") as opened:
        members = ((PurePosixPath(member.name), member) for member in opened if member.isfile())
        files = ((path, opened.extractfile(member)) for path, member in members if wanted(path))
        return {str(path): file.read() for path, file in files if file}


def _within(layout: Layout, file: Path) -> str:
    return (file.relative_to(layout.root) if file.is_relative_to(layout.root) else file).as_posix()


def listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
