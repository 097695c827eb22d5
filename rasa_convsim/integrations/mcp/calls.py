"""Carrying out calls: one at a time, with progress, and tidily when one is cancelled."""

import asyncio
import importlib
import os
import sys
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakSet

from pydantic import ValidationError

from rasa_convsim.assistants.driver.imports import editable_modules, forget
from rasa_convsim.assistants.warm import let_go
from rasa_convsim.assistants.warm.fingerprint import LITELLMS_OWN
from rasa_convsim.assistants.warm.folder import CannotKeepWarm
from rasa_convsim.errors import ConvsimError, UsageError, suggestion
from rasa_convsim.integrations.mcp.arguments import Arguments
from rasa_convsim.integrations.mcp.site import Site
from rasa_convsim.integrations.mcp.tools import TOOLS, Tool
from rasa_convsim.project.callables import forget_files
from rasa_convsim.results import Secrets
from rasa_convsim.running import Notice, Progress, RunEnded, Started, Status
from rasa_convsim.values import Record

Report = Callable[[float, float | None, str], Awaitable[None]]
"""Sends the progress so far, the total if it is known, and a message."""

# Clients give up on a call that stays silent, as one does while a model is trained.
_HEARTBEAT_S = 10


class Calls:
    """The calls of one server."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._turn = asyncio.Lock()
        self._running: set[asyncio.Task[Record]] = set()
        self._cancelled: WeakSet[asyncio.Task[Record]] = WeakSet()
        self._loaded: set[Path] = set()

    async def answer(self, name: str, given: Mapping[str, Any], report: Report) -> Record:
        """The tool's reply, or a `ConvsimError` that says what to mend."""
        if name not in TOOLS:
            raise UsageError(f'no tool "{name}"; {suggestion(name, TOOLS)}')
        news = _News()
        # The SDK cancels every later `await` too, so the work gets a task of its own, in which it can clean up.
        task = asyncio.create_task(self._work(TOOLS[name], _parsed(TOOLS[name], given), news))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: news.end())
        try:
            await news.relay(report)
        except BaseException:
            self._cancel(task)
            raise
        return task.result()

    async def finish(self) -> None:
        """Stop all calls, let them save their finished runs, and let go of what they loaded."""
        for task in self._running:
            self._cancel(task)
        await asyncio.gather(*self._running, return_exceptions=True)
        for project in () if self._site.target.keep_warm else self._loaded:
            with suppress(CannotKeepWarm):
                let_go(project)

    def _cancel(self, task: asyncio.Task[Record]) -> None:
        # A second cancellation would cut its cleaning up short.
        if task not in self._cancelled:
            self._cancelled.add(task)
            task.cancel()

    async def _work(self, tool: Tool, given: Arguments, news: "_News") -> Record:
        try:
            if tool.overlaps:
                return await tool.work(self._site, given, news.tell)
            if self._turn.locked():
                news.tell(Status("Waiting for an earlier call"))
            async with self._turn:
                self._site.eval_folder()
                with _imports_undone(), _variables_undone():
                    return await tool.work(self._site, given, partial(self._pass_on, news))
        except ConvsimError:
            raise
        except Exception as error:
            traceback.print_exc()
            raise ConvsimError(f"This is a fault in rasa-convsim, not in the assistant: {error!r}") from None

    def _pass_on(self, news: "_News", progress: Progress) -> None:
        # An assistant that was warm already is someone else's, and is not said to be loading.
        if isinstance(progress, Status) and progress.message.startswith("Loading "):
            self._loaded.add(self._site.project())
        news.tell(progress)


@contextmanager
def _imports_undone() -> Iterator[None]:
    """What the block imports is forgotten after it, unless it is installed, so that no later edit is missed."""
    known, path = set(sys.modules), sys.path.copy()
    importlib.invalidate_caches()
    try:
        yield
    finally:
        forget(name for name in editable_modules(kept=["rasa_convsim"]) if name not in known)
        forget_files()
        sys.path[:] = path


@contextmanager
def _variables_undone() -> Iterator[None]:
    """What a hook has set, as `load_dotenv` does, would otherwise beat the next call's values."""
    before = dict(os.environ)
    try:
        yield
    finally:
        for name in os.environ.keys() - before.keys() - LITELLMS_OWN:
            del os.environ[name]
        os.environ.update(before)


def _parsed(tool: Tool, given: Mapping[str, Any]) -> Arguments:
    try:
        return tool.takes.model_validate(dict(given))
    except ValidationError as error:
        lines = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        raise UsageError("\n".join(["The arguments need mending:", *lines])) from None


class _News:
    """One call's progress, counted in runs."""

    def __init__(self) -> None:
        self._waiting: asyncio.Queue[Progress | None] = asyncio.Queue()
        self._total: int | None = None
        self._runs = 0
        self._since = 0
        self._message = "Working"

    def tell(self, progress: Progress) -> None:
        self._waiting.put_nowait(progress)

    def end(self) -> None:
        self._waiting.put_nowait(None)

    async def relay(self, report: Report) -> None:
        """Pass all news on, until the call ends."""
        while (progress := await self._next()) is not None:
            self._since += 1
            self._note(progress)
            # The protocol wants each figure above the last, so news between two runs creeps towards the next.
            figure = self._runs + self._since / (self._since + 100)
            total = self._total if self._total and figure <= self._total else None
            await report(figure, total, Secrets().hidden(self._message))

    async def _next(self) -> Progress | None:
        heartbeat = asyncio.get_running_loop().call_later(_HEARTBEAT_S, self.tell, Status(self._message))
        try:
            return await self._waiting.get()
        finally:
            heartbeat.cancel()

    def _note(self, progress: Progress) -> None:
        if isinstance(progress, Status | Notice):
            self._message = progress.message
        elif isinstance(progress, Started):
            self._total, self._message = sum(progress.runs.values()), "Playing"
        elif isinstance(progress, RunEnded) and not progress.run.replaced:
            self._runs, self._since = self._runs + 1, 0
            self._message = f"{progress.run.anchor}: {progress.run.outcome}"
