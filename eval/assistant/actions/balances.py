"""Telling an account's balance."""

from __future__ import annotations

from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import EventType
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from . import bank, defects, tasks


class ValidateBalanceForm(FormValidationAction):
    def name(self) -> str:
        return "validate_balance_form"

    def validate_account(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        account = str(value).lower()
        if account in bank.BALANCES:
            return {"account": account}
        dispatcher.utter_message(response="utter_unknown_account")
        return {"account": None}


class TellBalance(Action):
    def name(self) -> str:
        return "action_tell_balance"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        balance = bank.BALANCES[tracker.get_slot("account")]
        if defects.planted("unfilled_response"):
            dispatcher.utter_message(response="utter_balance")
        elif not defects.planted("silent_action"):
            dispatcher.utter_message(response="utter_balance", balance=bank.dollars(balance))
        return tasks.finish(tracker, "balance_form")
