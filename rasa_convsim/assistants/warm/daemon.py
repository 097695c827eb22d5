"""The process that keeps one host alive between commands, and passes on the requests of one command at a time.

A command that found all well ends with `stay`, and leaves a `state` that the next gets in answer to `hello`. If a
command hangs up without `stay`, for whatever reason, the daemon ends.
"""

import asyncio
import json
import socket
import sys
import threading
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial
from pathlib import Path

from rasa_convsim.assistants.driven import Submit
from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.driver.wire import decode, encode
from rasa_convsim.assistants.hosting import hosted

_PATIENCE_SECONDS = 10
_LONGEST_IDLE_SECONDS = 7 * 24 * 3600


def main() -> None:
    """Take the settings from stdin, and serve on the socket that they name."""
    asyncio.run(_run(json.load(sys.stdin)))


async def _run(settings: Json) -> None:
    daemon = _Daemon(socket.socket(fileno=settings["descriptor"]))
    on_output = daemon.relay if settings["show_logs"] else None
    async with hosted(settings["python"], Path(settings["root"]), settings["variables"], on_output) as submit:
        await asyncio.to_thread(daemon.serve, submit)


class _Daemon:
    def __init__(self, listener: socket.socket) -> None:
        self._listener = listener
        self._connection = listener.accept()[0]
        self._state: Json = {}
        self._lock = threading.Lock()

    def serve(self, submit: Submit) -> None:
        """Serve until no command comes in time, or one does not ask the host to stay."""
        with self._listener, suppress(OSError):
            while self._serve_command(submit):
                self._connection.close()
                self._connection = self._listener.accept()[0]
        wait([submit({"op": "shutdown"})], _PATIENCE_SECONDS)
        # It closes only with this process, which tells the command that the host is gone.
        self._connection.detach()

    def relay(self, line: str) -> None:
        """Show a line of the host's output to the command that is being served."""
        self._write(f" {line}\n".encode(errors="replace"))

    def _serve_command(self, submit: Submit) -> bool:
        with self._connection.makefile("rb") as lines:
            for number, request in filter(None, map(decode, lines)):
                if request["op"] == "stay":
                    self._state = request["state"]
                    self._listener.settimeout(min(request["idle"], _LONGEST_IDLE_SECONDS))
                    return True
                if request["op"] == "hello":
                    self._write(encode(number, self._state))
                else:
                    submit(request).add_done_callback(partial(self._answer, number))
        return False

    def _answer(self, number: int, reply: Future[Json]) -> None:
        self._write(encode(number, reply.result()))

    def _write(self, line: bytes) -> None:
        with self._lock, suppress(OSError):
            self._connection.sendall(line)
