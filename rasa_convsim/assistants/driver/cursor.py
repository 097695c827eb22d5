"""Picks the new events out of a tracker that is read whole each time."""

from __future__ import annotations

from typing import Any

from .messages import Json


class Cursor:
    """Counting is not enough: Rasa's stock stores drop a conversation's earlier sessions."""

    def __init__(self) -> None:
        self._count = 0
        self._last: Json | None = None

    def advance(self, events: list[Json]) -> list[Json]:
        """The events that follow the last one handed out."""
        fresh = events[self._start(events) :]
        if fresh:
            self._count, self._last = len(events), fresh[-1]
        return fresh

    def _start(self, events: list[Json]) -> int:
        if self._last is None:
            return 0
        places = [index + 1 for index, event in enumerate(events) if _mark(event) == _mark(self._last)]
        if places:
            return self._count if self._count in places else places[-1]
        since = self._last.get("timestamp") or 0
        return next((index for index, event in enumerate(events) if (event.get("timestamp") or 0) > since), len(events))


def _mark(event: Json) -> tuple[Any, ...]:
    return event.get("timestamp"), event.get("event"), event.get("name")
