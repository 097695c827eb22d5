"""Mantle's events: skills, ordered blocks and memory. It also writes most of them a second time, in CALM's words."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

from rasa_convsim.conversation import calm
from rasa_convsim.conversation.facts import FlowChange, FlowChanged
from rasa_convsim.conversation.messages import Event
from rasa_convsim.project.builtin import TOOLS

_LATER: tuple[FlowChange, ...] = ("interrupted", "resumed", "cancelled", "completed")
SKILL_EVENTS: dict[str, FlowChange] = {
    "skill_activated": "started",
    "ordered_block_entered": "started",
    **{f"{part}_{change}": change for part in ("skill", "ordered_block") for change in _LATER},
}
MEMORY_EVENTS = ("memory_set", "memory_cleared")
_OWN = (*SKILL_EVENTS, *MEMORY_EVENTS, "tool_executed")

AWAITING, DECLINED = "awaiting_confirmation", "User declined confirmation"
REFUSALS = (
    "Tool '{tool_name}' is awaiting confirmation; call",
    "Confirmation for tool '{tool_name}' was already resolved this turn",
    "Tool '{tool_name}' cannot run: another tool",
    "Tool '{tool_name}' gating condition not met",
    "Tool '{tool_name}' is internal and cannot be called directly",
    "Tool '{tool_name}' is disabled.",
    "Unknown tool '{tool_name}'",
    "Cannot run other tools while declining",
)
"""How the errors begin with which the engine keeps a tool from running."""
BAD_ARGUMENTS = "invalid_arguments"
VALIDATOR = "run_after_setting_"
"""A tool that is named so rules on a value, and rejects it by returning an error."""
SEARCH = "search_knowledge"
_ENGINES_OWN = TOOLS - {SEARCH}
"""Their errors only tell the model to try otherwise."""
_ERROR_CODE = re.compile(r"[a-z]+(_[a-z]+)+", re.IGNORECASE)


def skill_changed(event: Event) -> FlowChanged:
    """What a skill's or an ordered block's event says."""
    skill = str(event.get("skill_id"))
    block = event.get("block_id") if event["event"].startswith("ordered_block") else None
    return FlowChanged(
        flow=f"{skill}__{block}" if block else skill,
        change=SKILL_EVENTS[event["event"]],
        step=event.get("step_id"),
        block_of=skill if block else None,
    )


def is_seed(event: Event) -> bool:
    """Whether a write during the start-up came from the caller, and not from one of the assistant's tools."""
    provenance = (event.get("metadata") or {}).get("mantle_write_provenance") or {}
    return str(event.get("key")).startswith("project.") and not provenance.get("tool")


def is_own_call(event: Event) -> bool:
    """Whether Mantle made the call. CALM's name their flow or sub-agent, and hold only what the tool itself said."""
    return event["event"] == "tool_executed" or not {"flow_id", "agent_id"} & set(event.get("metadata") or ())


def why_held(event: Event) -> str | None:
    """Why the tool has not run, though its event says "executed"."""
    result = _result(event) if is_own_call(event) else {}
    if result.keys() <= {"status", "message"}:
        if result.get("status") == AWAITING:
            return "it waits for the user's confirmation"
        if result.get("status") == "declined" and str(result.get("message")).startswith(DECLINED):
            return "the user declined"
    error = str(result.get("error"))
    if result.keys() == {"error", "retryable", "code"} and result["code"] == BAD_ARGUMENTS:
        return error
    refusals = tuple(words.format(tool_name=event.get("tool_name")) for words in REFUSALS)
    return error if len(result) == 1 and error.startswith(refusals) else None


def tool_failure(event: Event) -> str | None:
    """The error of a tool that failed; None where it ran well, never ran, or answered "no" in its own words."""
    name, result = str(event.get("tool_name")), _result(event)
    if is_own_call(event):
        steers = (name in _ENGINES_OWN or name.startswith(VALIDATOR)) and event.get("source") != "mcp"
        if steers or why_held(event):
            return None
        # Mantle records an exception as {"error": text} and nothing else. With no text, it does not set `is_error`.
        if list(result) == ["error"] and isinstance(error := result["error"], str):
            return None if name != SEARCH and _ERROR_CODE.fullmatch(error) else error
        if result:
            return None
    return str(event.get("error_message") or event.get("result") or "") if event.get("is_error") else None


def rounds_of_calls(events: Iterable[Event]) -> int:
    """How many times in one turn the model answered with tool calls."""
    calls = (event for event in events if event.get("event") == "tool_executed")
    asked = [call.get("metadata") or {} for call in calls if not str(call.get("tool_name")).startswith(VALIDATOR)]
    return len({call.get("tool_batch_id", index) for index, call in enumerate(asked) if "source" not in call})


def _result(event: Event) -> dict[str, Any]:
    result = event.get("result")
    if isinstance(result, str):
        with suppress(ValueError, RecursionError):
            result = json.loads(result)
    return result if isinstance(result, dict) else {}


def without_echoes(events: Iterable[Event]) -> list[Event]:
    """One turn's events, less each CALM event for which Mantle has one of its own."""
    kept = dict(enumerate(events))
    if not any(event.get("event") in _OWN for event in kept.values()):
        return list(kept.values())
    unpaired: dict[tuple[bool, str], list[int]] = defaultdict(list)
    for index, event in list(kept.items()):
        if (happening := _happening(event)) is None:
            continue
        own, key = event["event"] in _OWN, json.dumps(happening, sort_keys=True, default=str)
        if twins := unpaired[not own, key]:
            original, echo = (index, twins.pop()) if own else (twins.pop(), index)
            kept[original] = {"step_id": kept.pop(echo).get("step_id"), **kept[original]}
        else:
            unpaired[own, key].append(index)
    return list(kept.values())


def _happening(event: Event) -> tuple[Any, ...] | None:
    kind = event.get("event")
    if kind == "slot" or kind in MEMORY_EVENTS:
        value = event.get("value")
        # A float slot holds 2.0 where memory holds 2.
        whole = isinstance(value, float) and value.is_integer()
        return "slot", event.get("key", event.get("name")), int(event["value"]) if whole else value
    if kind in ("tool_executed", "mcp_tool_executed"):
        return "tool", event.get("tool_name"), event.get("arguments") or {}
    if kind in SKILL_EVENTS or kind in calm.FLOW_EVENTS:
        fact = skill_changed(event) if kind in SKILL_EVENTS else calm.flow_changed(event)
        return "flow", fact.flow, fact.change
    return None
