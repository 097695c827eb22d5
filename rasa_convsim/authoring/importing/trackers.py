"""Saved conversations: trackers or loose events in a file of JSON, and those that a server remembers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rasa_convsim.assistants import Server
from rasa_convsim.assistants.rest import Rest, Trouble, rest_client
from rasa_convsim.conversation import Turn
from rasa_convsim.conversation.trackers import MISSHAPEN, InvalidEvents, is_event, translate
from rasa_convsim.errors import AssistantUnavailable, FileError, InvalidFiles, UsageError
from rasa_convsim.files.json_values import read_json_values
from rasa_convsim.project.sections import as_map

_ENVELOPES = ("tracker", "trackers", "conversations")
# Rasa and we add these to a message; no channel sent them.
_BOOKKEEPING = {
    "is_simulation",
    "is_external",
    "model_id",
    "model_name",
    "assistant_id",
    "session_id",
    "default_language",
}


@dataclass(frozen=True)
class SavedTracker:
    """One conversation's tracker events."""

    sender: str
    events: list[dict[str, Any]]
    line: int = 1

    def turns(self) -> list[Turn]:
        """The start-up and the turns, each message as it could be sent again."""
        start, *turns = translate(self.events).turns
        messages = [event for event in self.events if event["event"] == "user"]
        return [start, *map(_as_sent, turns, messages[-len(turns) :])]


def _as_sent(turn: Turn, event: dict[str, Any]) -> Turn:
    assert turn.user is not None
    text, metadata = turn.user.text, event.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise InvalidEvents(f"{MISSHAPEN}; save it again")
    if metadata.get("is_external") and turn.understood:
        values = {entity.name: entity.value for entity in turn.understood.entities}
        text = f"/{turn.understood.intent}{json.dumps(values, ensure_ascii=False) if values else ''}"
    own = {key: value for key, value in metadata.items() if key not in _BOOKKEEPING}
    return turn.model_copy(update={"user": turn.user.model_copy(update={"text": text, "metadata": own})})


def read_export(path: Path) -> list[SavedTracker]:
    """Each conversation in the file. Loose events, as an event broker writes them, are sorted out by their sender."""
    whole: list[SavedTracker] = []
    loose: dict[str, SavedTracker] = {}
    for line, document in read_json_values(path):
        for record in map(as_map, _records(document)):
            given = record.get("sender_id", record.get("conversation_id"))
            sender = "" if given is None else str(given)
            if is_event(record):
                loose.setdefault(sender, SavedTracker(sender, [], line)).events.append(record)
            elif isinstance(record.get("events"), list):
                whole.append(SavedTracker(sender, record["events"], line))
            else:
                fault = 'this is neither an event nor a tracker with a list of "events"; save it from '
                raise InvalidFiles([FileError(path, line, fault + "/conversations/ID/tracker?include_events=ALL")])
    for saved in loose.values():
        if saved.sender and all(isinstance(event.get("timestamp"), int | float) for event in saved.events):
            saved.events.sort(key=lambda event: event["timestamp"])
    if not whole and not loose:
        raise InvalidFiles([FileError(path, None, "this file holds no conversation")])
    return [*whole, *loose.values()]


def _records(document: Any) -> list[Any]:
    if isinstance(document, dict) and not document.keys() & {"event", "events"}:
        document = next((document[key] for key in _ENVELOPES if key in document), document)
    return document if isinstance(document, list) else [document]


async def fetch(server: Server, ids: Sequence[str], timeout: float) -> list[SavedTracker]:
    """Each conversation with all its events. No message is sent."""
    async with rest_client(server, timeout) as rest:
        try:
            return [await _fetch(rest, each) for each in dict.fromkeys(ids)]
        except Trouble as trouble:
            mend = " Start it with `rasa run --enable-api`, and check the id." if trouble.status == 404 else ""
            raise AssistantUnavailable(f"{trouble}{mend}") from None


async def _fetch(rest: Rest, conversation_id: str) -> SavedTracker:
    if not conversation_id.strip(" ."):
        raise UsageError("--conversation needs the id of a conversation")
    tracker = await rest.get(f"/conversations/{quote(conversation_id, safe='')}/tracker", include_events="ALL")
    events = as_map(tracker).get("events")
    if not isinstance(events, list) or not all(map(is_event, events)):
        raise Trouble(f"{rest.url} did not answer with a tracker. Correct the URL.")
    # Rasa answers an unknown id with a fresh session.
    if not any(event["event"] == "user" for event in events):
        raise UsageError(f'the server at {rest.url} has no message in a conversation "{conversation_id}"; check the id')
    return SavedTracker(conversation_id, events)
