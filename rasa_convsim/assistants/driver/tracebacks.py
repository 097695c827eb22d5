"""Exceptions and stacks, cut down to what the project's authors wrote."""

from __future__ import annotations

import asyncio
import traceback
from types import FrameType
from typing import Any, Iterable, Iterator

from .sources import Sources

_LONGEST_LINE = 500


def one_line(error: BaseException) -> str:
    """Such as `KeyError: 'iban'`."""
    try:
        text = shortened(str(error))
    except Exception:
        text = ""
    return f"{type(error).__name__}: {text}" if text else type(error).__name__


def shortened(text: str) -> str:
    """The text on one line of readable length."""
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "..."


def causes(error: BaseException) -> list[BaseException]:
    """The exception, then the one that led to it, and so on."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link is not None and not any(link is seen for seen in chain):
        chain.append(link)
        link = link.__cause__ or (None if link.__suppress_context__ else link.__context__)
    return chain


def frames_of(error: BaseException) -> list[FrameType]:
    """The frames through which the exception passed, outermost first."""
    return [frame for frame, _ in traceback.walk_tb(error.__traceback__)]


def trace(error: BaseException, sources: Sources) -> str:
    """The traceback through the project's files, causes first; empty if it passed through none."""
    stacks = [(_stack(traceback.walk_tb(link.__traceback__), sources), link) for link in reversed(causes(error))]
    return "\n\nwhich led to:\n\n".join(stack + one_line(link) for stack, link in stacks if stack)


def running_stack(frame: FrameType | None, sources: Sources) -> str:
    """Where a blocked thread stands."""
    return _stack(reversed(list(traceback.walk_stack(frame))), sources).rstrip() if frame else ""


def waiting_stack(task: asyncio.Task[Any] | None, sources: Sources) -> str:
    """Where a suspended task stands."""
    return _stack(_awaited(task.get_coro()), sources).rstrip() if task else ""


def _awaited(coroutine: Any) -> Iterator[tuple[FrameType, int]]:
    frame = getattr(coroutine, "cr_frame", None)
    if frame is not None:
        yield frame, frame.f_lineno
        yield from _awaited(coroutine.cr_await)


def _stack(frames: Iterable[tuple[FrameType, int]], sources: Sources) -> str:
    own = traceback.StackSummary.extract(step for step in frames if sources.owns(step[0].f_code.co_filename))
    rows = [(sources.shown(row.filename), row.lineno or 0, row.name, row.line) for row in own]
    return "".join(traceback.StackSummary.from_list(rows).format())
