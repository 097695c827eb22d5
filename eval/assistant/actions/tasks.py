"""What every task does when it ends."""

from __future__ import annotations

from rasa_sdk import Tracker
from rasa_sdk.events import EventType, FollowupAction, SlotSet

FORM_SLOTS = {
    "transfer_form": ("recipient", "amount", "confirmed"),
    "balance_form": ("account",),
    "block_card_form": ("card", "block_confirmed"),
}


def meant(tracker: Tracker, entity: str, value: object) -> str:
    """Rasa takes the last of two values, which is the wrong one in "I meant Bob, not Alice"."""
    text = tracker.latest_message.get("text") or ""
    named = [each for each in tracker.latest_message.get("entities", []) if each["entity"] == entity]
    kept = [each["value"] for each in named if not text[: each.get("start", 0)].lower().endswith("not ")]
    return str(kept[-1] if kept and len(named) > 1 else value)


def clear(tracker: Tracker, *forms: str) -> list[EventType]:
    return [SlotSet(slot, None) for form in forms for slot in FORM_SLOTS[form] if tracker.get_slot(slot) is not None]


def finish(tracker: Tracker, form: str) -> list[EventType]:
    """Clear a submitted form, and go back to the one that it interrupted, if any."""
    events = clear(tracker, form)
    waiting = _unfinished_forms(tracker)
    if waiting:
        events.append(FollowupAction(waiting[-1]))
    return events


def _unfinished_forms(tracker: Tracker) -> list[str]:
    """Rasa keeps no stack of forms, so rebuild one from the events, oldest first."""
    stack: list[str] = []
    for event in tracker.applied_events():
        if event["event"] == "active_loop":
            form = event["name"]
            stack = [*(other for other in stack if other != form), form] if form else stack[:-1]
        elif event["event"] == "session_started" or event.get("name") == "action_deactivate_loop":
            stack = []
    return stack
