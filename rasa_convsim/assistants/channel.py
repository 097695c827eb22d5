"""Our end of the line to a driver in another process."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from queue import SimpleQueue
from typing import IO

from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.driver.turns import promise
from rasa_convsim.assistants.driver.wire import decode, encode


class Channel:
    """Pairs replies with requests. It knows nothing of what carries the two streams."""

    def __init__(self, requests: IO[bytes]) -> None:
        self._numbers = count()
        self._waiting: dict[int, tuple[Json, Future[Json]]] = {}
        self._farewell: Json | None = None
        self._lock = threading.Lock()
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        # A busy driver may leave the pipe full, which must not stall the caller's loop.
        threading.Thread(target=self._write, args=(requests,), name="convsim-requests", daemon=True).start()

    def submit(self, request: Json) -> Future[Json]:
        """Send a request, from any thread. Every request is answered, if only by `fail`."""
        reply = promise()
        with self._lock:
            if self._farewell is not None:
                reply.set_result(self._farewell)
                return reply
            number = next(self._numbers)
            self._outbox.put(encode(number, request))
            self._waiting[number] = request, reply
        return reply

    def listen(self, replies: IO[bytes], on_stray: Callable[[bytes], None]) -> None:
        """Hand out replies until their stream ends."""
        with replies:
            for line in replies:
                if (message := decode(line)) is None:
                    on_stray(line)
                    continue
                with self._lock:
                    _, reply = self._waiting.pop(message[0], (None, None))
                if reply is not None:
                    reply.set_result(message[1])

    def fail(self, why: str, conversation: str | None = None, crash: Json | None = None) -> None:
        """Answer every request, present and future, with a refusal to load or an outage.

        Only the turn of the `conversation` that caused it, if one did, gets the `crash` instead.
        """
        farewell = {"error": why, "usage": False, "elsewhere": False, "events": [], "crashes": [], "outage": why}
        with self._lock:
            self._farewell, waiting, self._waiting = farewell, self._waiting, {}
        for request, reply in waiting.values():
            at_fault = crash is not None and request.get("conversation") == conversation
            reply.set_result({**farewell, "crashes": [crash], "outage": None} if at_fault else farewell)

    def hang_up(self) -> None:
        """Close the stream of requests, once those already submitted are sent."""
        self._outbox.put(b"")

    def _write(self, requests: IO[bytes]) -> None:
        with suppress(OSError), requests:
            while line := self._outbox.get():
                requests.write(line)
                requests.flush()
