"""Finds the Python that has the project's Rasa."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path

from rasa_convsim.errors import AssistantUnavailable, UsageError, shown

# A folder that happens to be called `rasa` is not Rasa: it has no origin.
_PROBE = """
import sys
sys.path[:] = filter(None, sys.path)
if sys.version_info < (3, 8):
    sys.exit("is older than Python 3.8")
from importlib.util import find_spec
if not all(getattr(find_spec(name), "origin", None) for name in ("rasa", "rasa_sdk")):
    sys.exit("has no Rasa")
print("has Rasa")
"""
_PROBE_SECONDS = 60
# Where a path is long or has spaces, installers write `#!/bin/sh` and name the interpreter on the second line.
_LAUNCHER = re.compile(r"""(?:^#!|^'''exec' ['"]?)(/[^\n'"]*/python[\d.]*)(?=['"\s])""", re.MULTILINE)


def find_python(named: Path | None, folders: Sequence[Path]) -> str | None:
    """The interpreter for a host, or None if this process is the one that has Rasa."""
    if named is not None:
        [python] = possible_pythons(named, folders)
        if lack := _lack(python):
            raise UsageError(
                f"{shown(python)} {lack}. Give --rasa-python the Python, or the environment, that runs `rasa train`."
            )
        return str(python)
    if all(getattr(find_spec(name), "origin", None) for name in ("rasa", "rasa_sdk")):
        return None
    tried = [f"{sys.executable} (this process) has no Rasa"]
    for python, place in _candidates(folders):
        if (lack := _lack(python)) is None:
            return str(python)
        tried.append(f"{shown(python)} ({place}) {lack}")
    raise AssistantUnavailable(
        "No Python with Rasa was found in the active environment, the project's .venv or venv, or behind a `rasa` on "
        "PATH:\n" + "".join(f"  {line}\n" for line in tried) + "Activate the assistant's environment, or name its "
        "Python with --rasa-python, or test a running server with --url. To make such an environment, use "
        "`pip install rasa==3.6.21` on Python 3.10; Rasa 3.6 runs on nothing newer."
    )


def possible_pythons(named: Path | None, folders: Sequence[Path]) -> list[Path]:
    """Those among which `find_python` would choose. None is run."""
    if named is not None:
        return [_python_of(named) if named.is_dir() else named]
    return [Path(sys.executable), *(python for python, _ in _candidates(folders))]


def _candidates(folders: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    for variable in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        if active := os.environ.get(variable):
            yield _python_of(Path(active)), "the active environment"
    for folder in dict.fromkeys(folders):
        for name in (".venv", "venv"):
            if (folder / name).is_dir():
                yield _python_of(folder / name), "the project's environment"
    if command := shutil.which("rasa"):
        yield _behind(Path(command).absolute()), "behind the `rasa` on PATH"


def _python_of(environment: Path) -> Path:
    # Never resolved: it is by the link's own place that Python knows its environment.
    places = [environment.absolute() / name for name in ("bin/python", "Scripts/python.exe", "python.exe")]
    return next((place for place in places if place.exists()), places[0])


def _behind(command: Path) -> Path:
    try:
        with command.open("rb") as script:
            named = _LAUNCHER.search(os.fsdecode(script.read(2048)))
    except (OSError, ValueError):
        named = None
    # Shims, such as pyenv's, and Windows' launchers have their Python beside them.
    return Path(named[1]) if named else command.resolve().with_name("python.exe" if os.name == "nt" else "python")


def _lack(python: Path) -> str | None:
    """Why this interpreter will not do, if it will not."""
    try:
        done = subprocess.run(
            [python, "-c", _PROBE], stdin=subprocess.DEVNULL, capture_output=True, timeout=_PROBE_SECONDS, check=False
        )
    except FileNotFoundError:
        return "does not exist"
    except OSError as error:
        return f"cannot be run ({error.strerror})"
    except subprocess.TimeoutExpired:
        return "does not answer"
    if done.returncode == 0 and b"has Rasa" in done.stdout:
        return None
    said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return said if said.startswith(("has no", "is older")) else "is not a working Python"
