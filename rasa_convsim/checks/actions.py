"""Assertions on actions. A tool is an action."""

from rasa_convsim.checks.assertion import LISTENED, Assertion, Occurrence, absent, happenings
from rasa_convsim.checks.verdict import Verdict, listing, weakly
from rasa_convsim.conversation import ActionRan, Conversation, Fact, Said, ToolCalled, call_in
from rasa_convsim.conversation.actions import MADE_TO_FAIL
from rasa_convsim.project import ActionName


class _OnAction(Assertion):
    shorthand = "name"
    takes_list = True

    name: ActionName

    @property
    def subject(self) -> str:
        return self.name

    def matches(self, fact: Fact) -> bool:
        return isinstance(fact, ActionRan | ToolCalled) and fact.name == self.name


class ActionExecuted(_OnAction, Occurrence):
    """The action ran."""

    key = "action_executed"

    @property
    def expected(self) -> str:
        return f"{self.name} to run"

    def weakness(self, fact: Fact) -> str | None:
        call = call_in(fact)
        return f"{self.name} ran, but failed" if call and call.is_error and call.error != MADE_TO_FAIL else None

    def check(self, conversation: Conversation) -> Verdict:
        if self.name == LISTENED.name:
            return weakly('every turn ends with "action_listen", so it proves nothing', None)
        return super().check(conversation)

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        for turn, said in conversation.facts(Said):
            if said.response == self.name:
                return "another action sent that response, so it is no action of its own; use bot_uttered", turn
        facts = (fact for turn, fact in conversation.all_facts() if turn > 0)
        ran = listing(fact.name for fact in facts if isinstance(fact, ActionRan | ToolCalled))
        story = f"only these ran: {ran}" if ran else "no action ran"
        if self.name.startswith(("validate_", "action_ask_")):
            story += "; Rasa does not record the actions that a form calls, so check the slot or the question instead"
        return story, conversation.last_turn


class ActionNotExecuted(_OnAction):
    """The action never ran, not even to fail."""

    key = "action_not_executed"

    def matches(self, fact: Fact) -> bool:
        # A form sends its questions without recording them as actions, and they must not slip through.
        return super().matches(fact) or (isinstance(fact, Said) and fact.response == self.name)

    def check(self, conversation: Conversation) -> Verdict:
        return absent(f"no run of {self.name}", (each for each in happenings(conversation) if self.matches(each[1])))
