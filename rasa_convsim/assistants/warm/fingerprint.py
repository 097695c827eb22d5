"""All that goes into a loaded assistant, as digests by name. One that is warm serves only while none differs."""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

from rasa_convsim.assistants.interpreters import possible_pythons
from rasa_convsim.assistants.protocol import Target

Fingerprint = Mapping[str, str | None]

_SHELLS_OWN = {"_", "SHLVL", "PWD", "OLDPWD", "COLUMNS", "LINES"}
# Our own first call to a model leaves these behind.
LITELLMS_OWN = {
    "LITELLM_LOCAL_MODEL_COST_MAP",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS",
    "LITELLM_MODE",
    "TIKTOKEN_CACHE_DIR",
}
_TOOLS_OWN = {".git", ".hg", ".idea", ".rasa", ".hypothesis", ".tox", "__pycache__", "node_modules"}
_TOOLS_OWN |= {".mypy_cache", ".pytest_cache", ".ruff_cache", ".DS_Store"}
_SCRAPS = (".log", ".swp", "~")
_ENVIRONMENT_SIGNS = {"pyvenv.cfg", "conda-meta"}


def fingerprint_of(root: Path, target: Target, archive: Path) -> Fingerprint:
    """The fingerprint, taken without running an interpreter or opening any file."""
    variables = {**os.environ, **target.variables}
    own_code = sorted(Path(__file__).parents[1].rglob("*.py"))
    pythons = possible_pythons(target.python, [root, *filter(None, [target.home])])
    return {
        "the model": _digest(archive, _stamp(archive)),
        "rasa-convsim": _digest(version("rasa-convsim"), [_stamp(file) for file in own_code]),
        "the Python environment": _digest(sys.executable, [_installation(python) for python in pythons]),
        "--actions": _digest(target.actions_url, target.stubs_only),
        "the setting `shortcuts`": _digest(target.shortcuts),
        "--verbose": _digest(target.show_logs),
        **{f"${name}": _digest(value) for name, value in variables.items() if name not in _SHELLS_OWN | LITELLMS_OWN},
        **{os.path.relpath(file, root): _stamp(file) for file in _project_files(root)},
    }


def differences(before: Fingerprint, now: Fingerprint) -> list[str]:
    """The names of what was changed, added or removed."""
    return sorted({name for name, _ in before.items() ^ now.items()})


def _project_files(root: Path) -> Iterator[str]:
    seen = {str(root)}
    for folder, folders, files in os.walk(root, followlinks=True):
        if folder != str(root):
            real = os.path.realpath(folder)
            if real in seen or _is_apart({*folders, *files}):
                folders.clear()
                continue
            seen.add(real)
        # Scenarios and settings are read anew by each command, and of the models only one is loaded.
        skipped = _TOOLS_OWN | ({"eval"} if folder == str(root) else set())
        scraps = (*_SCRAPS, ".tar.gz") if folder == str(root / "models") else _SCRAPS
        folders[:] = sorted(set(folders) - skipped)
        yield from (os.path.join(folder, name) for name in files if name not in skipped and not name.endswith(scraps))


def _is_apart(entries: set[str]) -> bool:
    """Whether a folder with these entries is a Python environment, or our results."""
    return bool(entries & _ENVIRONMENT_SIGNS) or {"manifest.json", "summary.json"} <= entries


def _installation(python: Path) -> object:
    packages = sorted(each.name for each in python.parent.parent.glob("lib/*/site-packages/*-info"))
    return python, os.path.realpath(python), _stamp(python), packages


def _stamp(path: str | Path) -> str | None:
    """What differs after any write. No tool can put the time of change back, as `cp -p` does that of modification."""
    with suppress(OSError):
        status = os.stat(path)
        return f"{status.st_ino} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
    return None


def _digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()
