"""Which Python files are the project's own, and whether they have changed since they were imported."""

from __future__ import annotations

import hashlib
import time
from pathlib import Path
from typing import Iterable

from .imports import is_installed, module_files

_DRIVER = Path(__file__).parent


class Sources:
    """The code under the project's root, and its actions wherever they are installed."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self._actions: list[Path] = []
        self._digests: dict[Path, str | None] = {}
        self._owned: dict[str, bool] = {}
        self._since = time.time()

    def add_actions(self, places: list[Path]) -> None:
        """Take in the actions' module or folders, just before they are imported."""
        self._digests = {path: digest for path, digest in self._digests.items() if not is_in(path, self._actions)}
        self._actions, self._owned = places, {}
        self.remember()

    def owns(self, filename: str) -> bool:
        """Whether the project's authors wrote this file; an environment inside the project is not theirs."""
        if filename not in self._owned:
            self._owned[filename] = self._owns(Path(filename))
        return self._owned[filename]

    def _owns(self, path: Path) -> bool:
        if is_in(path, self._actions):
            return True
        if not _within(path, self.root) or _within(path, _DRIVER):
            return False
        # A project may itself be installed.
        return not is_installed(path.relative_to(self.root) if is_installed(self.root) else path)

    def shown(self, filename: str | Path) -> str:
        """The file's name within the project."""
        path = Path(filename)
        return path.relative_to(self.root).as_posix() if _within(path, self.root) else str(path)

    def remember(self) -> None:
        """Note the contents of every file that has come into use."""
        for path in self._in_use() - self._digests.keys():
            self._digests[path] = _digest(path)

    def changed(self) -> list[str]:
        """The files that no longer hold the code that this process runs."""
        edited = {path for path, digest in self._digests.items() if _digest(path) != digest}
        added = self._action_files() - self._digests.keys()
        # An action may import a module at any time, so for such a one only the date can tell.
        late = {path for path in self._in_use() - self._digests.keys() if self._touched(path)}
        return sorted(map(self.shown, edited | added | late))

    def editable_actions(self) -> list[str]:
        """The actions' module or folders, where they are part of the project."""
        return [str(place) for place in self._actions if self.root in place.parents and not is_installed(place)]

    def actions_hash(self) -> str | None:
        """One digest of the actions' files, the same wherever the project lies."""
        files = sorted((self.shown(file), self._digests.get(file)) for file in self._action_files())
        return hashlib.sha256(repr(files).encode()).hexdigest() if files else None

    def _touched(self, path: Path) -> bool:
        return not path.exists() or path.stat().st_mtime > self._since

    def _in_use(self) -> set[Path]:
        return {Path(file) for file in module_files() if self.owns(file)} | self._action_files()

    def _action_files(self) -> set[Path]:
        found = (file for place in self._actions for file in (place, *place.glob("**/*.py")))
        return {file for file in found if file.is_file()}


def is_in(path: Path, places: Iterable[str | Path]) -> bool:
    """Whether the path is one of these, or lies below one."""
    return any(_within(path, Path(place)) for place in places)


def _within(path: Path, place: Path) -> bool:
    return path.parts[: len(place.parts)] == place.parts


def _digest(path: Path) -> str | None:
    try:
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return None
