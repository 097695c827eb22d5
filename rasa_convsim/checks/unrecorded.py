"""Actions that Rasa runs with no event, of which a tracker alone cannot show that they did not run."""

from pydantic import PrivateAttr, ValidationInfo, model_validator

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.conversation import ActionRan, Conversation, FlowChanged, Turn
from rasa_convsim.project import Project

_ON_ANY_MESSAGE = frozenset({"action_extract_slots", "action_validate_slot_mappings"})


class OnAction(Assertion):
    """An assertion whose subject is an action or a tool."""

    _mapping_actions: frozenset[str] = PrivateAttr(frozenset())

    @model_validator(mode="after")
    def _note_mapping_actions(self, info: ValidationInfo) -> "OnAction":
        if isinstance(info.context, Project):
            self._mapping_actions = info.context.mapping_actions
        return self

    def unknowable(self, conversation: Conversation) -> str | None:
        """Why the action may have run unseen, if it may."""
        for turn in conversation.turns:
            if turn.user and not turn.all_calls_seen and self._may_run_in(turn):
                return (
                    f"{self.subject} may have run in turn {turn.number}: Rasa records no event for it, "
                    "so that is seen only where Rasa Open Source is run here, not on a server or in a tracker"
                )
        return None

    def _may_run_in(self, turn: Turn) -> bool:
        name, asked = self.subject, turn.question
        forms = {fact.flow for fact in turn.facts if isinstance(fact, FlowChanged)}
        possible = {*_ON_ANY_MESSAGE, *self._mapping_actions, *(f"validate_{form}" for form in forms)}
        if asked and asked.flow:
            possible.add(f"validate_{asked.flow}")
            # A CALM flow is no action, and its questions have events of their own.
            if ActionRan(name=asked.flow) in turn.facts:
                possible |= {f"action_ask_{asked.slot}", f"action_ask_{asked.flow}_{asked.slot}"}
        return name in possible
