"""The failures that Rasa Pro, unlike Rasa Open Source, writes into the tracker."""

from __future__ import annotations

from .messages import Json
from .outages import address
from .tracebacks import shortened

_NO_ACTION_SERVER = "Couldn't connect to the server"


def failed_actions(events: list[Json]) -> list[Json]:
    """A crash for each action that is marked as having failed."""
    return [
        {"action": str(event.get("name")), "kind": "raised", "error": _error(event), "traceback": ""}
        for event in _failed(events)
        if _NO_ACTION_SERVER not in _error(event)
    ]


def outage_in(events: list[Json]) -> str | None:
    """Why the turn says nothing about the assistant, if its events tell."""
    for event in _failed(events):
        if _NO_ACTION_SERVER in _error(event):
            return f"the action server is down: {_error(event)}"
    commands = (command for event in events for command in (event.get("parse_data") or {}).get("commands") or ())
    if any(command.get("error_type") == "rasa_internal_error_default" for command in commands):
        return "the assistant's command generator failed, as it does when its LLM cannot be reached; see Rasa's log"
    return None


def _failed(events: list[Json]) -> list[Json]:
    actions = (event for event in events if event.get("event") == "action")
    return [event for event in actions if (event.get("metadata") or {}).get("execution_success") is False]


def _error(event: Json) -> str:
    return address(shortened(str(event["metadata"].get("execution_error_message") or "it failed; see Rasa's log")))
