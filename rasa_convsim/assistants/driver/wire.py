"""A driver's requests and replies as lines of JSON, over any pair of byte streams."""

from __future__ import annotations

import json
import threading
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import IO, Callable

from .messages import Json, plain

_MARK = b"convsim:"


def encode(number: int, message: Json) -> bytes:
    """On a line of its own, even if a start-up script has left one unfinished."""
    return b"\n" + _MARK + json.dumps([number, plain(message)]).encode() + b"\n"


def decode(line: bytes) -> tuple[int, Json] | None:
    """None for a line that is not one of ours, or not whole."""
    if not (line.startswith(_MARK) and line.endswith(b"\n")):
        return None
    number, message = json.loads(line[len(_MARK) :])
    return number, message


def serve(submit: Callable[[Json], Future[Json]], requests: IO[bytes], replies: IO[bytes]) -> None:
    """Answer requests, in whatever order they end, until the other side hangs up."""
    lock = threading.Lock()

    def answer(number: int, done: Future[Json]) -> None:
        with lock, suppress(OSError, ValueError):
            replies.write(encode(number, done.result()))
            replies.flush()

    for line in requests:
        request = decode(line)
        if request:
            submit(request[1]).add_done_callback(partial(answer, request[0]))
