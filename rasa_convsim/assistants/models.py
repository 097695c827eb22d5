"""Finds a project's model, and tells whether it still matches the project's files."""

import hashlib
import json
import re
import tarfile
import zlib
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from rasa_convsim.errors import AssistantUnavailable, shown
from rasa_convsim.project import Layout

_OUR_NAME = re.compile(r"convsim-[0-9a-f]{16}\.tar\.gz")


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
        except (OSError, EOFError, tarfile.TarError, zlib.error, ValueError, KeyError, TypeError) as error:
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
        if is_outdated(self.path, layout):
            why = "the project's domain, config or data have changed since it was trained"
        elif domain_changes:
            why = f"its domain differs from the project's ({listed(domain_changes)})"
        else:
            return None if self.is_ours else self._doubt(layout)
        return f"The model {self.path.name} is out of date: {why}. Leave out --model to test the present files."

    def _doubt(self, layout: Layout) -> str | None:
        """File times prove nothing, since a checkout changes them."""
        newer = [file for file in layout.training_files() if file.stat().st_mtime > self.trained_at.timestamp()]
        if not newer:
            return None
        why = f"{listed([_within(layout, file) for file in newer])} changed after it was trained"
        return f"The model {self.path.name} may be out of date: {why}. Run with --train to test the present files."


def is_outdated(archive: Path, layout: Layout) -> bool:
    """Whether the archive's name shows that it was trained on other files than the project has now."""
    return bool(_OUR_NAME.fullmatch(archive.name) and layout.training_files()) and archive.name != model_name(layout)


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


def _metadata(path: Path) -> bytes:
    with tarfile.open(path, "r:gz") as archive:
        members = (member for member in archive.getmembers() if Path(member.name) == Path("metadata.json"))
        file = next((archive.extractfile(member) for member in members), None)
        if file is None:
            raise ValueError("it has no metadata.json")
        return file.read()


def _within(layout: Layout, file: Path) -> str:
    return (file.relative_to(layout.root) if file.is_relative_to(layout.root) else file).as_posix()


def listed(names: list[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")
