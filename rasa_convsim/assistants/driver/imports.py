"""The modules that a process has imported: which can be edited, and how to have them imported again."""

from __future__ import annotations

import importlib
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any, Container, Iterable

_INSTALLED = {"site-packages", "dist-packages"}
_STANDARD_LIBRARY = Path(os.__file__).parent


def is_installed(path: Path) -> bool:
    """Whether the file or folder belongs to a package or to Python itself."""
    return not _INSTALLED.isdisjoint(path.parts) or _STANDARD_LIBRARY in path.parents


def module_files() -> set[str]:
    """The files of all imported modules."""
    files = (_attributes(module).get("__file__") for module in sys.modules.copy().values())
    return {file for file in files if isinstance(file, str)}


def editable_modules(kept: Container[str] = ()) -> list[str]:
    """The imported modules that are not installed, but for those in `kept` and in its packages."""
    modules = sys.modules.copy()
    return [name for name in modules if name.partition(".")[0] not in kept and _is_editable(modules[name])]


def forget(names: Iterable[str]) -> None:
    """Make the next import of these modules run their source. A .pyc misses an edit of the same second and size."""
    for name in names:
        with suppress(KeyError, TypeError, OSError):
            os.unlink(_attributes(sys.modules.pop(name))["__cached__"])
    importlib.invalidate_caches()


def _is_editable(module: object) -> bool:
    file = _attributes(module).get("__file__")
    if isinstance(file, str):
        return file.endswith(".py") and not is_installed(Path(file))
    # A folder with no __init__.py has no file, but holds on to the modules in it.
    folders = getattr(_attributes(module).get("__spec__"), "submodule_search_locations", None) or ()
    return any(not is_installed(Path(folder)) for folder in folders)


def _attributes(module: object) -> dict[str, Any]:
    """The module's names. Not by `getattr`, which makes lazy modules load."""
    with suppress(AttributeError):
        attributes: dict[str, Any] = object.__getattribute__(module, "__dict__")
        return attributes
    return {}
