"""Assertions on actions. A tool is an action."""

from rasa_convsim.checks.assertion import LISTENED, Occurrence, absent, happenings
from rasa_convsim.checks.unrecorded import OnAction
from rasa_convsim.checks.verdict import Verdict, listing, weakly
from rasa_convsim.conversation import ActionRan, Conversation, Fact, InnerAction, Said, ToolCalled, call_in
from rasa_convsim.conversation.actions import MADE_TO_FAIL, REJECTED
from rasa_convsim.project import ActionName

_RUNS = (ActionRan, InnerAction, ToolCalled)


class _NamedAction(OnAction):
    shorthand = "name"
    takes_list = True

    name: ActionName

    @property
    def subject(self) -> str:
        return self.name

    def matches(self, fact: Fact) -> bool:
        if isinstance(fact, Said):
            # Stories name a retrieval action with its topic, `utter_faq/fees`, where Rasa records only `utter_faq`.
            return "/" in self.name and fact.response == self.name
        return isinstance(fact, _RUNS) and fact.name == self.name


class ActionExecuted(_NamedAction, Occurrence):
    """The action ran."""

    key = "action_executed"

    @property
    def expected(self) -> str:
        return f"{self.name} to run"

    def matches(self, fact: Fact) -> bool:
        call = call_in(fact)
        return super().matches(fact) and not (call and call.error == REJECTED)

    def weakness(self, fact: Fact) -> str | None:
        call = call_in(fact)
        return f"{self.name} ran, but failed" if call and call.is_error and call.error != MADE_TO_FAIL else None

    def check(self, conversation: Conversation) -> Verdict:
        if self.name == LISTENED.name:
            return weakly('every turn ends with "action_listen", so it proves nothing', None)
        return super().check(conversation)

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        for turn, inner in conversation.facts(InnerAction):
            if inner.name == self.name:
                return REJECTED, turn
        for turn, said in conversation.facts(Said):
            if said.response == self.name:
                return "another action sent that response, so it is no action of its own; use bot_uttered", turn
        facts = (fact for turn, fact in conversation.all_facts() if turn > 0)
        ran = listing(fact.name for fact in facts if isinstance(fact, ActionRan | ToolCalled))
        story = f"only these ran: {ran}" if ran else "no action ran"
        return self.unknowable(conversation) or story, conversation.last_turn


class ActionNotExecuted(_NamedAction):
    """The action never ran, not even to fail."""

    key = "action_not_executed"

    def matches(self, fact: Fact) -> bool:
        # A form sends its questions without recording them as actions, and they must not slip through.
        return super().matches(fact) or (isinstance(fact, Said) and fact.response == self.name)

    def check(self, conversation: Conversation) -> Verdict:
        runs = (each for each in happenings(conversation) if self.matches(each[1]))
        return absent(f"no run of {self.name}", runs, self.unknowable(conversation))
