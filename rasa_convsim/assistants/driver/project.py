"""The one project whose code this process has imported."""

from __future__ import annotations

import asyncio
import importlib
import os
from concurrent.futures import Future
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Union

from .edition import is_changed_interface, is_pro, unexpected, validate_licence
from .import_speedups import import_scipy_early, without_jax
from .loops import LoopThread
from .messages import Json, Refusal
from .sources import Sources
from .start_checks import require_language_models
from .tracebacks import causes, one_line, trace
from .turns import answered, promise
from .watchdog import Watchdog

if TYPE_CHECKING:
    from .actions import ActionRunner
    from .agent import LoadedAgent
    from .pro import ProAgent

    AnyAgent = Union[LoadedAgent, ProAgent]

_RELEASE_SECONDS = 5
_ONE_PER_PROCESS = "Python cannot unload an assistant's code, so start a new process."


class Project:
    """Imports the code once, and loads a model whenever it is not the one already loaded."""

    def __init__(self, root: Path) -> None:
        self.root = root
        self.thread = LoopThread("convsim-agent")
        self.agent: AnyAgent | None = None
        self.watchdog: Watchdog | None = None
        self._sources = Sources(root)
        self.actions: ActionRunner | None = None
        self._actions_module: str | None = None
        self._loaded: Any = None

    def check(self, request: Json) -> None:
        """Refuse a request that the code already imported would answer wrongly."""
        root = self._sources.root
        if Path(request["root"]) != root:
            raise Refusal(f"This process already holds the assistant in {root}. {_ONE_PER_PROCESS}", elsewhere=True)
        if self.actions is None:
            return
        changed = self._sources.changed()
        if self.actions.imports and request["endpoints"]["actions_module"] != self._actions_module:
            changed.append("`actions_module`")
        if changed:
            names = ", ".join(changed[:5])
            raise Refusal(
                f"{names} changed after this process loaded the assistant. {_ONE_PER_PROCESS}", elsewhere=True
            )

    async def load(self, request: Json, shared: bool) -> Json:
        """Get the agent ready and say what it is. `shared` means that the present one is in use."""
        policy = asyncio.get_event_loop_policy()
        try:
            return await self._load(request, shared)
        finally:
            # Sanic installs uvloop's policy at import, under which the loops that exist cannot start subprocesses.
            asyncio.set_event_loop_policy(policy)

    def reimport(self) -> Future[Json]:
        """Import the actions again, and keep the model."""
        return self.actions.reimport(self._described) if self.actions else answered({"error": "nothing is loaded"})

    def release(self) -> Future[Json]:
        """Let go of an agent that holds connections, as Rasa Pro's does."""
        done = promise()
        close = getattr(self.agent, "release", None)
        if close is None:
            done.set_result({})
        else:
            self.agent = None
            self.thread.start(partial(_release, close, done))
        return done

    async def _load(self, request: Json, shared: bool) -> Json:
        pro = is_pro()
        if pro:
            validate_licence()
        imports = not (request["endpoints"]["actions_url"] or request["endpoints"]["stubs_only"])
        if request["model"] is None:
            if request.get("mantle") and not pro:
                raise Refusal("A Mantle project needs Rasa Pro. Name the Python that has it with --rasa-python.")
            require_language_models(request["language_models"])
            await self._import_actions(request["endpoints"]["actions_module"], imports)
            return {}
        if request["shortcuts"]:
            import_scipy_early()
        archive = os.stat(request["model"])
        wanted = (request["model"], archive.st_mtime_ns, archive.st_size, request["endpoints"], request["shortcuts"])
        if shared and self.agent is not None and wanted != self._loaded:
            raise Refusal("Another model of this assistant is still in use.", elsewhere=True)
        # Actions come before the model: they are quick to import, and the likeliest to be broken.
        actions = await self._import_actions(request["endpoints"]["actions_module"], imports)
        if self.agent is None or wanted != self._loaded:
            self.agent = None
            self.agent, self._loaded = await self._load_agent(request, actions, pro), wanted
        return {
            **self._described(),
            "code_hash": self._sources.actions_hash() if imports else None,
            # Rasa Pro adds its own slots and responses to a domain, so there only the files' dates can tell.
            "domain_changes": [] if pro else _domain_changes(self.agent, request["compare_with"]),
        }

    def _described(self) -> Json:
        """What is loaded, and what may be edited without loading the model again."""
        assert self.agent is not None
        # The project's own component or type of slot may have imported from the actions, and would keep the old code.
        editable = self._sources.editable_actions() if getattr(self.agent, "is_all_rasas", False) else []
        return {**self.agent.identity(), "code_hash": self._sources.actions_hash(), "editable": editable}

    async def _import_actions(self, module: str | None, imports: bool) -> ActionRunner:
        if self.actions is None or (imports and not self.actions.imports):
            _require("rasa_sdk.executor")
            from .actions import ActionRunner

            self.actions, self._actions_module = ActionRunner(module, self._sources, imports), module
            self.watchdog = Watchdog(self.thread, self.actions, self._sources)
        if imports:
            await asyncio.wrap_future(self.actions.imported)
        return self.actions

    async def _load_agent(self, request: Json, actions: ActionRunner, pro: bool) -> AnyAgent:
        try:
            if pro:
                from .pro import ProAgent

                return await ProAgent.load(request["model"], request["endpoints"], actions, self._sources)
            with without_jax() if request["shortcuts"] else nullcontext():
                _require("rasa.core.agent")
            from .agent import LoadedAgent

            return LoadedAgent(request["model"], request["endpoints"], actions, self._sources, request["shortcuts"])
        except Refusal:
            raise
        except (Exception, SystemExit) as error:
            if pro and is_changed_interface(error):
                raise Refusal(unexpected(error)) from None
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


async def _release(close: Any, done: Future[Json]) -> None:
    with suppress(BaseException):
        await asyncio.wait_for(close(), _RELEASE_SECONDS)
    done.set_result({})


def _require(module: str) -> None:
    try:
        importlib.import_module(module)
    except Exception as error:
        raise Refusal(
            f"Rasa is installed but cannot be imported: {one_line(error)}\n"
            "Check that `python -m rasa --version` works here. "
            "Rasa 3.6 needs `pip install rasa==3.6.21 'packaging<21'`."
        ) from None


def _domain_changes(agent: AnyAgent, files: Json | None) -> list[str]:
    from .domains import domain_changes

    return domain_changes(agent.domain, files) if files else []
