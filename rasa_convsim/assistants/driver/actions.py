"""Imports and runs the project's custom actions on one thread, as the action server does."""

from __future__ import annotations

import asyncio
import importlib
import importlib.util
import json
import os
import re
import sys
import threading
from concurrent.futures import Future
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any, Callable

from rasa_sdk.executor import ActionExecutor
from rasa_sdk.interfaces import ActionExecutionRejection

from .imports import is_installed
from .loops import LoopThread
from .messages import Json, Refusal
from .sources import Sources
from .tracebacks import one_line, shortened, trace
from .turns import CURRENT_TURN, Call, promise

NEEDS_DOMAIN = 449
"""The status with which Rasa Pro's SDK asks to be called again with the domain."""

_THREAD_NAME = "convsim-actions"
# How sqlite3, asyncio and others complain of an object that was made on another thread.
_WRONG_THREAD = re.compile(r"same thread|(different|another) (thread|loop|event loop)")
_OTHER_BACKENDS = (
    "If the actions have an environment of their own, start `rasa run actions` there and add "
    "--actions http://localhost:5055/webhook. With --actions stubs, none is imported."
)


class ActionRunner:
    """Answers each call with the status and body that the action server would send, and records what that hides."""

    def __init__(self, module: str | None, sources: Sources, imports: bool) -> None:
        self.imports = imports
        self._module = module
        self._variables, self._path = dict(os.environ), list(sys.path)
        self._sources = sources
        self._executor = _Executor()
        self._calls: set[Call] = set()
        self._lock = threading.Lock()
        self._replaced = False
        # Imported on the thread that will run them: connections opened at import are often tied to theirs.
        self.thread = LoopThread(_THREAD_NAME, partial(self._register, module) if imports else lambda: None)
        self.imported = self.thread.prepared

    def reimport(self, describe: Callable[[], Json]) -> Future[Json]:
        """Import the actions again, on their thread. A failure here only means that a new host is needed."""
        reply = promise()

        async def work() -> None:
            try:
                if self.imports:
                    self._forget_actions()
                    self._register(self._module)
                reply.set_result({"changed": [], "loaded": describe()})
            except BaseException as error:
                reply.set_result({"error": one_line(error)})

        self.thread.start(work)
        return reply

    def _forget_actions(self) -> None:
        # What `load_dotenv` set last time would beat what its file says now.
        for name in os.environ.keys() - self._variables.keys():
            del os.environ[name]
        os.environ.update(self._variables)
        # By name too, since the actions' own package may be an installed one.
        package = f"{self._module or 'actions'}."
        for name in [name for name in sys.modules.copy() if f"{name}.".startswith(package)]:
            del sys.modules[name]
        self._executor.actions = {name: run for name, run in self._executor.actions.items() if _is_imported(run)}
        # What only the old code provided must not make the edited code work.
        if self._sources.changed():
            sys.path[:] = [place for place in sys.path if place in self._path or is_installed(Path(place))]
            if self._executor.actions:
                raise Refusal("an installed package's actions stay registered, even if nothing imports them now")

    def names(self) -> set[str]:
        """The actions that can be run."""
        return set(self._executor.actions)

    def run(self, call: Call) -> None:
        """Queue the call. Its answer never comes if its turn is aborted first."""
        with self._lock:
            call.turn.call = call
            self._calls.add(call)
            self._queue(call)
        call.turn.reply.add_done_callback(lambda _: self._forget(call))

    def replace_thread(self) -> None:
        """Leave a blocked thread behind, and move the calls that it never began to a new one."""
        with self._lock:
            blocked, self.thread = self.thread, LoopThread(_THREAD_NAME)
            self._replaced = True
            stranded = [call for call in self._calls if call.task is not None]
            for call in self._calls.difference(stranded):
                self._queue(call)
        for call in stranded:
            call.turn.abort(f"{call.action} could not finish, because other code blocked the thread that runs actions")
        blocked.abandon()

    def _queue(self, call: Call) -> None:
        self.thread.start(partial(self._serve, call, self.thread), call.turn)

    def _forget(self, call: Call) -> None:
        with self._lock:
            self._calls.discard(call)

    async def _serve(self, call: Call, thread: LoopThread) -> None:
        with self._lock:
            if thread is not self.thread or call.turn.ended:
                return
            call.task = asyncio.current_task()
        answer = await self._answer(call)
        self._forget(call)
        call.turn.call = None
        call.answer.set_result(answer)

    async def _answer(self, call: Call) -> tuple[int, Json]:
        if call.action not in self._executor.actions:
            call.turn.crash(call.action, "missing", f'no action class has the name "{call.action}"')
            return 404, {}
        try:
            result = await self._executor.run(json.loads(call.body))
        except ActionExecutionRejection as rejection:
            return 400, {"action_name": rejection.action_name, "error": str(rejection)}
        except BaseException as error:
            if type(error).__name__ == "ActionMissingDomainException":
                return NEEDS_DOMAIN, {}
            self._report(call, error)
            return 500, {}
        try:
            # Newer SDKs return a pydantic model.
            result = result.model_dump() if hasattr(result, "model_dump") else result
            return 200, json.loads(json.dumps(result, default=_as_the_server_writes))
        except Exception as error:
            call.turn.crash(call.action, "invalid_reply", one_line(error))
            return 500, {}

    def _report(self, call: Call, error: BaseException) -> None:
        line = one_line(error)
        if self._replaced and _WRONG_THREAD.search(line):
            call.turn.abort(f"{call.action} cannot run on the thread that replaced a blocked one: {line}")
        else:
            call.turn.crash(call.action, "raised", line, trace(error, self._sources))

    def _register(self, module: str | None) -> None:
        self._sources.add_actions(_places(self._sources.root, module or "actions"))
        if module is None and not _places(self._sources.root, "actions"):
            return
        try:
            self._locate(module or "actions")
            self._executor.register_package(module or "actions")
        except Refusal:
            raise
        except BaseException as error:
            # The SDK turns an ImportError into an exit.
            hidden = error.__context__ if isinstance(error, SystemExit) else None
            raise Refusal(self._import_failure(hidden or error)) from None
        finally:
            self._sources.remember()

    def _locate(self, module: str) -> None:
        importlib.invalidate_caches()
        spec = importlib.util.find_spec(module)
        if spec is None:
            raise Refusal(f'There is no module "{module}". Correct `actions_module` in endpoints.yml, or install it.')
        found = [Path(place) for place in spec.submodule_search_locations or [spec.origin or ""]]
        expected = _places(self._sources.root, module)
        if not expected:
            self._sources.add_actions(found)
        elif not {place.resolve() for place in expected} & {place.resolve() for place in found}:
            raise Refusal(
                f'In this process "{module}" means {found[0]}, which is not the project\'s. '
                "Test the assistant in a process that has not imported that module.",
                elsewhere=True,
            )

    def _import_failure(self, error: BaseException) -> str:
        mend = "Mend that; `rasa run actions` would fail in the same way."
        if isinstance(error, ModuleNotFoundError):
            mend = f'Install the package that provides "{error.name}" in this environment, or correct the import.'
        detail = trace(error, self._sources) or one_line(error)
        return f"The custom actions could not be imported:\n{detail}\n{mend}\n{_OTHER_BACKENDS}"


class _Executor(ActionExecutor):  # type: ignore[misc]
    """The SDK drops what is not an event with no more than a log line."""

    @staticmethod
    def validate_events(events: Any, action_name: str) -> Any:
        returned = list(events) if hasattr(events, "__iter__") else [events]
        valid = ActionExecutor.validate_events(returned, action_name)
        turn = CURRENT_TURN.get()
        if turn is not None and len(valid) < len(returned):
            turn.crash(action_name, "invalid_reply", shortened(f"returned {events!r}, which is not a list of events"))
        return valid


def _is_imported(run: Any) -> bool:
    return type(getattr(run, "__self__", None)).__module__ in sys.modules


def _places(root: Path, module: str) -> list[Path]:
    path = root.joinpath(*module.split("."))
    return [place for place in (path, path.with_suffix(".py")) if place.exists()]


def _as_the_server_writes(value: Any) -> Any:
    # The server's ujson takes these two, which the standard library refuses.
    if isinstance(value, Decimal):
        return float(value)
    if hasattr(value, "toDict"):
        return value.toDict()
    raise TypeError(f"{value!r} cannot be sent as JSON")
