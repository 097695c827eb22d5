"""A command's side of a warm host. A project has numbered sockets, each with a lock and at most one daemon."""

import asyncio
import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from rasa_convsim.assistants.channel import Channel
from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.driver.sources import is_in
from rasa_convsim.assistants.hosting import echo
from rasa_convsim.assistants.warm.fingerprint import Fingerprint, differences
from rasa_convsim.assistants.warm.folder import private_folder
from rasa_convsim.errors import AssistantUnavailable

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from rasa_convsim.assistants.warm.daemon import main; main()"
_PATIENCE_SECONDS = 30


class WarmHost:
    """The sole use of one daemon's host, so that a hang or a crash in one command cannot reach another."""

    def __init__(self, address: Path) -> None:
        self.state: Json = {}
        """What one command tells the next: `fingerprint`, `loaded` and `trained_at`. Empty until a host has loaded."""
        self._address = address
        self._reader: threading.Thread | None = None
        self._doubtful: set[Future[Json]] = set()

    def submit(self, request: Json) -> Future[Json]:
        """Send a request to the host."""
        reply = self._channel.submit(request)
        self._doubtful.add(reply)
        reply.add_done_callback(self._clear_if_sound)
        return reply

    async def resume(self, root: Path, fingerprint: Fingerprint) -> list[str]:
        """Take over the host that is there, if only the actions have changed. Otherwise the names of what has."""
        with suppress(OSError, KeyError, asyncio.TimeoutError):
            self._connect()
            state = await asyncio.wait_for(asyncio.wrap_future(self.submit({"op": "hello"})), _PATIENCE_SECONDS)
            editable, changed = state["loaded"]["editable"], differences(state["fingerprint"], fingerprint)
            if changed := [name for name in changed if not is_in(root / name, editable)]:
                return changed
            reimported = self.submit({"op": "reimport", "editable": editable})
            reply = await asyncio.wait_for(asyncio.wrap_future(reimported), _PATIENCE_SECONDS)
            if reply["changed"]:
                return list(reply["changed"])
            self.state = {**state, "fingerprint": fingerprint, "loaded": state["loaded"] | reply["loaded"]}
        return []

    async def start(self, settings: Json, load: Json, state: Json) -> None:
        """Replace the daemon with a new one, and wait for its host to load."""
        await self.leave(None)
        try:
            self._address.unlink(missing_ok=True)
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(str(self._address))
                listener.listen()
                self._connect()
                _spawn({**settings, "descriptor": listener.fileno()})
        except OSError as error:
            raise AssistantUnavailable(f"The assistant cannot be kept warm at {self._address}: {error}") from None
        self.state = {**state, "loaded": await asyncio.wrap_future(self.submit(load))}

    async def leave(self, idle_seconds: float | None) -> None:
        """Hang up, and wait until the daemon is ready for the next command or gone."""
        if self._reader is None:
            return
        if idle_seconds and self.state and not self._doubtful:
            self._channel.submit({"op": "stay", "state": self.state, "idle": idle_seconds})
        else:
            self._shut(socket.SHUT_WR)
        self._channel.hang_up()
        try:
            await asyncio.to_thread(self._reader.join, _PATIENCE_SECONDS)
        finally:
            self._shut(socket.SHUT_RDWR)
            self._socket.close()
            self._reader, self._doubtful = None, set()

    def _clear_if_sound(self, done: Future[Json]) -> None:
        # After a turn that was cut short, the host may have a stuck thread that a new one would not.
        reply = done.result()
        if not ("error" in reply or reply.get("outage") or any(c["kind"] == "hung" for c in reply.get("crashes", ()))):
            self._doubtful.discard(done)

    def _connect(self) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        try:
            self._socket.connect(str(self._address))
        except OSError:
            self._socket.close()
            raise
        self._channel = Channel(self._socket.makefile("wb"))
        self._reader = threading.Thread(target=_listen, args=(self._channel, self._socket), daemon=True)
        self._reader.start()

    def _shut(self, how: int) -> None:
        with suppress(OSError):
            self._socket.shutdown(how)


@asynccontextmanager
async def free_host(folder: Path, root: Path, idle_seconds: float | None) -> AsyncIterator[WarmHost]:
    """The project's first socket that no command holds. The system frees the lock of a command that is killed."""
    addresses = (folder / f"{_project_name(root)}-{number}.sock" for number in count())
    address, lock = next((each, lock) for each in addresses if (lock := _try_lock(each)))
    with lock:
        host = WarmHost(address)
        try:
            yield host
        finally:
            await host.leave(idle_seconds)


def let_go(project_root: Path) -> int:
    """Stop the project's warm assistants, and return their number. One that is in use ends when its command does."""
    stopped = 0
    for address in private_folder().glob(f"{_project_name(project_root.resolve())}-*.sock"):
        with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(address))
            connection.shutdown(socket.SHUT_WR)
            connection.settimeout(_PATIENCE_SECONDS)
            stopped += 1
            if lock := _try_lock(address):
                with lock:
                    connection.makefile("rb").read()
    return stopped


def _listen(channel: Channel, connection: socket.socket) -> None:
    with suppress(OSError):
        channel.listen(connection.makefile("rb"), _show)
    channel.fail("the process that kept the assistant warm has ended")


def _show(line: bytes) -> None:
    if text := line.decode(errors="replace").rstrip():
        echo(text.removeprefix(" "))


def _spawn(settings: Json) -> None:
    # It must hold none of our streams, or whoever reads them would wait for it. Settings hold secrets, so not in argv.
    daemon = subprocess.Popen(
        [sys.executable, "-c", _BOOT, *map(os.path.abspath, sys.path)],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[settings["descriptor"]],
        start_new_session=True,
    )
    threading.Thread(target=daemon.communicate, args=(json.dumps(settings, default=str).encode(),), daemon=True).start()


def _try_lock(address: Path) -> Any:
    """The socket's lock, to be left with `with`; None if a command holds it."""
    from filelock import FileLock, Timeout

    with suppress(Timeout):
        return FileLock(address.with_suffix(".lock"), thread_local=False).acquire(timeout=0)
    return None


def _project_name(root: Path) -> str:
    return hashlib.sha256(bytes(root)).hexdigest()[:12]
