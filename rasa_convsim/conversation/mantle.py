"""Mantle's events: skills, ordered blocks and memory. It also writes most of them a second time, in CALM's words."""

import json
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
    "is awaiting confirmation; call",
    "was already resolved this turn",
    "confirmation is already pending",
    "gating condition not met",
    "Cannot run other tools while declining",
    "is internal and cannot be called directly",
    "' is disabled.",
)
"""Words of the errors with which the engine keeps a tool from running."""
NO_SUCH_TOOL = "no handler registered"
SEARCH = "search_knowledge"
_ENGINES_OWN = TOOLS - {SEARCH}
"""Their errors only tell the model to try otherwise."""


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


def why_held(event: Event) -> str | None:
    """Why the tool has not run, though its event says "executed"."""
    result = _result(event)
    if result.keys() <= {"status", "message"}:
        if result.get("status") == AWAITING:
            return "it waits for the user's confirmation"
        if result.get("status") == "declined" and str(result.get("message")).startswith(DECLINED):
            return "the user declined"
    error = str(result.get("error"))
    return error if len(result) == 1 and any(words in error for words in REFUSALS) else None


def tool_failure(event: Event) -> str | None:
    """The error of a tool that failed; None where it ran well, never ran, or answered "no" in its own words."""
    if why_held(event) or (event.get("tool_name") in _ENGINES_OWN and event.get("source") != "mcp"):
        return None
    result = _result(event)
    # Mantle records an exception as {"error": text} and nothing else. With no text, it does not even set `is_error`.
    if list(result) == ["error"] and isinstance(result["error"], str):
        return None if NO_SUCH_TOOL in result["error"] else result["error"]
    if not event.get("is_error") or len(result) > 1:
        return None
    return str(event.get("error_message") or event.get("result") or "")


def rounds_of_calls(events: Iterable[Event]) -> int:
    """How many times in one turn the model answered with tool calls."""
    calls = [event.get("metadata") or {} for event in events if event.get("event") == "tool_executed"]
    return len({call.get("tool_batch_id", index) for index, call in enumerate(calls) if "source" not in call})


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
