"""Sending money to a saved payee."""

from __future__ import annotations

import re
from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import EventType
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from . import bank, defects, ledger, tasks

DOLLARS_AND_CENTS = re.compile(r"(\d+|\d{1,3}(,\d{3})+)(\.\d{1,2})?")


class ValidateTransferForm(FormValidationAction):
    def name(self) -> str:
        return "validate_transfer_form"

    def validate_recipient(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        if defects.forgets_recipient(tracker):
            return {"recipient": None}
        recipient = tasks.meant(tracker, "recipient", value).title()
        if recipient in bank.PAYEES:
            return {"recipient": recipient}
        dispatcher.utter_message(response="utter_unknown_recipient", payees=", ".join(bank.PAYEES))
        return {"recipient": None}

    def validate_amount(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        text = str(defects.stale_amount(tracker) or value)
        amount = float(text.replace(",", "")) if DOLLARS_AND_CENTS.fullmatch(text) else None
        balance = bank.BALANCES["checking"]
        if not amount:
            dispatcher.utter_message(response="utter_invalid_amount")
        elif amount > bank.TRANSFER_LIMIT:
            dispatcher.utter_message(response="utter_over_limit", limit=bank.dollars(bank.TRANSFER_LIMIT))
        elif amount > balance:
            dispatcher.utter_message(response="utter_over_balance", balance=bank.dollars(balance))
        else:
            return {"amount": amount}
        return {"amount": None}

    def validate_confirmed(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        return {"confirmed": value is True}


class AskConfirmed(Action):
    """Asks through an action because a response cannot format the amount."""

    def name(self) -> str:
        return "action_ask_confirmed"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        dispatcher.utter_message(response="utter_ask_confirmed", **_summary(tracker))
        return []


class Transfer(Action):
    def name(self) -> str:
        return "action_transfer"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        if tracker.get_slot("confirmed"):
            defects.crash_on_payment()
            for _ in range(2 if defects.planted("double_debit") else 1):
                ledger.debit(tracker.sender_id, tracker.get_slot("amount"))
            dispatcher.utter_message(response="utter_transfer_sent", **_summary(tracker))
        else:
            dispatcher.utter_message(response="utter_transfer_declined")
        return tasks.finish(tracker, "transfer_form")


def _summary(tracker: Tracker) -> dict[str, str]:
    return {"amount": bank.dollars(tracker.get_slot("amount")), "recipient": tracker.get_slot("recipient")}
