"""Which files a host has read, wherever they lie, and whether they still hold what it read."""

from __future__ import annotations

import hashlib
import os
import stat
import sys
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from importlib.util import source_from_cache
from typing import Any

_INSTALLED = ("site-packages", "dist-packages", os.path.dirname(os.__file__) + os.sep)
_LIVE = ("/proc/", "/sys/", "/dev/")
_READING = ("open", "sqlite3.connect", "os.listdir", "os.scandir")
_MAKING = ("tempfile.mkdtemp", "tempfile.mkstemp")
_SCRAPS = ("__pycache__", ".log", "~")
_LARGEST_HASHED = 32 * 2**20


def signature(path: str) -> str | None:
    """What differs once the file does, or the names in the folder do; None for anything else."""
    try:
        status = os.stat(path)
        if stat.S_ISDIR(status.st_mode) and not _is_installed(path):
            return ascii(sorted(name for name in os.listdir(path) if name[0] != "." and not name.endswith(_SCRAPS)))
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size > _LARGEST_HASHED or _is_installed(path):
            # No tool can put the time of change back, as `cp -p` does that of modification.
            return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
        with open(path, "rb") as file:
            return hashlib.sha256(file.read()).hexdigest()
    except (OSError, ValueError):
        return None


def distrust_bytecode() -> None:
    """Compile all but installed code afresh: a .pyc takes an edit of the same second and size for none."""
    cached = SourceFileLoader.get_code

    def get_code(loader: SourceFileLoader, name: str) -> Any:
        if _is_installed(loader.path):
            return cached(loader, name)
        return loader.source_to_code(loader.get_data(loader.path), loader.path)

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign, assignment]


class Readings:
    """Each file as it was when this process first opened it, and each folder when it was first listed."""

    def __init__(self) -> None:
        self._signatures: dict[str, str | None] = {}
        self._temporary: set[str] = set()

    def begin(self) -> None:
        """Watch from now until the process ends."""
        sys.addaudithook(self._hear)

    def changed(self) -> list[str]:
        """The files that would now read differently."""
        return sorted(path for path, before in self._signatures.copy().items() if signature(path) != before)

    def _hear(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in _READING and event not in _MAKING:
            return
        # What a hook raises would come out of the project's own call.
        with suppress(TypeError, ValueError, OSError):
            path = os.path.abspath(os.fsdecode(arguments[0]))
            if event in _MAKING:
                self._temporary.add(path)
            elif event != "open" or not arguments[2] & os.O_WRONLY:
                self._note(source_from_cache(path) if path.endswith(".pyc") and "__pycache__" in path else path)

    def _note(self, path: str) -> None:
        if path not in self._signatures and not path.startswith(_LIVE) and not self._is_temporary(path):
            self._signatures[path] = None  # First, because taking the signature opens the file too.
            self._signatures[path] = signature(path)

    def _is_temporary(self, path: str) -> bool:
        folder = os.path.dirname(path)
        return path in self._temporary or (folder != path and self._is_temporary(folder))


def _is_installed(path: str) -> bool:
    return any(part in path for part in _INSTALLED)
