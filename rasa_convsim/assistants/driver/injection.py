"""Keeps a scenario's initial slots from being rewound with the first message."""

from __future__ import annotations

from typing import Iterable

from .messages import Json


class Injection:
    """A rewind, as after a core fallback, also undoes all between the message and the `action_listen` before it."""

    def __init__(self, slots: Json) -> None:
        self._slots = slots
        self._messages = 0
        self._erased = False

    def watch(self, events: Iterable[Json]) -> None:
        """Follow the events of a turn after the opening."""
        for event in events:
            if event["event"] == "user":
                self._messages += 1
            elif event["event"] == "rewind":
                self._messages = max(self._messages - 1, 0)
                self._erased = self._erased or not self._messages
            elif event["event"] in ("restart", "session_started", "reset_slots"):
                self._slots = {}
            elif event["event"] == "slot" and not self._messages:
                self._slots = {name: value for name, value in self._slots.items() if name != event["name"]}

    def erased(self) -> Json:
        """The slots to set again before the next message."""
        erased, self._erased = self._erased, False
        return self._slots if erased else {}
