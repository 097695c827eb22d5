"""The process that keeps one host alive between commands, and lends it to one at a time.

A command begins with `hello`. It gets the answer to `load` if its marks are the keeper's and nothing that the host has
read has changed. Otherwise it gets the names of what differs, and the keeper ends: code is never reloaded.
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
from rasa_convsim.assistants.warm.fingerprint import differences

_PATIENCE_SECONDS = 10
_LONGEST_IDLE_SECONDS = 7 * 24 * 3600


def main() -> None:
    """Take the orders from stdin, and serve on the socket that they name."""
    asyncio.run(_keep(json.load(sys.stdin)))


async def _keep(orders: Json) -> None:
    keeper = _Keeper(orders)
    async with hosted(orders["python"], Path(orders["load"]["root"]), orders["variables"], keeper.relay) as submit:
        await asyncio.to_thread(keeper.serve, submit)


class _Visit:
    """One command's use of the host."""

    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        self.conversations: set[str] = set()
        self.pending: set[int] = set()
        self.troubled = False
        self._lock = threading.Lock()

    def write(self, line: bytes) -> None:
        with self._lock, suppress(OSError):
            self.connection.sendall(line)

    def pass_on(self, number: int, reply: Future[Json], extra: Json) -> None:
        self.pending.add(number)
        reply.add_done_callback(partial(self._answer, number, extra))

    def _answer(self, number: int, extra: Json, done: Future[Json]) -> None:
        reply = done.result()
        # After a turn that was cut short, the host may have a stuck thread that a new one would not.
        if "error" in reply or reply.get("outage") or any(each["kind"] == "hung" for each in reply.get("crashes", ())):
            self.troubled = True
        self.pending.discard(number)
        self.write(encode(number, {**reply, **extra}))


class _Keeper:
    def __init__(self, orders: Json) -> None:
        self._orders = orders
        self._listener = socket.socket(fileno=orders["descriptor"])
        self._listener.settimeout(_PATIENCE_SECONDS)
        self._address = Path(orders["address"])
        self._inode = self._address.stat().st_ino
        self._visit: _Visit | None = None
        self._is_used = False

    def relay(self, line: str) -> None:
        """Show the host's output to the command that is being served."""
        if self._visit and self._orders["load"]["show_logs"]:
            self._visit.write(f" {line}\n".encode(errors="replace"))

    def serve(self, submit: Submit) -> None:
        """Until nobody comes, or the host is of no more use. The last connection closes only with this process."""
        submit({"op": "watch_files"})
        loaded = submit(self._orders["load"])
        try:
            with suppress(OSError):
                while True:
                    self._visit = _Visit(self._listener.accept()[0])
                    if not self._attend(self._visit, submit, loaded):
                        break
                    self._visit.connection.close()
        finally:
            self._withdraw()
        wait([submit({"op": "shutdown"})], _PATIENCE_SECONDS)
        if self._visit and self._visit.connection.fileno() >= 0:
            self._visit.connection.detach()

    def _attend(self, visit: _Visit, submit: Submit, loaded: Future[Json]) -> bool:
        """Whether the host is fit for another command."""
        with suppress(OSError), visit.connection.makefile("rb") as lines:
            for number, request in filter(None, map(decode, lines)):
                if request["op"] != "hello":
                    if request["op"] == "open":
                        visit.conversations.add(request["conversation"])
                    elif request["op"] == "close":
                        visit.conversations.discard(request["conversation"])
                    visit.pass_on(number, submit(request), {})
                elif changed := self._changes(request, submit):
                    self._withdraw()
                    visit.write(encode(number, {"changed": changed}))
                    return False
                else:
                    self._is_used = True
                    self._listener.settimeout(min(request["idle"], _LONGEST_IDLE_SECONDS))
                    visit.pass_on(number, loaded, {"trained_at": self._orders["trained_at"]})
        is_fit = not (visit.pending or visit.troubled)
        for conversation in visit.conversations:
            submit({"op": "close", "conversation": conversation})
        return is_fit

    def _changes(self, hello: Json, submit: Submit) -> list[str]:
        if (changed := differences(self._orders["marks"], hello["marks"])) or not self._is_used:
            return changed
        answer = submit({"op": "changed_files"})
        if wait([answer], _PATIENCE_SECONDS).done and "files" in answer.result():
            return list(answer.result()["files"])
        return ["the process that held it"]

    def _withdraw(self) -> None:
        # Only once: the next keeper's socket gets the same name, and may get the same inode.
        if self._listener.fileno() >= 0:
            with suppress(OSError):
                if self._address.stat().st_ino == self._inode:
                    self._address.unlink()
            self._listener.close()
