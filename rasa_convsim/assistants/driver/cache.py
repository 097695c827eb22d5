"""A bounded store of results, which keeps account of the time that it spares a turn."""

from __future__ import annotations

import hashlib
import time
from collections import OrderedDict
from typing import Any, Callable, TypeVar

from .turns import CURRENT_TURN

T = TypeVar("T")

SIZE = 1000


class Cache:
    """Holds the results that were used last."""

    def __init__(self) -> None:
        self._entries: OrderedDict[bytes, tuple[Any, float]] = OrderedDict()

    def get(self, key: object, compute: Callable[[], T]) -> T:
        """The result for a key with this `repr`. One that is reused is charged to the turn at what it first took."""
        digest = hashlib.sha256(ascii(key).encode()).digest()
        result: T
        if digest in self._entries:
            self._entries.move_to_end(digest)
            result, seconds = self._entries[digest]
            turn = CURRENT_TURN.get()
            if turn is not None:
                turn.seconds_spared += seconds
            return result
        began = _clock()
        result = compute()
        self._entries[digest] = result, _clock() - began
        if len(self._entries) > SIZE:
            self._entries.popitem(last=False)
        return result


def _clock() -> float:
    """Runs on by what is spared, since one result may be computed from another that was cached."""
    turn = CURRENT_TURN.get()
    return time.perf_counter() + (turn.seconds_spared if turn else 0.0)
