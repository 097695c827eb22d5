"""Rasa's own Inspector: where a server shows a conversation, and how one gets there."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote, urlencode

from rasa_convsim.assistants.protocol import Server
from rasa_convsim.assistants.rest import Rest, Trouble, rest_client
from rasa_convsim.errors import AssistantUnavailable

Event = Mapping[str, Any]

_PAGES = {"/webhooks/inspector/inspect.html": {}, "/webhooks/rest/inspect.html": {"channel": "rest"}}
_NO_NULL = {"agent_completed": "status", "agent_cancelled": "reason"}


@dataclass(frozen=True)
class Inspector:
    """A server, and the page on which it shows conversations, if a link to that would work."""

    rest: Rest
    page: str | None
    why_no_page: str | None

    def link(self, conversation_id: str) -> str | None:
        if self.page is None:
            return None
        return f"{self.rest.url}{self.page}?{urlencode({**_PAGES[self.page], 'sender': conversation_id})}"

    async def upload(self, conversation_id: str, events: Sequence[Event]) -> None:
        """Give the server a finished conversation. No action runs."""
        path = f"/conversations/{quote(conversation_id, safe='')}/tracker/events"
        try:
            tracker = await self.rest.put(path, list(map(_acceptable, events)), include_events="ALL")
        except Trouble as trouble:
            raise AssistantUnavailable(f"{conversation_id} could not be uploaded: {trouble}") from None
        if not isinstance(tracker, dict) or len(tracker.get("events") or ()) != len(events):
            raise AssistantUnavailable(f"{self.rest.url} kept only a part of {conversation_id}; is its Rasa older?")


@asynccontextmanager
async def inspector_of(server: Server, timeout: float) -> AsyncIterator[Inspector]:
    """Find out which page the server has."""
    async with rest_client(server, timeout) as rest:
        if server.token or server.jwt or server.jwt_secret or server.headers:
            yield Inspector(rest, None, "the server wants credentials, which no link may hold")
            return
        page = await _page_of(rest)
        yield Inspector(rest, page, None if page else "the server has no Inspector, which takes Rasa Pro and --inspect")


async def _page_of(rest: Rest) -> str | None:
    for path in _PAGES:
        try:
            await rest.get(path)
        except Trouble as trouble:
            # A page is a success that is not JSON.
            if trouble.status == 200:
                return path
    return None


def _acceptable(event: Event) -> Event:
    """Without the nulls that Rasa writes itself, and that its own schema then refuses."""
    intent = (event.get("parse_data") or {}).get("intent") or {}
    if "name" in intent and intent["name"] is None:
        return {**event, "parse_data": {**event["parse_data"], "intent": _without(intent, "name")}}
    key = _NO_NULL.get(event.get("event", ""))
    return _without(event, key) if key and event.get(key) is None else event


def _without(data: Event, unwanted: str) -> Event:
    return {key: value for key, value in data.items() if key != unwanted}
