"""The `Assistant` protocol on top of a running Rasa server."""

import re
from collections.abc import AsyncIterator, Awaitable, Iterator, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any
from urllib.parse import quote

from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.driver.calls import unknown_slots
from rasa_convsim.assistants.driver.cursor import Cursor
from rasa_convsim.assistants.driver.injection import Injection
from rasa_convsim.assistants.driver.messages import split_channel
from rasa_convsim.assistants.protocol import NO_STUBS, Assistant, Engine, Identity, Reply, Server, Start
from rasa_convsim.assistants.rest import Rest, Trouble, rest_client
from rasa_convsim.conversation import Crash
from rasa_convsim.errors import AssistantUnavailable
from rasa_convsim.project.builtin import BOOKKEEPING_SLOTS, KNOWLEDGE_BASE_SLOTS, PRO_SLOTS
from rasa_convsim.project.sections import as_list, as_map

_WEBHOOK = "/webhooks/rest/webhook"
_UNSEEN = "A running server hides crashes of custom actions: they show only as missing replies and slots."


@asynccontextmanager
async def served(server: Server, turn_timeout: float) -> AsyncIterator[Assistant]:
    """The assistant behind a URL, once it is known to have all that a test needs."""
    async with rest_client(server, turn_timeout) as rest:
        try:
            identity = await _identify(rest)
        except Trouble as trouble:
            raise AssistantUnavailable(str(trouble)) from None
        yield _ServedAssistant(rest, identity)


@dataclass
class _Talk:
    path: str
    injection: Injection
    cursor: Cursor = field(default_factory=Cursor)
    cut_short: bool = False


@dataclass(frozen=True)
class _ServedAssistant:
    rest: Rest
    identity: Identity
    talks: dict[str, _Talk] = field(default_factory=dict)

    async def open(self, conversation_id: str, start: Start) -> Reply:
        """Start the session, then inject the slots."""
        if why := self._obstacle(conversation_id, start):
            return Reply(outage=why)
        path = f"/conversations/{quote(conversation_id, safe='')}"
        talk = self.talks[conversation_id] = _Talk(path, Injection(dict(start.slots)))
        return await self._turn(talk, self._open(conversation_id, talk, start))

    async def send(self, conversation_id: str, text: str, metadata: Mapping[str, Any]) -> Reply:
        """Deliver one message, once."""
        talk = self.talks.get(conversation_id)
        if talk is None:
            return Reply(outage=f'no conversation "{conversation_id}" is open')
        if talk.cut_short:
            return Reply(outage="an earlier turn of this conversation was cut short")
        return await self._turn(talk, self._send(conversation_id, talk, text, metadata))

    async def close(self, conversation_id: str) -> None:
        """Forget the conversation. The server keeps its tracker."""
        self.talks.pop(conversation_id, None)

    def _obstacle(self, conversation_id: str, start: Start) -> str | None:
        if conversation_id in self.talks:
            return f'a conversation "{conversation_id}" is open already'
        if start.stubs or start.failing:
            return NO_STUBS
        channel, _ = split_channel(start.metadata)
        if channel != "rest" and (self.identity.engine == "mantle" or _may_vary_by(channel, self.identity.domain)):
            return (
                f'a server answers over REST with the general responses, and never with those for "{channel}". '
                "Run this scenario without --url or --env"
            )
        if self.identity.domain is None or self.identity.engine == "mantle":
            return None
        own = PRO_SLOTS if self.identity.engine == "calm" else frozenset()
        unknown = sorted(set(start.slots) - set(self.identity.domain.get("slots") or ()) - own)
        return f'the server\'s model has no slot "{unknown[0]}" to set' if unknown else None

    async def _open(self, sender: str, talk: _Talk, start: Start) -> list[Json]:
        if self.identity.engine == "open_source":
            await self._start_once(talk, split_channel(start.metadata)[1])
        else:
            await self._deliver(sender, "/session_start", {**start.metadata, **start.seeds})
        # Read before the slots are set: a stock store would by then have dropped all but the latest session.
        events = await self._new_events(talk)
        if start.slots:
            await self._append(talk, _slot_events(start.slots))
            events += await self._new_events(talk)
        return events

    async def _start_once(self, talk: _Talk, metadata: Mapping[str, Any]) -> None:
        # As a first message, `/session_start` would run the start action twice; any other way in gives it no metadata.
        # So the tracker is given an empty session, which keeps Rasa from starting one, and the action is run by name.
        empty = [
            {"event": "action", "name": "action_session_start"},
            {"event": "session_started"},
            {"event": "action", "name": "action_listen"},
        ]
        slots = {"session_started_metadata": dict(metadata)} if metadata else {}
        state = await self._append(talk, [*empty, *_slot_events(slots)])
        talk.cursor.advance(_events_of(state)[: len(empty)])
        await self.rest.post(f"{talk.path}/execute", {"name": "action_session_start"})

    async def _send(self, sender: str, talk: _Talk, text: str, metadata: Mapping[str, Any]) -> list[Json]:
        if erased := talk.injection.erased():
            await self._append(talk, _slot_events(erased))
            await self._new_events(talk)
        await self._deliver(sender, text, metadata)
        events = await self._new_events(talk)
        if not any(event["event"] == "user" for event in events):
            # The webhook answers 200 whatever went wrong, and silence would satisfy every negative check.
            raise Trouble(
                f"the server at {self.rest.url} took the message, but its tracker does not show it. See the server's "
                "log; if it has several replicas, they must share a tracker store"
            )
        talk.injection.watch(events)
        return events

    async def _deliver(self, sender: str, text: str, metadata: Mapping[str, Any]) -> None:
        channel, rest = split_channel(metadata)
        chosen = {} if channel == "rest" else {"input_channel": channel}
        await self.rest.post(_WEBHOOK, {"sender": sender, "message": text, "metadata": rest or None, **chosen})

    async def _append(self, talk: _Talk, events: list[Json]) -> Any:
        return await self.rest.post(f"{talk.path}/tracker/events", events, include_events="ALL")

    async def _new_events(self, talk: _Talk) -> list[Json]:
        return talk.cursor.advance(_events_of(await self.rest.get(f"{talk.path}/tracker", include_events="ALL")))

    async def _turn(self, talk: _Talk, work: Awaitable[list[Json]]) -> Reply:
        talk.cut_short = True
        try:
            events = await work
        except Trouble as trouble:
            return Reply(outage=str(trouble))
        talk.cut_short = False
        return Reply(tuple(events), tuple(self._slot_faults(events)))

    def _slot_faults(self, events: list[Json]) -> Iterator[Crash]:
        """A crash for each action that set a slot which the model does not have. Rasa Pro adds slots of its own."""
        if self.identity.domain is None or self.identity.engine != "open_source":
            return
        known = {*as_map(self.identity.domain.get("slots")), *BOOKKEEPING_SLOTS, *KNOWLEDGE_BASE_SLOTS}
        action = "a slot mapping's action"
        for event in events:
            action = str(event.get("name")) if event["event"] == "action" else action
            if fault := unknown_slots([event], known):
                yield Crash(action=action, kind="invalid_reply", error=fault)


def _may_vary_by(channel: str, domain: Mapping[str, Any] | None) -> bool:
    if domain is None:
        return True
    variations = (each for response in as_map(domain.get("responses")).values() for each in as_list(response))
    return any(as_map(each).get("channel") == channel for each in variations)


def _slot_events(slots: Mapping[str, Any]) -> list[Json]:
    return [{"event": "slot", "name": name, "value": value} for name, value in slots.items()]


def _events_of(tracker: Any) -> list[Json]:
    events = tracker.get("events") if isinstance(tracker, dict) else None
    if not isinstance(events, list) or not all(isinstance(event, dict) and "event" in event for event in events):
        raise Trouble("the server's answer is not a tracker with events")
    return events


async def _identify(rest: Rest) -> Identity:
    status = await _status(rest)
    await _require_webhook(rest)
    version = str((await _optional(rest, "/version", dict) or {}).get("version", "unknown"))
    domain, flows = await _optional(rest, "/domain", dict), await _optional(rest, "/flows", list)
    engine = _engine(status, version, flows is not None)
    return Identity(
        model=PurePath(str(status["model_file"])).name,
        model_id=str(status.get("model_id", "")),
        rasa_version=version,
        warnings=(_UNSEEN,) if engine == "open_source" else (),
        engine=engine,
        uses_llm=True if engine == "mantle" else None,
        url=rest.url,
        domain=domain if domain is None or flows is None else {**domain, "flows": flows},
    )


async def _status(rest: Rest) -> Json:
    try:
        status = await rest.get("/status")
    except Trouble as trouble:
        if trouble.status != 404:
            raise
        raise Trouble(
            f"the server at {rest.url} has no HTTP API, through which trackers are read. "
            "Start it with `rasa run --enable-api`, and give the URL of its root, not of a webhook."
        ) from None
    if not isinstance(status, dict) or "model_file" not in status:
        raise Trouble(f"{rest.url}/status did not answer as Rasa does. Correct the URL.")
    return status


async def _require_webhook(rest: Rest) -> None:
    try:
        await rest.get(_WEBHOOK)
    except Trouble as trouble:
        # Where the channel is on, the answer to a GET is 405.
        if trouble.status == 404:
            raise Trouble(
                f"the server at {rest.url} has no REST channel. Add `rest:` to its credentials.yml and start it again."
            ) from None


async def _optional(rest: Rest, path: str, kind: type) -> Any:
    try:
        found = await rest.get(path)
    except Trouble as trouble:
        if trouble.status is None or trouble.passing:
            raise
        return None
    return found if isinstance(found, kind) else None


def _engine(status: Json, version: str, has_flows: bool) -> Engine:
    if "mantle" in str(status.get("engine_version", "")).lower():
        return "mantle"
    # Rasa Open Source ends at 3.6.
    later = [int(number) for number in re.findall(r"\d+", version)[:2]] > [3, 6]
    return "calm" if has_flows or later or "engine_version" in status else "open_source"
