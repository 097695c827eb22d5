"""An event loop on a daemon thread, which can be watched from outside and given up."""

from __future__ import annotations

import asyncio
import contextlib
import ctypes
import inspect
import logging
import sys
import threading
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import Context
from types import FrameType
from typing import Any, Callable, Coroutine

from .heartbeat import named_after
from .turns import CURRENT_TURN, Turn, promise

STRANGER = object()
"""Holds a loop without working for any turn."""


class LoopThread:
    """Runs tasks for turns, and knows which turn is keeping it busy."""

    def __init__(self, name: str, prepare: Callable[[], Any] = lambda: None) -> None:
        self.prepared: Future[Any] = promise()
        """The outcome of `prepare`, which runs on the thread before its loop does."""
        self._loop = asyncio.new_event_loop()
        self._loop.set_task_factory(_task_of_current_turn)
        self._loop.set_default_executor(_DaemonExecutor())
        self._loop.set_exception_handler(_log_stray_error)
        self._tasks: set[asyncio.Task[None]] = set()
        self._answered = True
        self._abandoned = False
        self._thread = threading.Thread(target=self._run, args=(prepare,), name=name, daemon=True)
        self._thread.start()

    def start(self, work: Callable[[], Coroutine[Any, Any, None]], turn: Turn | None = None) -> None:
        """Queue a task, from any thread."""
        self._loop.call_soon_threadsafe(self._spawn, work, turn, context=Context())

    def holder(self) -> object:
        """The turn whose code is running at this instant, `STRANGER`, or None if the loop is free."""
        task = asyncio.current_task(self._loop)
        if task is not None:
            return getattr(task, "turn", None) or STRANGER
        # A plain callback can block the loop too, and only an unanswered ping shows that.
        if not self._answered:
            return STRANGER
        self._answered = False
        self._loop.call_soon_threadsafe(setattr, self, "_answered", True)
        return None

    def frame(self) -> FrameType | None:
        """The frame that the thread is executing."""
        return sys._current_frames().get(self._thread.ident or 0)

    def abandon(self) -> None:
        """Have the thread end as soon as it runs Python again; a spinning one would slow all the others."""
        self._abandoned = True
        self._loop.call_soon_threadsafe(self._loop.stop)
        with contextlib.suppress(AttributeError):  # Only CPython has this.
            ctypes.pythonapi.PyThreadState_SetAsyncExc(
                ctypes.c_ulong(self._thread.ident or 0), ctypes.py_object(SystemExit)
            )

    def _spawn(self, work: Callable[[], Coroutine[Any, Any, None]], turn: Turn | None) -> None:
        CURRENT_TURN.set(turn)
        task = self._loop.create_task(work())
        # The loop holds its tasks only weakly.
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def _run(self, prepare: Callable[[], Any]) -> None:
        asyncio.set_event_loop(self._loop)
        _settle(self.prepared, prepare)
        while not self._abandoned and not self._loop.is_closed():
            asyncio.set_event_loop(self._loop)
            # `sys.exit` in any task breaks out of the loop. Whoever awaits that task still gets the exception.
            with contextlib.suppress(BaseException):
                self._loop.run_forever()


class _DaemonExecutor(ThreadPoolExecutor):
    """Python waits at exit for a stock pool's threads, so one hung `run_in_executor` would keep the process alive."""

    def submit(self, fn: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        future = promise()
        turn = CURRENT_TURN.get()
        call = turn.call if turn else None

        def run() -> None:
            (named_after(call, _settle) if call else _settle)(future, lambda: fn(*args, **kwargs))

        threading.Thread(target=run, daemon=True).start()
        return future


def _settle(future: Future[Any], work: Callable[[], Any]) -> None:
    try:
        future.set_result(work())
    except BaseException as error:
        future.set_exception(error)


def _task_of_current_turn(loop: asyncio.AbstractEventLoop, coro: Any, **options: Any) -> asyncio.Task[Any]:
    turn = CURRENT_TURN.get()
    call = turn.call if turn and inspect.iscoroutine(coro) else None
    task: asyncio.Task[Any] = asyncio.Task(named_after(call, _await)(coro) if call else coro, loop=loop, **options)
    task.turn = turn  # type: ignore[attr-defined]
    if call:
        # Or Python warns that it was never awaited, if the task is cancelled before it begins.
        task.add_done_callback(lambda _: coro.close())
    return task


async def _await(coro: Any) -> Any:
    return await coro


def _log_stray_error(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    # Under Rasa's logger, so that it is hidden and shown with the rest of the assistant's logs.
    logging.getLogger("rasa.asyncio").error(context["message"], exc_info=context.get("exception"))
