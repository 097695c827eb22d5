"""Rasa Open Source's agent, wired to our store and to the local actions."""

from __future__ import annotations

import os
from contextlib import nullcontext
from functools import partial
from typing import Any, Callable, Iterator

import rasa
from rasa.core.agent import Agent
from rasa.shared.core.events import SlotSet
from rasa.utils.endpoints import EndpointConfig

from .actions import ActionRunner
from .calls import CallLog
from .channels import output_channel, user_message
from .edition import is_known, is_rasas_own
from .endpoint import ActionEndpoint
from .failures import Failures
from .graphs import run_graph_directly
from .messages import Json, Refusal, split_channel
from .overheads import spare_overheads
from .responses import WatchedGenerator
from .sources import Sources
from .start_checks import obstacle
from .store import HistoryStore
from .turns import CURRENT_TURN, Turn
from .weights import loading_without_training


class LoadedAgent:
    """One model. Rasa gets no endpoint but `nlg`, so the project's stores, broker and model server stay untouched."""

    def __init__(self, model: str, endpoints: Json, actions: ActionRunner, sources: Sources, shortcuts: bool) -> None:
        shortcuts = shortcuts and is_known(rasa.__version__)
        spare_overheads(shortcuts)
        self._store = HistoryStore()
        self._actions = actions
        self._endpoints = endpoints
        endpoint = ActionEndpoint(actions, endpoints)
        with loading_without_training() if shortcuts else nullcontext():
            self._agent = Agent.load(
                model,
                generator=EndpointConfig.from_dict(endpoints["nlg"]) if endpoints["nlg"] else None,
                tracker_store=self._store,
                action_endpoint=endpoint,
            )
        self._processor = self._agent.processor
        if self._processor.model_metadata.training_type.name == "NLU":
            # It would answer nothing, and so satisfy every check that something does not happen.
            raise Refusal(
                f"{os.path.basename(model)} is an NLU-only model, which cannot hold a conversation. "
                "Give the project a domain and rules or stories, and run again with --train."
            )
        if shortcuts:
            run_graph_directly(self._processor.graph_runner)
        self._processor.nlg = WatchedGenerator(self._agent.nlg)
        self._processor.handle_reminder = _ignore_reminder
        self._processor.run_action_extract_slots = partial(_extracting, self._processor.run_action_extract_slots)
        self.domain = self._agent.domain
        endpoint.slots = {slot.name for slot in self.domain.slots}
        self._failures = Failures(self._processor, sources)
        components = [node.uses for node in self._processor.model_metadata.predict_schema.nodes.values()]
        self.is_all_rasas = (
            all(map(is_rasas_own, [*components, *map(type, self.domain.slots)])) and not endpoints["nlg"]
        )

    def identity(self) -> Json:
        """What was loaded, and what about it may make a sound assistant look broken."""
        return {
            "model_id": self._agent.model_id,
            "rasa_version": rasa.__version__,
            "engine": "open_source",
            # An NLG server may word replies with an LLM. Chance in the project's own code shows when a run is repeated.
            "uses_llm": None if self._endpoints["nlg"] else False,
            "warnings": list(self._doubts()),
        }

    def begin(self, conversation: str) -> Callable[[], list[Json]]:
        """Make room for a conversation; the result hands out each of its events once."""
        return self._store.begin(conversation).new_events

    def forget(self, conversation: str) -> None:
        """Free a conversation's history."""
        self._store.forget(conversation)

    def escaped(self, turn: Turn, error: BaseException) -> None:
        """End a turn out of which Rasa raised."""
        self._failures.escaped(turn, error)

    async def open(self, turn: Turn, request: Json) -> None:
        """Start the session, then set the slots: the other way round, Rasa would never start it."""
        why = obstacle(request, self.domain)
        if why:
            turn.abort(why)
            return
        channel, metadata = split_channel(request["metadata"])
        await self._log_calls(turn)
        tracker = await self._processor.fetch_tracker_with_initial_session(
            turn.conversation.id, output_channel(channel), metadata or None
        )
        await self._set(tracker, request["slots"])

    async def _log_calls(self, turn: Turn) -> None:
        turn.log = CallLog((await self._store.retrieve(turn.conversation.id)).events)

    async def _set(self, tracker: Any, slots: Json) -> None:
        for name, value in slots.items():
            tracker.update(SlotSet(name, value), self.domain)
        await self._processor.save_tracker(tracker)

    async def send(self, turn: Turn, request: Json) -> None:
        """Deliver a message as its channel would."""
        erased = turn.conversation.injection.erased()
        if erased:
            await self._set(await self._processor.get_tracker(turn.conversation.id), erased)
            turn.conversation.new_events()  # Not the assistant's doing, so no check may see them.
        await self._log_calls(turn)
        await self._agent.handle_message(user_message(turn.conversation.id, request["text"], request["metadata"]))

    def _doubts(self) -> Iterator[str]:
        metadata = self._processor.model_metadata
        if metadata.training_type.name == "CORE":
            yield "The model has no NLU, so it understands only payloads such as /greet. Add NLU data and use --train."
        custom = [name for name in self.domain.user_actions if not name.startswith("utter_")]
        elsewhere = self._endpoints["actions_url"] or self._endpoints["stubs_only"]
        if custom and not elsewhere and not self._actions.names():
            yield (
                f"The domain lists custom actions, such as {custom[0]}, but the project has no code for any. "
                "Put it in an `actions` package, or name its module as `actions_module` in endpoints.yml."
            )
        ducklings = [node for node in metadata.predict_schema.nodes.values() if "Duckling" in node.uses.__name__]
        if any(not node.config.get("url") for node in ducklings) and not os.environ.get("RASA_DUCKLING_HTTP_URL"):
            yield "The pipeline has Duckling but no URL for it, so it finds no entities. Set RASA_DUCKLING_HTTP_URL."


async def _extracting(extract: Any, *args: Any) -> Any:
    turn = CURRENT_TURN.get()
    log = turn.log if turn and turn.log else CallLog(())
    log.extracting = True
    try:
        return await extract(*args)
    finally:
        log.extracting = False


async def _ignore_reminder(*_: Any) -> None:
    """A reminder fires by the wall clock, so the same seed would no longer give the same conversation."""
