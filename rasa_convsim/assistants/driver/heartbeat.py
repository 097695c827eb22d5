"""Shows `supervisor.py`, a process of its own, that Python still runs here.

No thread of ours runs while C code holds the GIL, as a backtracking regular expression does. Only `faulthandler`'s
timer needs no GIL. So that timer is put off again and again, and when it does fire it sends the supervisor all stacks.
"""

from __future__ import annotations

import faulthandler
import os
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any, Callable
from urllib.parse import quote

from . import supervisor
from .turns import Call

_BEAT_SECONDS = 1
# Imports and the garbage collector hold the GIL too, whatever the turn's timeout is.
_SHORTEST_LIMIT_SECONDS = 10


class Heartbeat:
    """Has this process killed if Python stands still for longer than a turn may take."""

    def __init__(self, root: Path, turn_timeout: float, in_host: bool) -> None:
        self.turn_timeout = turn_timeout
        self._limit = min(max(turn_timeout + _BEAT_SECONDS, _SHORTEST_LIMIT_SECONDS), 24 * 3600)
        settings = [str(os.getpid()), f"{self._limit:g}", str(root), "host" if in_host else "command"]
        self._supervisor = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, *settings],
            cwd=root.anchor,
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            bufsize=0,
        )
        assert self._supervisor.stdin
        self._pipe = self._supervisor.stdin
        self._stopped = threading.Event()
        self._beat()
        self._thread = threading.Thread(target=self._run, name="convsim-heartbeat", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """End the supervision."""
        self._stopped.set()
        self._thread.join()
        faulthandler.cancel_dump_traceback_later()
        with self._supervisor:
            self._supervisor.kill()

    def _run(self) -> None:
        while not self._stopped.wait(_BEAT_SECONDS):
            self._beat()

    def _beat(self) -> None:
        # It takes two dumps in a row, since one also comes when a suspended process is continued.
        faulthandler.dump_traceback_later(self._limit / 2, repeat=True, file=self._pipe)
        with suppress(OSError):
            self._pipe.write(supervisor.BEAT.encode())


def named_after(call: Call, function: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of the function whose name, in a dump of stacks, says which call it works for and on which thread."""
    parts = (str(threading.get_native_id()), call.turn.conversation.id, call.action)
    name = " ".join([supervisor.CALL, *(quote(part, errors="replace") for part in parts)])
    return FunctionType(function.__code__.replace(co_name=name), function.__globals__)
