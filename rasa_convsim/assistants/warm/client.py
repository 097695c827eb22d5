"""A command's side of a warm assistant. A project has numbered seats, each with a lock and at most one keeper."""

import asyncio
import hashlib
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from itertools import count
from pathlib import Path

from rasa_convsim.assistants.channel import Channel
from rasa_convsim.assistants.driven import Submit
from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.driver.wire import encode
from rasa_convsim.assistants.hosting import echo
from rasa_convsim.assistants.warm.folder import private_folder
from rasa_convsim.errors import AssistantUnavailable

_BOOT = "import sys; sys.path[:] = sys.argv[1:]; from rasa_convsim.assistants.warm.daemon import main; main()"
_PATIENCE_SECONDS = 30


class Seat:
    """The sole use of one keeper, so that a hang or a crash in one command cannot reach another."""

    def __init__(self, address: Path) -> None:
        self._address = address
        self._line: _Line | None = None

    @property
    def submit(self) -> Submit:
        assert self._line is not None
        return self._line.channel.submit

    async def resume(self, hello: Json) -> Json:
        """The answer of the keeper that is there: what it has loaded, or else what has `changed`, if anything."""
        answer: Json = {}
        with suppress(OSError, asyncio.TimeoutError):
            self._line = _Line(_dial(self._address))
            answer = await asyncio.wait_for(asyncio.wrap_future(self.submit(hello)), _PATIENCE_SECONDS)
        return answer if "model_id" in answer else {"changed": answer.get("changed", [])}

    async def start(self, orders: Json, hello: Json) -> Json:
        """Put a new keeper in the seat, and wait for its host to load."""
        if self._line:
            self._line.drop()
        try:
            self._address.unlink(missing_ok=True)
            with socket.socket(socket.AF_UNIX) as listener:
                listener.bind(str(self._address))
                listener.listen()
                self._line = _Line(_dial(self._address))
                _spawn({**orders, "address": str(self._address), "descriptor": listener.fileno()})
        except OSError as error:
            raise AssistantUnavailable(f"The assistant cannot be kept warm at {self._address}: {error}") from None
        return await asyncio.wrap_future(self.submit(hello))

    async def leave(self) -> None:
        """Hang up, and wait until the keeper is ready for the next command or gone."""
        if self._line:
            await self._line.end()


@asynccontextmanager
async def free_seat(folder: Path, root: Path) -> AsyncIterator[Seat]:
    """The project's first seat that nobody holds. The system frees that of a command that is killed."""
    addresses = (folder / f"{_project_name(root)}-{number}.sock" for number in count())
    address, lock = next((each, lock) for each in addresses if (lock := _locked(each)) is not None)
    seat = Seat(address)
    try:
        yield seat
    finally:
        try:
            await seat.leave()
        finally:
            os.close(lock)


def let_go(project_root: Path) -> int:
    """Stop the project's warm assistants, and return their number. One that is in use ends when its command does."""
    addresses = private_folder().glob(f"{_project_name(project_root.resolve())}-*.sock")
    return sum(_dismiss(address) for address in sorted(addresses))


def _dismiss(address: Path) -> bool:
    lock = _locked(address)
    try:
        with _dial(address) as connection:
            # No keeper has these marks, and one that is greeted with others than its own ends.
            connection.sendall(encode(0, {"op": "hello", "marks": {}}))
            connection.settimeout(_PATIENCE_SECONDS)
            while lock is not None and connection.recv(65536):
                pass
        return True
    except OSError:
        return False
    finally:
        if lock is not None:
            os.close(lock)


class _Line:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self.channel = Channel(connection.makefile("wb"))
        self._reader = threading.Thread(target=self._listen, name="convsim-keeper", daemon=True)
        self._reader.start()

    async def end(self) -> None:
        try:
            with suppress(OSError):
                self._connection.shutdown(socket.SHUT_WR)
            await asyncio.to_thread(self._reader.join, _PATIENCE_SECONDS)
        finally:
            self.drop()

    def drop(self) -> None:
        self.channel.hang_up()
        with suppress(OSError):
            self._connection.shutdown(socket.SHUT_RDWR)
        self._reader.join()
        self._connection.close()

    def _listen(self) -> None:
        with suppress(OSError):
            self.channel.listen(self._connection.makefile("rb"), _show)
        self.channel.fail("the process that kept the assistant warm has ended")


def _show(line: bytes) -> None:
    if text := line.decode(errors="replace").rstrip():
        echo(text.removeprefix(" "))


def _dial(address: Path) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    try:
        connection.connect(str(address))
    except OSError:
        connection.close()
        raise
    return connection


def _spawn(orders: Json) -> None:
    # It must hold none of our streams, or whoever reads them would wait for it. Orders hold secrets, so not in argv.
    keeper = subprocess.Popen(
        [sys.executable, "-c", _BOOT, *map(os.path.abspath, sys.path)],
        cwd="/",
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[orders["descriptor"]],
        start_new_session=True,
    )
    threading.Thread(target=keeper.communicate, args=(json.dumps(orders, default=str).encode(),), daemon=True).start()


def _locked(address: Path) -> int | None:
    import fcntl

    descriptor = os.open(address.with_suffix(".lock"), os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        os.close(descriptor)
        return None
    return descriptor


def _project_name(root: Path) -> str:
    return hashlib.sha256(bytes(root)).hexdigest()[:12]
