"""Ctrl-C as a cancellation, so that work is given up at an `await` and not in the middle of a line."""

import asyncio
import signal
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")


def run_interruptibly(work: Coroutine[Any, Any, T]) -> T:
    """`asyncio.run`, which in Python 3.10 raises in whichever task has its turn. A second signal is not so patient."""
    on_main = threading.current_thread() is threading.main_thread()
    signals = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    ours = [each for each in signals if signal.getsignal(each) is signal.default_int_handler]
    interrupted = False

    async def watched() -> T:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()

        def interrupt(*_: object) -> None:
            nonlocal interrupted
            if interrupted or task is None or task.done():
                raise KeyboardInterrupt
            interrupted = True
            loop.call_soon_threadsafe(task.cancel)

        for each in ours:
            signal.signal(each, interrupt)
        return await work

    try:
        return asyncio.run(watched())
    except asyncio.CancelledError:
        if interrupted:
            raise KeyboardInterrupt from None
        raise
    finally:
        for each in ours:
            signal.signal(each, signal.default_int_handler)
