"""Actions that belong to no one task."""

from __future__ import annotations

from rasa_sdk import Action, Tracker
from rasa_sdk.events import EventType, FollowupAction
from rasa_sdk.executor import CollectingDispatcher
from rasa_sdk.types import DomainDict

from . import bank, defects, tasks


class Cancel(Action):
    """Forgets every unfinished task. The rule then ends the form."""

    def name(self) -> str:
        return "action_cancel"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        if defects.traps_customer(tracker):
            return [FollowupAction(tracker.active_loop_name)]
        response = "utter_cancelled" if tracker.active_loop_name else "utter_nothing_in_progress"
        dispatcher.utter_message(response=response)
        return tasks.clear(tracker, *tasks.FORM_SLOTS)


class StrayAnswer(Action):
    """Replies to an answer or a correction that no form took."""

    def name(self) -> str:
        return "action_stray_answer"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        # The balance form ends with its only answer, so "sorry, I meant savings" has to start it again.
        if tracker.get_slot("authenticated") and any(tracker.get_latest_entity_values("account")):
            return [FollowupAction("balance_form")]
        if not tracker.active_loop_name:
            dispatcher.utter_message(response="utter_nothing_in_progress")
        elif tracker.get_slot("requested_slot") == "recipient":
            dispatcher.utter_message(response="utter_unknown_recipient", payees=", ".join(bank.PAYEES))
        else:
            dispatcher.utter_message(response="utter_not_an_answer")
        return []


class Contact(Action):
    """Picks the way to reach a person that suits the `channel` in the message's metadata."""

    def name(self) -> str:
        return "action_contact"

    def run(self, dispatcher: CollectingDispatcher, tracker: Tracker, domain: DomainDict) -> list[EventType]:
        if defects.planted("needless_fallback"):
            return [FollowupAction("action_default_fallback")]
        metadata = tracker.latest_message.get("metadata") or {}
        in_app = metadata.get("channel") == "mobile"
        dispatcher.utter_message(response="utter_contact_in_app" if in_app else "utter_contact_by_phone")
        return []
