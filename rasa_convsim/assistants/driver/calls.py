"""Notes each call of a custom action in a turn, since Rasa records no event for those made inside another action."""

from __future__ import annotations

from typing import Any, Sized

from .messages import Json, plain

CALLS_KEY = "convsim_calls"
_ACTION_EVENTS = ("action", "action_execution_rejected")


class CallLog:
    """One turn's calls, each with the number of events that the turn had by then."""

    def __init__(self, events: Sized) -> None:
        """`events` are the live tracker's."""
        self._events = events
        self._start = len(events)
        self._calls: list[tuple[int, bool, Json]] = []
        self.extracting = False
        """Rasa is filling slots from a message, and runs no action."""

    def begin(self, request: Json) -> Json:
        """Note a call. The caller adds the events that it returns."""
        call = {"name": request["next_action"], "slots": plain(request["tracker"]["slots"]), "returned": []}
        self._calls.append((len(self._events) - self._start, self.extracting, call))
        return call

    def attach(self, events: list[Json]) -> None:
        """Put each call on the event of its message, or of its action, which Rasa writes once that has run."""
        for event in events:
            if event["event"] == "user":
                event[CALLS_KEY] = []
        for position, extracting, call in list(self._calls):
            messages = [event for event in events[:position] if event["event"] == "user"]
            actions = [] if extracting else [event for event in events[position:] if event["event"] in _ACTION_EVENTS]
            # A turn that was cut short has no event for the action that was running.
            for owner in actions[:1] or (messages[-1:] if extracting else events[-1:]):
                owner.setdefault(CALLS_KEY, []).append(call)


def unknown_slots(events: Any, known: Any) -> str | None:
    """What is wrong with an action's events, if they set a slot that is not known. Rasa would only log that."""
    names = (event.get("name") for event in events if isinstance(event, dict) and event.get("event") == "slot")
    # Actions that cancel a form clear `requested_slot`, which a domain without forms lacks.
    unknown = [name for name in names if isinstance(name, str) and name not in known and name != "requested_slot"]
    return f'it sets the slot "{unknown[0]}", which is not in the domain' if unknown else None
