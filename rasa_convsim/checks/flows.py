"""Assertions on flows. A form is a flow."""

from typing import Annotated, Any, ClassVar, Literal, TypeGuard

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from rasa_convsim.checks.assertion import Occurrence
from rasa_convsim.checks.verdict import listing
from rasa_convsim.conversation import Conversation, Fact, FlowChange, FlowChanged
from rasa_convsim.project import FlowName, Project
from rasa_convsim.values import Many, Text


class FlowStarted(Occurrence):
    """One of the flows started."""

    key = "flow_started"
    shorthand = "flow_ids"

    flow_ids: Annotated[Many[FlowName], Field(min_length=1)]
    operator: Annotated[Literal["any", "all"], BeforeValidator(lambda word: str(word).lower())] = "any"

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        if isinstance(data, list):
            raise ValueError('say which is meant: "{operator: any, flow_ids: [...]}", or one assertion for each flow')
        return super().spelt_out(data["flow_id"] if isinstance(data, dict) and list(data) == ["flow_id"] else data)

    @model_validator(mode="after")
    def _unambiguous(self) -> "FlowStarted":
        if len(self.flow_ids) > 1 and "operator" not in self.model_fields_set:
            raise ValueError('add "operator: any" if one of these flows is enough, or write one flow_started for each')
        if self.operator == "all" and len(self.flow_ids) > 1:
            raise ValueError('"operator: all" takes one flow; write one flow_started for each')
        return self

    @property
    def subject(self) -> str:
        return ", ".join(self.flow_ids)

    @property
    def expected(self) -> str:
        return f"{' or '.join(self.flow_ids)} to start"

    def matches(self, fact: Fact) -> bool:
        return _is(fact, "started") and fact.flow in self.flow_ids

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        return _never_started(conversation)


class FlowReached(Occurrence):
    """A flow went through one change, at a given step if one is named."""

    shorthand = "flow_id"
    change: ClassVar[FlowChange]

    flow_id: FlowName
    flow_step_id: Text | None = None

    @model_validator(mode="after")
    def _has_steps(self, info: ValidationInfo) -> "FlowReached":
        if self.flow_step_id and isinstance(info.context, Project) and self.flow_id in info.context.domain.forms:
            raise ValueError(f'"{self.flow_id}" is a form, and forms have no steps; remove "flow_step_id"')
        return self

    @property
    def subject(self) -> str:
        return self.flow_id

    @property
    def expected(self) -> str:
        return f"{self.flow_id} to be {self.change}" + (f" at step {self.flow_step_id}" if self.flow_step_id else "")

    def matches(self, fact: Fact) -> bool:
        return _is(fact, self.change) and fact.flow == self.flow_id and self.flow_step_id in (None, fact.step)

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        own = [(turn, fact) for turn, fact in conversation.facts(FlowChanged) if fact.flow == self.flow_id]
        last = conversation.turns[-1]
        waiting = last.question.slot if last.question and last.question.flow == self.flow_id else None
        if not own and not waiting:
            return _never_started(conversation)
        story = [f"it was {listing(_told(turn, fact) for turn, fact in own)}"] if own else []
        if waiting:
            return " and ".join([*story, f"it is still asking for {waiting}"]), self._tried(conversation)
        return story[0], own[-1][0]

    def _tried(self, conversation: Conversation) -> int:
        """The turn in which the user asked for this change, or else the last."""
        asked = (turn for turn in conversation.turns if turn.user and turn.user.purpose == "cancels")
        return next(asked, conversation.turns[-1]).number if self.change == "cancelled" else conversation.last_turn


class FlowCompleted(FlowReached):
    key = "flow_completed"
    change = "completed"


class FlowCancelled(FlowReached):
    key = "flow_cancelled"
    change = "cancelled"


def _is(fact: Fact, change: FlowChange) -> TypeGuard[FlowChanged]:
    return isinstance(fact, FlowChanged) and fact.change == change and not fact.undone


def _told(turn: int, fact: FlowChanged) -> str:
    step = f" at step {fact.step}" if fact.step else ""
    return f"{fact.change}{step} (turn {turn}{', then rewound' if fact.undone else ''})"


def _never_started(conversation: Conversation) -> tuple[str, int]:
    started = [(turn, fact) for turn, fact in conversation.facts(FlowChanged) if fact.change == "started"]
    if started:
        return listing(f"{fact.flow} {_told(turn, fact)}" for turn, fact in started), started[0][0]
    return "no flow started", next((turn for turn in conversation.turns if turn.user), conversation.turns[-1]).number
