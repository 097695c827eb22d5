"""Carrying out calls: one at a time, with progress, and onward when the client stops waiting."""

import asyncio
import importlib
import os
import sys
import time
import traceback
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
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
from rasa_convsim.integrations.mcp.replies import Awaited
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
_LONGEST_WAIT_S = 25
"""Less than clients wait. A cancellation after this long is taken for a timeout, which looks the same."""
_UNCLAIMED_S = 120
"""How long work goes on while nobody waits for it."""


@dataclass
class _Job:
    """The work of a call that runs the assistant."""

    name: str
    given: Arguments
    task: asyncio.Task[Record]
    news: "_News"
    expiry: asyncio.TimerHandle | None = None
    """Set once its client has stopped waiting."""


class Calls:
    """The calls of one server."""

    def __init__(self, site: Site) -> None:
        self._site = site
        self._turn = asyncio.Lock()
        self._running: set[asyncio.Task[Record]] = set()
        self._cancelled: WeakSet[asyncio.Task[Record]] = WeakSet()
        self._loaded: set[Path] = set()
        self._latest: _Job | None = None

    async def answer(self, name: str, given: Mapping[str, Any], report: Report) -> Record:
        """The tool's reply, or a `ConvsimError` that says what to mend."""
        if name not in TOOLS:
            raise UsageError(f'no tool "{name}"; {suggestion(name, TOOLS)}')
        tool, news, began = TOOLS[name], _News(), time.monotonic()
        arguments = _parsed(tool, given)
        if tool.work is None:
            return await self._wait()
        if not tool.overlaps:
            self._make_way(tool, arguments)
        # The SDK cancels every later `await` too, so the work gets a task of its own, in which it can clean up.
        task = asyncio.create_task(self._work(tool, arguments, news))
        job = _Job(name, arguments, task, news)
        self._latest = self._latest if tool.read_only else job
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        task.add_done_callback(lambda _: news.end())
        try:
            await news.relay(report)
        except BaseException:
            if job is self._latest and time.monotonic() - began >= _LONGEST_WAIT_S:
                self._keep(job, _UNCLAIMED_S)
            else:
                self._cancel(task)
            raise
        return task.result()

    async def _wait(self) -> Awaited:
        if (job := self._latest) is None:
            raise UsageError("no call has run the assistant yet; begin with evaluate_agent")
        if job.expiry:
            self._keep(job, _LONGEST_WAIT_S + _UNCLAIMED_S)
        await asyncio.wait([job.task], timeout=_LONGEST_WAIT_S)
        if not job.task.done():
            return Awaited(tool=job.name, done=False, progress=job.news.standing)
        if job.task.cancelled():
            raise UsageError(f"{job.name} was stopped before it ended; call it again")
        reply = Secrets().hidden_in(job.task.result()).model_dump(mode="json")
        return Awaited(tool=job.name, done=True, progress=job.news.standing, reply=reply)

    def _keep(self, job: _Job, seconds: float) -> None:
        if job.expiry:
            job.expiry.cancel()
        job.expiry = asyncio.get_running_loop().call_later(seconds, self._cancel, job.task)

    def _make_way(self, tool: Tool, given: Arguments) -> None:
        """New work replaces work that nobody waits for. The same again would only time out again."""
        job = self._latest
        if job is None or job.expiry is None or job.task.done() or job.task in self._cancelled:
            return
        if tool.read_only or given == job.given:
            raise UsageError(f"{job.name} is still working ({job.news.standing}); call wait_for_result")
        self._cancel(job.task)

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
        assert tool.work is not None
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
        self._waiting: asyncio.Queue[tuple[float, float | None, str] | None] = asyncio.Queue()
        self._total: int | None = None
        self._runs = 0
        self._since = 0
        self._message = "Working"

    @property
    def standing(self) -> str:
        return f"{self._runs} of {self._total} runs" if self._total else Secrets().hidden(self._message)

    def tell(self, progress: Progress) -> None:
        self._since += 1
        self._note(progress)
        # The protocol wants each figure above the last, so news between two runs creeps towards the next.
        figure = self._runs + self._since / (self._since + 100)
        total = self._total if self._total and figure <= self._total else None
        self._waiting.put_nowait((figure, total, self._message))

    def end(self) -> None:
        self._waiting.put_nowait(None)

    async def relay(self, report: Report) -> None:
        """Pass all news on, until the call ends."""
        while (news := await self._next()) is not None:
            figure, total, message = news
            await report(figure, total, Secrets().hidden(message))

    async def _next(self) -> tuple[float, float | None, str] | None:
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
