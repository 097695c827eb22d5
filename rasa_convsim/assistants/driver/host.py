"""A process that holds one driver for as long as its parent keeps the line open."""

from __future__ import annotations

import atexit
import faulthandler
import os
import signal
import sys
import threading
import time
import traceback
from concurrent.futures import Future
from pathlib import Path

from .driver import Driver
from .imports import editable_modules, forget, is_installed, module_files
from .messages import Json
from .sources import is_in
from .turns import answered
from .wire import serve

_GRACE_SECONDS = 2


def main() -> None:
    """Serve on stdin and stdout, which are first put out of the reach of `print`, `input` and subprocesses."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    host = _Host()
    try:
        serve(host.submit, requests, replies)
    except BaseException:
        traceback.print_exc()
    finally:
        threading.Timer(_GRACE_SECONDS, _end).start()
        atexit._run_exitfuncs()
        host.forget_project()
        _end()


class _Host:
    """A driver, and the modules that it has imported."""

    def __init__(self) -> None:
        self._driver = Driver()
        self._started = time.time()
        self._kept = {*sys.modules, "rasa", "rasa_sdk"}
        self._files: set[Path] = set()

    def submit(self, request: Json) -> Future[Json]:
        """Pass a request on. `reimport` is answered with the `changed` modules instead, if there are any."""
        if request["op"] == "reimport":
            changed = [file for file in self._changed_files() if not _is_action(file, request["editable"])]
            if changed:
                return answered({"changed": changed})
            self.forget_project()
        return self._driver.submit(request)

    def forget_project(self) -> None:
        """Have the project's code imported from its source next time, by this host or the next."""
        forget(editable_modules(self._kept))

    def _changed_files(self) -> list[str]:
        # Some installed modules name a file that never existed.
        files = map(Path, module_files())
        self._files |= {file for file in files if file.exists() or (file.is_absolute() and not is_installed(file))}
        return sorted(str(file) for file in self._files if not file.exists() or file.stat().st_ctime > self._started)


def _is_action(file: str, places: list[str]) -> bool:
    # A compiled module cannot be imported twice.
    return file.endswith(".py") and is_in(Path(file), places)


def _end() -> None:
    # A parent that was killed cannot clear away what the actions started, and their threads may never end.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)
