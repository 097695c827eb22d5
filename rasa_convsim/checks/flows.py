"""Assertions on flows. A form is a flow."""

from typing import Annotated, Any, ClassVar, Literal, TypeGuard

from pydantic import BeforeValidator, Field, ValidationInfo, model_validator

from rasa_convsim.checks.assertion import Assertion, Occurrence, absent
from rasa_convsim.checks.verdict import Verdict, listing
from rasa_convsim.conversation import Conversation, Fact, FlowChange, FlowChanged
from rasa_convsim.project import FlowName, Project
from rasa_convsim.values import Many, Text

Operator = Annotated[Literal["any", "all"], BeforeValidator(lambda word: str(word).lower())]


class FlowStarted(Occurrence):
    """One of the flows started."""

    key = "flow_started"
    shorthand = "flow_ids"

    flow_ids: Annotated[Many[FlowName], Field(min_length=1)]
    operator: Operator = "any"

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
        domain = info.context.domain if isinstance(info.context, Project) else None
        if self.flow_step_id and domain and self.flow_id in domain.forms.keys() - domain.flows:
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

    def weakness(self, fact: Fact) -> str | None:
        hollow = isinstance(fact, FlowChanged) and fact.after_cancel
        return f"{self.flow_id} was cancelled, which Rasa also records as a completion" if hollow else None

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


class FlowInterrupted(FlowReached):
    key = "flow_interrupted"
    change = "interrupted"


class FlowResumed(FlowReached):
    key = "flow_resumed"
    change = "resumed"


class FlowNotStarted(Assertion):
    """The flow never started, not even in a turn that was rewound."""

    key = "flow_not_started"
    shorthand = "flow_id"
    takes_list = True

    flow_id: FlowName

    @property
    def subject(self) -> str:
        return self.flow_id

    def check(self, conversation: Conversation) -> Verdict:
        changes = conversation.facts(FlowChanged)
        starts = ((turn, fact) for turn, fact in changes if (fact.flow, fact.change) == (self.flow_id, "started"))
        return absent(f"no start of {self.flow_id}", starts)


class ClarificationContains(Occurrence):
    """The assistant asked which flow was meant, offering just these or, with `any`, one of them."""

    key = "pattern_clarification_contains"

    flow_ids: Many[FlowName] = ()
    operator: Operator = "all"
    names: Many[Text] = ()
    """The flows' display names, which a bare list gives."""

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        return data if isinstance(data, dict) else {"names": data}

    @model_validator(mode="after")
    def _names_flows(self) -> "ClarificationContains":
        if bool(self.flow_ids) == bool(self.names):
            raise ValueError('give "{operator: all, flow_ids: [...]}", or a list of the flows\' names')
        return self

    @property
    def subject(self) -> str:
        return ", ".join(self.flow_ids or self.names)

    @property
    def expected(self) -> str:
        return f"a clarification that offers {'any of' if self.operator == 'any' else 'just'} {self.subject}"

    def matches(self, fact: Fact) -> bool:
        if not _is(fact, "started"):
            return False
        wanted, offered = set(self.flow_ids or self.names), set(self._offered(fact))
        return bool(wanted & offered) if self.operator == "any" else wanted == offered

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        for turn, fact in conversation.facts(FlowChanged):
            if offered := self._offered(fact):
                return f"it offered {', '.join(offered)}", turn
        return "the assistant never asked which flow was meant", conversation.last_turn

    def _offered(self, fact: FlowChanged) -> tuple[str, ...]:
        return fact.offered if self.flow_ids else fact.offered_names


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
