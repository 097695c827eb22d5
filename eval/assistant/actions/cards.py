"""Blocking a lost or stolen card."""

from __future__ import annotations

from typing import Any

from rasa_sdk import Action, FormValidationAction, Tracker
from rasa_sdk.events import EventType
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from . import bank, tasks


class ValidateBlockCardForm(FormValidationAction):
    def name(self) -> str:
        return "validate_block_card_form"

    def validate_card(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        card = tasks.meant(tracker, "card", value).lower()
        if card in bank.CARD_DIGITS:
            return {"card": card}
        dispatcher.utter_message(response="utter_unknown_card")
        return {"card": None}

    def validate_block_confirmed(
        self, value: Any, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict
    ) -> dict[str, Any]:
        return {"block_confirmed": value is True}


class BlockCard(Action):
    def name(self) -> str:
        return "action_block_card"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        if tracker.get_slot("block_confirmed"):
            dispatcher.utter_message(response="utter_card_blocked", digits=bank.CARD_DIGITS[tracker.get_slot("card")])
        else:
            dispatcher.utter_message(response="utter_card_kept")
        return tasks.finish(tracker, "block_card_form")
