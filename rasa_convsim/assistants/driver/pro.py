"""Rasa Pro's agent, CALM or Mantle. None of this is a stable API, so features are looked for, not versions."""

from __future__ import annotations

import importlib
import inspect
import os
import re
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Callable, Iterator

import rasa
from rasa.core.agent import load_agent
from rasa.shared.core.events import SlotSet
from rasa.utils.licensing import is_champion_server_license

from .actions import ActionRunner
from .channels import user_message
from .cursor import Cursor
from .edition import PRO_VERSIONS, unexpected
from .endpoint import ActionEndpoint
from .messages import Json, Refusal, plain
from .outages import is_network_failure, reason
from .pro_logs import Logged, logged_failures
from .sources import Sources
from .start_checks import obstacle
from .tracebacks import one_line, trace
from .turns import Turn

_LEFT_ALONE = ("tracker_store", "lock_store", "timer_store", "event_broker", "model", "nlu")


class ProAgent:
    """One model, with in-memory stores. Rasa's licence check has passed before this module is imported."""

    def __init__(self, agent: Any, cleanup: AsyncExitStack, sources: Sources) -> None:
        self._agent = agent
        self._cleanup = cleanup
        self._sources = sources
        self._unreported: dict[str, list[Json]] = {}
        self._cursors: dict[str, Cursor] = {}
        self._engine = _engine_of(agent)
        self.domain = agent.domain

    @classmethod
    async def load(cls, model: str, wanted: Json, actions: ActionRunner, sources: Sources) -> ProAgent:
        """Load as `rasa test e2e` does."""
        endpoints, sub_agents = _configuration(model, wanted["file"])
        for name in _LEFT_ALONE:
            if hasattr(endpoints, name):
                setattr(endpoints, name, None)
        endpoints.action = ActionEndpoint(actions, wanted)
        async with AsyncExitStack() as cleanup:
            connections = _feature("rasa.shared.agents.agent_setup", "AgentsConnectionCleanup")
            if connections:
                await cleanup.enter_async_context(connections())
            agent = await _call(load_agent, {"sub_agents": sub_agents}, model_path=model, endpoints=endpoints)
            if hasattr(agent, "stop_privacy_manager"):
                cleanup.callback(agent.stop_privacy_manager)
            if hasattr(agent, "close"):
                cleanup.push_async_callback(agent.close)
            if not agent.is_ready():
                raise Refusal(f"Rasa could not load {os.path.basename(model)}. Run with --verbose to see its reason.")
            if _engine_of(agent) == "mantle" and (wanted["stubs_only"] or wanted["actions_url"]):
                raise Refusal("Mantle runs its tools itself, so each would really run. Leave out --actions.", True)
            return cls(agent, cleanup.pop_all(), sources)

    def identity(self) -> Json:
        """What was loaded."""
        return {
            "model_id": self._agent.model_id,
            "rasa_version": rasa.__version__,
            "engine": self._engine,
            "uses_llm": True if self._engine == "mantle" else None,
            "warnings": list(_doubts()),
        }

    def begin(self, conversation: str) -> Callable[[], list[Json]]:
        """Make room for a conversation; the result hands out each of its events once."""
        self._cursors[conversation] = Cursor()
        return lambda: self._unreported.pop(conversation, [])

    def forget(self, conversation: str) -> None:
        """Free what we hold of a conversation."""
        self._cursors.pop(conversation, None)
        self._unreported.pop(conversation, None)

    async def release(self) -> None:
        """Close the agent's timers and its connections to MCP servers and sub-agents."""
        await self._cleanup.aclose()

    async def open(self, turn: Turn, request: Json) -> None:
        """Start the session with a message, on which Mantle's seeds must ride; then set the slots."""
        why = obstacle(request, self.domain if self._engine == "calm" else None)
        if why:
            turn.abort(why)
            return
        sender = turn.conversation.id
        logged = await self._deliver(sender, "/session_start", {**request["metadata"], **request["seeds"]})
        async with self._agent.lock_store.lock(sender):
            tracker = await self._agent.processor.get_tracker(sender)
            for name, value in request["slots"].items():
                tracker.update(SlotSet(name, value))
            await self._agent.tracker_store.save(tracker)
        await self._collect(turn, logged)

    async def send(self, turn: Turn, request: Json) -> None:
        """Deliver a message as its channel would."""
        await self._collect(turn, await self._deliver(turn.conversation.id, request["text"], request["metadata"]))

    def escaped(self, turn: Turn, error: BaseException) -> None:
        """End a turn out of which Rasa raised."""
        if is_network_failure(error):
            turn.abort(f"a service that Rasa needs is down or answered badly: {reason(error)}")
        elif own := trace(error, self._sources):
            turn.crash("Rasa", "raised", one_line(error), own)
            turn.abort()
        else:
            # It passed through none of the project's code, and we have never seen Rasa Pro run.
            turn.abort(unexpected(error))

    async def _deliver(self, sender: str, text: str, metadata: Json) -> Logged:
        with logged_failures() as logged:
            await self._agent.handle_message(user_message(sender, text, metadata))
        return logged

    async def _collect(self, turn: Turn, logged: Logged) -> None:
        sender = turn.conversation.id
        tracker = await self._agent.tracker_store.retrieve_full_tracker(sender)
        events = self._cursors[sender].advance([plain(event.as_dict()) for event in tracker.events] if tracker else [])
        self._unreported[sender] = events
        if logged.outages:
            turn.abort(logged.outages[0])
        elif not events:
            turn.abort(unexpected("its tracker shows nothing for this message; --verbose shows its log"))
        for crash in logged.crashes:
            turn.crash(**crash)


def _engine_of(agent: Any) -> str:
    named = str(getattr(agent.processor, "engine_version", "calm")).lower()
    for engine in ("mantle", "calm"):
        if engine in named:
            return engine
    raise Refusal(unexpected(f'its engine is "{named}", and neither CALM nor Mantle'))


def _doubts() -> Iterator[str]:
    oldest, this, newest = (_release(each) for each in (PRO_VERSIONS[0], rasa.__version__, PRO_VERSIONS[-1]))
    if not oldest <= this <= newest:
        yield (
            f"rasa-convsim was written for Rasa Pro {PRO_VERSIONS[0]} to {PRO_VERSIONS[-1]}, and this is "
            f"{rasa.__version__}. If a result looks wrong, compare it with a run on a server (--url)."
        )
    if is_champion_server_license():
        yield "Under a Developer licence Rasa Pro sends its telemetry, and that cannot be switched off."


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def _configuration(model: str, file: str | None) -> tuple[Any, Any]:
    """The project's endpoints and sub-agents, read by Rasa itself."""
    manager = _feature("rasa.plugin", "plugin_manager")
    if manager and hasattr(manager().hook, "init_managers"):
        manager().hook.init_managers(endpoints_file=file, model_path=model)
    configuration = _feature("rasa.core.config.configuration", "Configuration")
    if configuration is None:
        return _feature("rasa.core.utils", "AvailableEndpoints").get_instance(file), None
    path = Path(file) if file else None
    read = _call(
        configuration.initialise_endpoints, {"project_root": Path.cwd(), "model_path": model}, endpoints_path=path
    )
    if not hasattr(configuration, "initialise_sub_agents"):
        return read.endpoints, None
    return read.endpoints, configuration.initialise_sub_agents(None).available_agents


def _feature(module: str, name: str) -> Any:
    try:
        return getattr(importlib.import_module(module), name, None)
    except ModuleNotFoundError as error:
        if not module.startswith(error.name or ""):
            raise
        return None


def _call(function: Any, newer: Json, **options: Any) -> Any:
    """Call it with the options, and with those of the newer ones that this release takes."""
    taken = inspect.signature(function).parameters
    return function(**options, **{name: value for name, value in newer.items() if name in taken})
