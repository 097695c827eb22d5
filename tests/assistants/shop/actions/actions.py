"""Each action does the deed that the message's metadata gives under its name."""

from rasa_sdk import Action
from rasa_sdk.events import ActionExecuted, SessionStarted

from . import deeds


class Obedient:
    async def run(self, dispatcher, tracker, domain):
        orders = tracker.latest_message.get("metadata") or tracker.get_slot("session_started_metadata") or {}
        if "response" in orders:
            dispatcher.utter_message(response=orders["response"])
        return await getattr(deeds, orders.get(self.name(), "nothing"))(tracker)


class Do(Obedient, Action):
    def name(self):
        return "action_do"


class TakeNote(Obedient, Action):
    def name(self):
        return "action_take_note"


class ValidateOrder(Obedient, Action):
    def name(self):
        return "validate_order_form"


class AskColour(Obedient, Action):
    def name(self):
        return "action_ask_colour"

    async def run(self, dispatcher, tracker, domain):
        dispatcher.utter_message("Which colour?")
        return await super().run(dispatcher, tracker, domain)


class SessionStart(Obedient, Action):
    def name(self):
        return "action_session_start"

    async def run(self, dispatcher, tracker, domain):
        return [SessionStarted(), *await super().run(dispatcher, tracker, domain), ActionExecuted("action_listen")]
