"""The process-wide state that an assistant expects while it runs."""

from __future__ import annotations

import os
import sys
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Iterator

from .logs import routed_logs


def rasa_environment(show_logs: bool) -> dict[str, str]:
    """The variables that keep Rasa from reporting home, from writing there, and from chattering."""
    variables = {"RASA_TELEMETRY_ENABLED": "false"}
    if not show_logs:
        variables["TF_CPP_MIN_LOG_LEVEL"] = "3"
    if "KERAS_HOME" not in os.environ and not os.path.exists(os.path.expanduser("~/.keras")):
        # Keras writes its default settings at import, and lets it go if it cannot.
        variables["KERAS_HOME"] = os.devnull
    return variables


@contextmanager
def inside_project(root: Path, show_logs: bool) -> Iterator[None]:
    """Run as `rasa run` would from the project's folder, then put everything back."""
    with _variables(rasa_environment(show_logs)), _folder(str(root)), routed_logs(show_logs):
        yield


@contextmanager
def _variables(values: dict[str, str]) -> Iterator[None]:
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values:
            os.environ.pop(name, None)
        os.environ.update(before)


@contextmanager
def _folder(root: str) -> Iterator[None]:
    before = os.getcwd()
    os.chdir(root)
    sys.path.insert(0, root)
    try:
        yield
    finally:
        with suppress(ValueError):
            sys.path.remove(root)
        with suppress(OSError):
            os.chdir(before)
