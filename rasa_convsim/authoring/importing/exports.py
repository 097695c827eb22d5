"""Files of saved conversations: trackers or events, as JSON or one to a line."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.conversation.trackers import is_event
from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files.json_values import read_json_values

_ENVELOPES = ("tracker", "trackers", "conversations")


@dataclass(frozen=True)
class SavedTracker:
    """One conversation's tracker events."""

    source: Path
    line: int
    sender: str | None
    events: list[dict[str, Any]]


def read_export(path: Path) -> list[SavedTracker]:
    """Each conversation in the file. Loose events, as an event broker writes them, are sorted out by their sender."""
    whole: list[SavedTracker] = []
    loose: dict[str | None, SavedTracker] = {}
    for line, document in read_json_values(path):
        for record in _records(document):
            if is_event(record):
                sender = _sender(record)
                loose.setdefault(sender, SavedTracker(path, line, sender, [])).events.append(record)
            else:
                whole.append(_tracker(record, path, line))
    for saved in loose.values():
        if saved.sender and all(isinstance(event.get("timestamp"), int | float) for event in saved.events):
            saved.events.sort(key=lambda event: event["timestamp"])
    if not whole and not loose:
        raise InvalidFiles([FileError(path, None, "this file holds no conversation")])
    return [*whole, *loose.values()]


def _tracker(record: Any, path: Path, line: int) -> SavedTracker:
    events = record.get("events") if isinstance(record, dict) else None
    if not isinstance(events, list):
        mend = "save it from /conversations/ID/tracker?include_events=ALL"
        raise InvalidFiles(
            [FileError(path, line, f'this is neither an event nor a tracker with a list of "events"; {mend}')]
        )
    return SavedTracker(path, line, _sender(record), events)


def _sender(record: dict[str, Any]) -> str | None:
    sender = record.get("sender_id", record.get("conversation_id"))
    return None if sender is None else str(sender)


def _records(document: Any) -> list[Any]:
    if isinstance(document, dict) and not document.keys() & {"event", "events"}:
        document = next((document[key] for key in _ENVELOPES if key in document), document)
    return document if isinstance(document, list) else [document]
