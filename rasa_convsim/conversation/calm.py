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
    """For each flow that has come to a `collect` step, its slot, or None once that is filled."""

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

    def with_question(self, event: Event) -> "Stack":
        """The state once a flow's event has opened or closed a question."""
        flow, slot = event.get("flow_id"), (event.get("metadata") or {}).get("collect")
        if flow == COLLECTING and event["event"] == "flow_started" and slot:
            return replace(self, collecting={**self.collecting, self._top: str(slot)})
        owner = self._top if flow == COLLECTING else str(flow)
        if owner in self.collecting and event["event"] not in ("flow_interrupted", "flow_resumed"):
            return replace(self, collecting={**self.collecting, owner: None})
        return self

    def after(self, fact: FlowChanged) -> tuple["Stack", FlowChanged]:
        """The next state, and the change as it should be told."""
        if fact.change == "completed" and fact.flow in self.cancelled:
            return replace(self, cancelled=self.cancelled - {fact.flow}), fact.model_copy(update={"after_cancel": True})
        if fact.change == "interrupted":
            return self, fact
        others = tuple(flow for flow in self.flows if flow != fact.flow)
        runs = fact.change in ("started", "resumed") and not fact.block_of
        cancelled = self.cancelled | {fact.flow} if fact.change == "cancelled" else self.cancelled - {fact.flow}
        return replace(self, flows=(*others, fact.flow) if runs else others, cancelled=cancelled), fact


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
