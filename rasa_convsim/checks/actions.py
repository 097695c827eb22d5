"""Assertions on actions."""

from rasa_convsim.checks.assertion import Occurrence
from rasa_convsim.checks.verdict import listing
from rasa_convsim.conversation import ActionRan, Conversation, Fact, Said
from rasa_convsim.project import ActionName


class ActionExecuted(Occurrence):
    """The action ran."""

    key = "action_executed"
    shorthand = "name"

    name: ActionName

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
        return (f"only these ran: {ran}" if ran else "no action ran"), conversation.last_turn
