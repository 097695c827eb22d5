"""Rasa Pro's agent, CALM or Mantle. None of this is a stable API, so features are looked for, not versions."""

from __future__ import annotations

import importlib
import inspect
import os
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any, Callable

import rasa
from rasa.core.agent import load_agent
from rasa.core.channels.channel import CollectingOutputChannel, UserMessage
from rasa.shared.core.events import SlotSet

from .actions import ActionRunner
from .cursor import Cursor
from .endpoint import ActionEndpoint
from .messages import Json, Refusal, plain
from .outages import is_network_failure, reason
from .pro_failures import failed_actions, outage_in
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
        self._engine = "mantle" if "mantle" in str(getattr(agent.processor, "engine_version", "")).lower() else "calm"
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
            agent = await _call(load_agent, model_path=model, endpoints=endpoints, sub_agents=sub_agents)
            if hasattr(agent, "stop_privacy_manager"):
                cleanup.callback(agent.stop_privacy_manager)
            if hasattr(agent, "close"):
                cleanup.push_async_callback(agent.close)
            if not agent.is_ready():
                raise Refusal(f"Rasa could not load {os.path.basename(model)}. Run with --verbose to see its reason.")
            return cls(agent, cleanup.pop_all(), sources)

    def identity(self) -> Json:
        """What was loaded."""
        return {
            "model_id": self._agent.model_id,
            "rasa_version": rasa.__version__,
            "engine": self._engine,
            "uses_llm": True if self._engine == "mantle" else None,
            "warnings": [],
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
        await self._deliver(sender, "/session_start", {**request["metadata"], **request["seeds"]})
        async with self._agent.lock_store.lock(sender):
            tracker = await self._agent.processor.get_tracker(sender)
            for name, value in request["slots"].items():
                tracker.update(SlotSet(name, value))
            await self._agent.tracker_store.save(tracker)
        await self._collect(turn)

    async def send(self, turn: Turn, request: Json) -> None:
        """Deliver a message as the REST channel does."""
        await self._deliver(turn.conversation.id, request["text"], request["metadata"])
        await self._collect(turn)

    def escaped(self, turn: Turn, error: BaseException) -> None:
        """End a turn out of which Rasa raised."""
        if is_network_failure(error):
            turn.abort(f"a service that Rasa needs is down or answered badly: {reason(error)}")
        else:
            turn.crash("Rasa", "raised", one_line(error), trace(error, self._sources))
            turn.abort()

    async def _deliver(self, sender: str, text: str, metadata: Json) -> None:
        channel = CollectingOutputChannel()
        await self._agent.handle_message(UserMessage(text, channel, sender, input_channel="rest", metadata=metadata))

    async def _collect(self, turn: Turn) -> None:
        sender = turn.conversation.id
        tracker = await self._agent.tracker_store.retrieve_full_tracker(sender)
        events = self._cursors[sender].advance([plain(event.as_dict()) for event in tracker.events] if tracker else [])
        self._unreported[sender] = events
        for crash in failed_actions(events):
            if not turn.knows_of_failures():
                turn.crash(**crash)
        outage = outage_in(events) if events else "Rasa recorded nothing for this message; run with --verbose"
        if outage:
            turn.abort(outage)


def _configuration(model: str, file: str | None) -> tuple[Any, Any]:
    """The project's endpoints and sub-agents, read by Rasa itself."""
    manager = _feature("rasa.plugin", "plugin_manager")
    if manager and hasattr(manager().hook, "init_managers"):
        manager().hook.init_managers(endpoints_file=file, model_path=model)
    configuration = _feature("rasa.core.config.configuration", "Configuration")
    if configuration is None:
        return _feature("rasa.core.utils", "AvailableEndpoints").get_instance(file), None
    path = Path(file) if file else None
    read = _call(configuration.initialise_endpoints, endpoints_path=path, project_root=Path.cwd(), model_path=model)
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


def _call(function: Any, **options: Any) -> Any:
    """Call it with those of the options that this release takes."""
    taken = inspect.signature(function).parameters
    return function(**{name: value for name, value in options.items() if name in taken})
