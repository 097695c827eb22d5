"""The state of a conversation, and of the turn that it is taking."""

from __future__ import annotations

import asyncio
import random
import threading
from concurrent.futures import Future
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, Callable

from .calls import CallLog
from .injection import Injection
from .messages import Json

# Follows a turn into every task and thread that works for it, so that trouble lands on the right conversation.
CURRENT_TURN: ContextVar[Turn | None] = ContextVar("turn", default=None)


def promise() -> Future[Any]:
    """A future that those who wait for it cannot cancel, so setting its result never fails."""
    future: Future[Any] = Future()
    future.set_running_or_notify_cancel()
    return future


def answered(reply: Json) -> Future[Json]:
    """A future that has its result already."""
    future = promise()
    future.set_result(reply)
    return future


@dataclass(eq=False)
class Conversation:
    """What lasts from one turn to the next."""

    id: str
    timeout: float
    variations: random.Random
    new_events: Callable[[], list[Json]]
    """Hands out each of the tracker's events once."""
    injection: Injection
    stubs: Json
    failing: dict[str, int | None]
    """How many more calls of an action fail; None for all."""
    cut_short: bool = False

    def fails(self, action: str) -> bool:
        """Whether this call of the action is to fail. Asking counts as the call."""
        left = self.failing.get(action, 0)
        if left:
            self.failing[action] = left - 1
        return left != 0


@dataclass(eq=False)
class Call:
    """One request to run a custom action."""

    turn: Turn
    action: str
    body: str
    answer: Future[Any] = field(default_factory=promise)
    task: asyncio.Task[Any] | None = None
    """None while the call is queued."""


class Turn:
    """One `open` or `send` in flight. Any thread may end it; what is reported after that is dropped."""

    def __init__(self, conversation: Conversation, opens: bool) -> None:
        self.conversation = conversation
        self._opens = opens
        self.reply: Future[Json] = promise()
        self.task: asyncio.Task[Any] | None = None
        self.call: Call | None = None
        self.log: CallLog | None = None
        """None where the engine's calls cannot be placed among its events."""
        self.last_reply: tuple[str, list[Any]] = ("", [])
        """The custom action that answered last, and the names of the responses that it asked for."""
        self.waiting_for: str | None = None
        """The server whose answer Rasa is awaiting."""
        self.seconds_in_actions = 0.0
        self.seconds_elsewhere = 0.0
        self.seconds_spared = 0.0
        """What the results that came from a cache took when they were computed."""
        self.hung = False
        self.ended = False
        self._crashes: list[Json] = []
        self._lock = threading.Lock()

    def crash(self, action: str, kind: str, error: str, traceback: str = "") -> None:
        """Record a failure of the assistant's own."""
        if kind == "invalid_reply" and action in self.conversation.stubs:
            self.abort(f"Rasa cannot use the stub of {action}: {error}")
        crash = {"action": action, "kind": kind, "error": error, "traceback": traceback}
        with self._lock:
            if not self.ended and crash not in self._crashes:
                self._crashes.append(crash)

    def finish(self) -> None:
        """Reply with all that happened."""
        if self._claim_end():
            self._answer(None)

    def abort(self, outage: str | None = None) -> None:
        """Reply with what has happened so far, and stop the rest: it would say nothing true about the assistant."""
        if not self._claim_end():
            return
        self.conversation.cut_short = True
        call = self.call
        for task in (self.task, call.task if call else None):
            if task is not None and not task.get_loop().is_closed():
                task.get_loop().call_soon_threadsafe(task.cancel)
        self._answer(outage)

    def _claim_end(self) -> bool:
        with self._lock:
            first, self.ended = not self.ended, True
        return first

    def _answer(self, outage: str | None) -> None:
        try:
            events = self.conversation.new_events()
            if self.log is not None:
                self.log.attach(events)
            if not self._opens:
                self.conversation.injection.watch(events)
        except Exception as error:
            events, outage = [], f"the tracker's events could not be read: {error!r}"
        reply = {"events": events, "crashes": self._crashes, "outage": outage, "spared": self.seconds_spared}
        self.reply.set_result(reply)
