"""Gives each action its call, and each action that ran inside another an event of its own."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

from rasa_convsim.conversation.actions import RESULT_EVENTS
from rasa_convsim.conversation.messages import Event

CALLS_KEY = "convsim_calls"
"""Under this the driver adds to an event the custom actions that were called for it: `name`, `slots`, `returned`."""

_RETURNABLE = {"slot", "bot", "active_loop", *RESULT_EVENTS}
_UNCLEAR = ("nlu_fallback", "out_of_scope")


def with_calls(events: Sequence[Event]) -> Iterator[Event]:
    """One turn's events, with `returned` on each action, and an `inner_action` at each place where one ran."""
    waiting: list[Event] = []
    intent = None
    for index, event in enumerate(events):
        while waiting and _ran_before(waiting[0], event):
            yield waiting.pop(0)
        kind, calls = event.get("event"), list(event.get(CALLS_KEY) or ())
        if kind == "user":
            intent = ((event.get("parse_data") or {}).get("intent") or {}).get("name")
        if kind in ("action", "action_execution_rejected"):
            later = (events[each] for each in range(index + 1, len(events)))
            returned = list(takewhile(_may_be_returned, later))
            own = calls.pop() if calls and calls[-1]["name"] == event.get("name") else {}
            event = {**event, "returned": returned, **own}
            if event.get("name") == "action_two_stage_fallback" and not calls:
                calls = [{"name": name} for name in _fallback_stage(intent, returned)]
        yield event
        waiting += [{**call, "event": "inner_action"} for call in calls]
    yield from waiting


def _may_be_returned(event: Event) -> bool:
    # CALM resets a flow's slots itself when the flow ends.
    return event.get("event") in _RETURNABLE and not (event.get("metadata") or {}).get("reset")


def _ran_before(call: Event, event: Event) -> bool:
    """A form starts, validates, and only then asks, but Rasa writes all its events at the end."""
    if call["name"].startswith("action_ask_"):
        return event.get("event") in ("action", "user") or event.get("name") == "requested_slot"
    return not (event.get("event") == "active_loop" and event.get("name"))


def _fallback_stage(intent: str | None, returned: list[Event]) -> list[str]:
    """Which of Rasa's actions the two-stage fallback ran: none if the user made things clear."""
    loops = [event.get("name") for event in returned if event["event"] == "active_loop"]
    if None in loops:
        return ["action_default_fallback"] if intent in _UNCLEAR else []
    if loops or intent == "nlu_fallback":
        return ["action_default_ask_affirmation"]
    return ["action_default_ask_rephrase"] if intent in _UNCLEAR else []
