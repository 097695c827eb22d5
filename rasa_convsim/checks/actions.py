"""Assertions on actions."""

from pydantic import field_validator

from rasa_convsim.checks.assertion import Occurrence
from rasa_convsim.checks.verdict import listing
from rasa_convsim.conversation import ActionRan, Conversation, Fact, Said
from rasa_convsim.project import ActionName


class ActionExecuted(Occurrence):
    """The action ran."""

    key = "action_executed"
    shorthand = "name"

    name: ActionName

    @field_validator("name")
    @classmethod
    def _is_recorded(cls, name: str) -> str:
        if name == "action_listen":
            raise ValueError('every turn ends with "action_listen", so it proves nothing; use "steps" to check by turn')
        return name

    @property
    def subject(self) -> str:
        return self.name

    @property
    def expected(self) -> str:
        return f"{self.name} to run"

    def matches(self, fact: Fact) -> bool:
        return isinstance(fact, ActionRan) and fact.name == self.name

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        for turn, said in conversation.facts(Said):
            if said.response == self.name:
                return "another action sent that response, so it is no action of its own; use bot_uttered", turn
        ran = listing(fact.name for turn, fact in conversation.facts(ActionRan) if turn > 0)
        story = f"only these ran: {ran}" if ran else "no action ran"
        if self.name.startswith(("validate_", "action_ask_")):
            story += "; Rasa does not record the actions that a form calls, so check the slot or the question instead"
        return story, conversation.last_turn
