"""A process that holds one driver for as long as its parent keeps the line open."""

from __future__ import annotations

import atexit
import faulthandler
import os
import signal
import sys
import threading
import traceback
from concurrent.futures import Future
from functools import partial

from .driver import Driver
from .file_watch import Readings, distrust_bytecode
from .messages import Json
from .turns import promise
from .wire import serve

_GRACE_SECONDS = 2


def main() -> None:
    """Serve on stdin and stdout, which are first put out of the reach of `print`, `input` and subprocesses."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    distrust_bytecode()
    try:
        serve(partial(_submit, Driver(), Readings()), requests, replies)
    except BaseException:
        traceback.print_exc()
    finally:
        threading.Timer(_GRACE_SECONDS, _end).start()
        atexit._run_exitfuncs()
        _end()


def _submit(driver: Driver, readings: Readings, request: Json) -> Future[Json]:
    """Two requests are about the process, and the rest are the driver's."""
    if request["op"] not in ("watch_files", "changed_files"):
        return driver.submit(request)
    if request["op"] == "watch_files":
        readings.begin()
    reply = promise()
    reply.set_result({"files": readings.changed()})
    return reply


def _end() -> None:
    # A parent that was killed cannot clear away what the actions started, and their threads may never end.
    if sys.platform != "win32" and os.getpgrp() == os.getpid():
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(0)
