"""CALM's events: flows, which stand on a stack, and MCP tool calls."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from rasa_convsim.conversation.facts import FlowChanged, ToolCalled
from rasa_convsim.conversation.messages import Event
from rasa_convsim.project.builtin import STEERING_TOOLS

FLOW_EVENTS = ("flow_started", "flow_interrupted", "flow_resumed", "flow_cancelled", "flow_completed")
COLLECTING = "pattern_collect_information"


@dataclass(frozen=True)
class Stack:
    """The flows that have begun and not ended, the running one last."""

    flows: tuple[str, ...] = ()
    cancelled: frozenset[str] = frozenset()
    collecting: Mapping[str, str | None] = field(default_factory=dict)
    """For each flow that has come to a `collect` step, its slot, or None once that is over. The latest is last."""
    callers: Mapping[str, str] = field(default_factory=dict)
    """For each flow, the outermost one that waits for it at a `call` step, or else itself."""

    @property
    def running(self) -> str | None:
        """The user's task, whatever pattern stands above it."""
        return next((flow for flow in reversed(self.flows) if not flow.startswith("pattern_")), None)

    @property
    def asked(self) -> str | None:
        """The slot of the `collect` step at which the topmost flow stands."""
        return self.collecting.get(self._top)

    @property
    def _top(self) -> str:
        return next((flow for flow in reversed(self.flows) if flow != COLLECTING), "")

    def with_context(self, event: Event) -> "Stack":
        """The state with what only a flow's raw event tells: who called the flow, and which question is open."""
        kind, flow, context = event["event"], str(event.get("flow_id")), event.get("metadata") or {}
        if kind == "flow_started" and flow == COLLECTING:
            return self._asking({self._top: str(context["collect"])}) if context.get("collect") else self
        if kind == "flow_completed" and flow == COLLECTING:
            # A cancelled flow's question ends after the flow itself, when another is on top already.
            waiting = [each for each, slot in self.collecting.items() if slot and each in (self._top, *self.cancelled)]
            return self._asking(dict.fromkeys(waiting[-1:]))
        if kind == "flow_resumed":
            return self._asking(
                {each: slot for each, slot in self.collecting.items() if each in self._with_calls(flow)}
            )
        if kind == "flow_started":
            caller = self._outermost(self._top) if context.get("frame_type") == "call" else flow
            begun = replace(self, callers={**self.callers, flow: caller})
            return begun._asking({flow: None}) if flow in self.collecting else begun
        return self

    def _asking(self, latest: Mapping[str, str | None]) -> "Stack":
        earlier = {flow: slot for flow, slot in self.collecting.items() if flow not in latest}
        return replace(self, collecting={**earlier, **latest})

    def after(self, fact: FlowChanged) -> tuple["Stack", list[FlowChanged]]:
        """The next state, and the change as it should be told."""
        if fact.change == "completed" and fact.flow in self.cancelled:
            hollow = fact.model_copy(update={"after_cancel": True})
            return replace(self, cancelled=self.cancelled - {fact.flow}), [hollow]
        if fact.change == "interrupted":
            return self, [fact]
        moved = self._with_calls(fact.flow) if fact.change in ("cancelled", "resumed") else (fact.flow,)
        others = tuple(flow for flow in self.flows if flow not in moved)
        if fact.change == "cancelled":
            unnamed = (FlowChanged(flow=flow, change="cancelled") for flow in moved if flow != fact.flow)
            return replace(self, flows=others, cancelled=self.cancelled.union(moved)), [fact, *unnamed]
        runs = fact.change in ("started", "resumed") and not fact.block_of
        return replace(self, flows=others + moved if runs else others, cancelled=self.cancelled - {fact.flow}), [fact]

    def _with_calls(self, flow: str) -> tuple[str, ...]:
        """Flows that call each other are cancelled and resumed as one, though Rasa names only one of them."""
        if flow not in self.flows:
            return (flow,)
        return tuple(each for each in self.flows if self._outermost(each) == self._outermost(flow))

    def _outermost(self, flow: str) -> str:
        return self.callers.get(flow, flow)


def validates(action: str) -> bool:
    """Whether the action rules on a value that was just given."""
    return action == "action_run_slot_rejections" or action.startswith("validate_")


def flow_changed(event: Event) -> FlowChanged:
    """What a `flow_...` event says."""
    flow = str(event.get("flow_id"))
    context = (event.get("metadata") or {}) if flow == "pattern_clarification" else {}
    return FlowChanged(
        flow=flow,
        change=event["event"].removeprefix("flow_"),
        step=event.get("step_id"),
        offered=_texts(context.get("clarification_ids")),
        offered_names=_texts(context.get("names")),
    )


def tool_called(event: Event, running: str | None) -> ToolCalled:
    """What an `mcp_tool_executed` event says, or Mantle's `tool_executed`, which adds to its keys."""
    name, metadata = str(event.get("tool_name")).strip(), event.get("metadata") or {}
    arguments = event.get("arguments")
    return ToolCalled(
        name=name,
        arguments=arguments if isinstance(arguments, dict) else {},
        result=event.get("result"),
        is_error=bool(event.get("is_error")),
        error=event.get("error_message"),
        source=event.get("source") or "mcp",
        server=event.get("mcp_server"),
        flow=metadata.get("skill_id") or metadata.get("flow_id") or running,
        steering=name in STEERING_TOOLS and event.get("source") == "local",
    )


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(str, value)) if isinstance(value, list) else ()
