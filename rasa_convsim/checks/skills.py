"""Assertions on Mantle's skills and their ordered blocks, each of which is a flow."""

from typing import ClassVar

from rasa_convsim.checks.assertion import Occurrence
from rasa_convsim.checks.flows import FlowReached
from rasa_convsim.conversation import Conversation, Fact, FlowChange
from rasa_convsim.project import FlowName
from rasa_convsim.values import Text


class _SkillReached(Occurrence):
    shorthand = "skill_id"
    change: ClassVar[FlowChange]

    skill_id: FlowName
    step_id: Text | None = None

    @property
    def subject(self) -> str:
        return self.skill_id

    @property
    def flow(self) -> str:
        return self.skill_id

    @property
    def as_flow(self) -> FlowReached:
        return _AS_FLOW[self.change].model_construct(flow_id=self.flow, flow_step_id=self.step_id)

    @property
    def expected(self) -> str:
        return self.as_flow.expected

    def matches(self, fact: Fact) -> bool:
        return self.as_flow.matches(fact)

    def weakness(self, fact: Fact) -> str | None:
        return self.as_flow.weakness(fact)

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        return self.as_flow.instead(conversation)


class _BlockReached(_SkillReached):
    block_id: Text

    @property
    def subject(self) -> str:
        return f"{self.skill_id}/{self.block_id}"

    @property
    def flow(self) -> str:
        return f"{self.skill_id}__{self.block_id}"


class _FlowBegun(FlowReached):
    change = "started"


_AS_FLOW = {kind.change: kind for kind in FlowReached.__subclasses__()}


class SkillActivated(_SkillReached):
    key = "skill_activated"
    change = "started"


class SkillInterrupted(_SkillReached):
    key = "skill_interrupted"
    change = "interrupted"


class SkillResumed(_SkillReached):
    key = "skill_resumed"
    change = "resumed"


class SkillCancelled(_SkillReached):
    key = "skill_cancelled"
    change = "cancelled"


class SkillCompleted(_SkillReached):
    key = "skill_completed"
    change = "completed"


class OrderedBlockEntered(_BlockReached):
    key = "ordered_block_entered"
    change = "started"


class OrderedBlockInterrupted(_BlockReached):
    key = "ordered_block_interrupted"
    change = "interrupted"


class OrderedBlockResumed(_BlockReached):
    key = "ordered_block_resumed"
    change = "resumed"


class OrderedBlockCancelled(_BlockReached):
    key = "ordered_block_cancelled"
    change = "cancelled"


class OrderedBlockCompleted(_BlockReached):
    key = "ordered_block_completed"
    change = "completed"
