"""Mantle's events: skills, ordered blocks and memory. It also writes most of them a second time, in CALM's words."""

import json
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from rasa_convsim.conversation import calm
from rasa_convsim.conversation.facts import FlowChange, FlowChanged
from rasa_convsim.conversation.messages import Event

_LATER: tuple[FlowChange, ...] = ("interrupted", "resumed", "cancelled", "completed")
SKILL_EVENTS: dict[str, FlowChange] = {
    "skill_activated": "started",
    "ordered_block_entered": "started",
    **{f"{part}_{change}": change for part in ("skill", "ordered_block") for change in _LATER},
}
MEMORY_EVENTS = ("memory_set", "memory_cleared")
_OWN = (*SKILL_EVENTS, *MEMORY_EVENTS, "tool_executed")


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
