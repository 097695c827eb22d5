"""The one project whose code this process has imported."""

from __future__ import annotations

import asyncio
import importlib
import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .loops import LoopThread
from .messages import Json, Refusal
from .sources import Sources
from .tracebacks import causes, one_line, trace
from .watchdog import Watchdog

if TYPE_CHECKING:
    from .actions import ActionRunner
    from .agent import LoadedAgent

_ONE_PER_PROCESS = "Python cannot unload an assistant's code, so start a new process."


class Project:
    """Imports the code once, and loads a model whenever it is not the one already loaded."""

    def __init__(self, root: Path) -> None:
        self.thread = LoopThread("convsim-agent")
        self.agent: LoadedAgent | None = None
        self.watchdog: Watchdog | None = None
        self._sources = Sources(root)
        self._actions: ActionRunner | None = None
        self._actions_module: str | None = None
        self._loaded: Any = None

    def check(self, request: Json) -> None:
        """Refuse a request that the code already imported would answer wrongly."""
        root = self._sources.root
        if Path(request["root"]) != root:
            raise Refusal(f"This process already holds the assistant in {root}. {_ONE_PER_PROCESS}", usage=True)
        if self._actions is None:
            return
        changed = self._sources.changed()
        if request["endpoints"]["actions_module"] != self._actions_module:
            changed.append("`actions_module`")
        if changed:
            names = ", ".join(changed[:5])
            raise Refusal(f"{names} changed after this process loaded the assistant. {_ONE_PER_PROCESS}", usage=True)

    async def load(self, request: Json, shared: bool) -> Json:
        """Get the agent ready and say what it is. `shared` means that the present one is in use."""
        policy = asyncio.get_event_loop_policy()
        try:
            return await self._load(request, shared)
        finally:
            # Sanic installs uvloop's policy at import, under which the loops that exist cannot start subprocesses.
            asyncio.set_event_loop_policy(policy)

    async def _load(self, request: Json, shared: bool) -> Json:
        # Actions come first: they are quick to import, and the likeliest to be broken.
        actions = await self._import_actions(request["endpoints"]["actions_module"])
        archive = os.stat(request["model"])
        wanted = (request["model"], archive.st_mtime_ns, archive.st_size, request["endpoints"])
        if self.agent is None or wanted != self._loaded:
            if shared and self.agent is not None:
                raise Refusal("Another model of this assistant is still in use. Disconnect from it first.", usage=True)
            self.agent = None
            self.agent, self._loaded = self._load_agent(request, actions), wanted
        return {**self.agent.identity(), "domain_changes": _domain_changes(self.agent, request["compare_with"])}

    async def _import_actions(self, module: str | None) -> ActionRunner:
        if self._actions is None:
            _require("rasa_sdk.executor")
            from .actions import ActionRunner

            self._actions, self._actions_module = ActionRunner(module, self._sources), module
            self.watchdog = Watchdog(self.thread, self._actions, self._sources)
        await asyncio.wrap_future(self._actions.imported)
        return self._actions

    def _load_agent(self, request: Json, actions: ActionRunner) -> LoadedAgent:
        _require("rasa.core.agent")
        from .agent import LoadedAgent

        try:
            return LoadedAgent(request["model"], request["endpoints"], actions, self._sources)
        except Refusal:
            raise
        except (Exception, SystemExit) as error:
            raise Refusal(self._load_failure(os.path.basename(request["model"]), error)) from None
        finally:
            # Custom components are imported with the model.
            self._sources.remember()

    def _load_failure(self, model: str, error: BaseException) -> str:
        chain = causes(error)
        lines = [one_line(error)]
        if len(chain) > 1:
            lines.append(trace(error, self._sources) or one_line(chain[-1]))
        mend = "If the model is damaged or was made by another version of Rasa, run again with --train."
        if isinstance(chain[-1], ImportError):
            mend = "Install what is missing in this environment; if the model no longer needs it, use --train."
        return "\n".join([f"Rasa could not load {model}:", *lines, mend])


def _require(module: str) -> None:
    try:
        importlib.import_module(module)
    except Exception as error:
        raise Refusal(
            f"Rasa is installed but cannot be imported: {one_line(error)}\n"
            "Check that `python -m rasa --version` works here. "
            "Rasa 3.6 needs `pip install rasa==3.6.21 'packaging<21'`."
        ) from None


def _domain_changes(agent: LoadedAgent, files: Json | None) -> list[str]:
    from .domains import domain_changes

    return domain_changes(agent.domain, files) if files else []
