"""Files of saved conversations: trackers or events, as JSON or one to a line."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.errors import Fault, InvalidFiles
from rasa_convsim.files import read_text

_ENVELOPES = ("tracker", "trackers", "conversations")
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class Saved:
    """One conversation's tracker events."""

    source: Path
    line: int
    sender: str | None
    events: list[dict[str, Any]]


def read_export(path: Path) -> list[Saved]:
    """Each conversation in the file. Loose events, as an event broker writes them, are sorted out by their sender."""
    whole: list[Saved] = []
    loose: dict[str | None, Saved] = {}
    for line, document in _documents(path):
        for record in _records(document):
            if is_event(record):
                sender = _sender(record)
                loose.setdefault(sender, Saved(path, line, sender, [])).events.append(record)
            else:
                whole.append(tracker_in(record, path, line))
    for saved in loose.values():
        if saved.sender and all(isinstance(event.get("timestamp"), int | float) for event in saved.events):
            saved.events.sort(key=lambda event: event["timestamp"])
    if not whole and not loose:
        raise InvalidFiles([Fault(path, None, "this file holds no conversation")])
    return [*whole, *loose.values()]


def tracker_in(record: Any, path: Path, line: int) -> Saved:
    """The conversation of one tracker, or its fault."""
    events = record.get("events") if isinstance(record, dict) else None
    if not isinstance(events, list):
        mend = "save it from /conversations/ID/tracker?include_events=ALL"
        raise InvalidFiles(
            [Fault(path, line, f'this is neither an event nor a tracker with a list of "events"; {mend}')]
        )
    for number, event in enumerate(events, 1):
        if not is_event(event):
            raise InvalidFiles([Fault(path, line, f'event {number} of this tracker has no kind under "event"')])
    return Saved(path, line, _sender(record), events)


def is_event(record: Any) -> bool:
    return isinstance(record, dict) and isinstance(record.get("event"), str)


def _sender(record: dict[str, Any]) -> str | None:
    sender = record.get("sender_id", record.get("conversation_id"))
    return None if sender is None else str(sender)


def _documents(path: Path) -> Iterator[tuple[int, Any]]:
    text, decoder = read_text(path), json.JSONDecoder(strict=False)
    line, began, position = 1, 0, 0
    while (start := _SPACE.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line, began = line + text.count("\n", began, start), start
        try:
            document, position = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            # In a file of lines, one that is cut short is noticed only on the next.
            place = line if start and text[start:].partition("\n")[0].strip() not in "{[" else error.lineno
            raise InvalidFiles([Fault(path, place, f"not valid JSON ({error.msg}); export it again")]) from None
        except (RecursionError, ValueError):
            raise InvalidFiles([Fault(path, line, "this JSON is too deep, or has a huge number")]) from None
        yield line, document


def _records(document: Any) -> list[Any]:
    if isinstance(document, dict) and not document.keys() & {"event", "events"}:
        document = next((document[key] for key in _ENVELOPES if key in document), document)
    return document if isinstance(document, list) else [document]
