"""Conversations that a running server remembers."""

from collections.abc import Sequence
from pathlib import Path
from urllib.parse import quote

from rasa_convsim.assistants import Server
from rasa_convsim.assistants.rest import Rest, Trouble, rest_client
from rasa_convsim.authoring.importing.exports import SavedTracker
from rasa_convsim.conversation.trackers import is_event
from rasa_convsim.errors import AssistantUnavailable, UsageError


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
    events = tracker.get("events") if isinstance(tracker, dict) else None
    if not isinstance(events, list) or not all(map(is_event, events)):
        raise Trouble(f"{rest.url} did not answer with a tracker. Correct the URL.")
    # Rasa answers an unknown id with a fresh session.
    if not any(event["event"] == "user" for event in events):
        raise UsageError(f'the server at {rest.url} has no message in a conversation "{conversation_id}"; check the id')
    return SavedTracker(Path("server"), 1, conversation_id, events)
