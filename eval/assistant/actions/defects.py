"""Defects planted on purpose, to show what a failing test looks like.

Set BANK_DEFECT to switch one on. It is read whenever an action runs, so the model needs no retraining.

ignored_correction  The validator puts the earlier amount back.
repeated_question   A recipient given up front is forgotten, and asked for again.
crashing_action     action_transfer raises when it should send the money.
inescapable_form    Cancelling does not end the form, which asks again.
silent_action       action_tell_balance says nothing.
unfilled_response   action_tell_balance leaves {balance} out of its response.
needless_fallback   action_contact falls back on a request that was understood.
double_debit        action_transfer says the right amount, and books it twice.
"""

from __future__ import annotations

import os

from rasa_sdk import Tracker

DEFECTS = (
    "ignored_correction",
    "repeated_question",
    "crashing_action",
    "inescapable_form",
    "silent_action",
    "unfilled_response",
    "needless_fallback",
    "double_debit",
)


def planted(defect: str) -> bool:
    chosen = os.environ.get("BANK_DEFECT", "")
    if chosen and chosen not in DEFECTS:
        raise ValueError(f"BANK_DEFECT is {chosen!r}. Unset it, or choose one of: {', '.join(DEFECTS)}.")
    return chosen == defect


def stale_amount(tracker: Tracker) -> float | None:
    """The amount from before the latest message, if `ignored_correction` is to put it back."""
    if not planted("ignored_correction"):
        return None
    amount = earlier = None
    for event in tracker.applied_events():
        if event["event"] == "user":
            earlier = amount
        elif event["event"] == "slot" and event["name"] == "amount":
            amount = event["value"]
    return earlier


def forgets_recipient(tracker: Tracker) -> bool:
    opens_transfer = tracker.latest_message["intent"].get("name") == "transfer_money"
    return planted("repeated_question") and opens_transfer and tracker.get_slot("requested_slot") is None


def crash_on_payment() -> None:
    if planted("crashing_action"):
        raise KeyError("routing_number")


def traps_customer(tracker: Tracker) -> bool:
    return planted("inescapable_form") and tracker.active_loop_name is not None
