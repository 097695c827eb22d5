"""Custom actions, told as tool calls too."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from rasa_convsim.conversation.facts import ActionRan, Crash, Fact, InnerAction, ToolCalled
from rasa_convsim.project.builtin import ACTIONS, BOOKKEEPING_SLOTS, PRO_ACTIONS

MADE_TO_FAIL = "the scenario made it fail"
REJECTED = "it was called, and rejected its execution"

RESULT_EVENTS = {
    "reminder": "intent",
    "cancel_reminder": "intent",
    "followup": "name",
    **dict.fromkeys(("pause", "resume", "restart", "reset_slots", "rewind", "undo")),
}
"""The events that stand in an action's result beside its slots, each with the key of its value; else that is true."""


def call_of(
    name: str, slots: Mapping[str, Any], returned: Iterable[Mapping[str, Any]], flow: str | None
) -> ToolCalled | None:
    """An action that is no form, as a call. Whatever is neither a response nor Rasa's own is the project's code."""
    if name.startswith("utter_") or name in ACTIONS or name in PRO_ACTIONS:
        return None
    return ToolCalled(
        name=name,
        arguments={slot: value for slot, value in slots.items() if value is not None and slot not in BOOKKEEPING_SLOTS},
        result=_result(returned),
        source="local",
        flow=flow,
        steering=name.startswith(("validate_", "action_ask_")),
    )


def _result(events: Iterable[Mapping[str, Any]]) -> dict[str, Any] | None:
    slots, others = {}, {}
    for event in events:
        kind = str(event.get("event"))
        if kind == "slot" and event.get("name") not in BOOKKEEPING_SLOTS:
            slots[str(event.get("name"))] = event.get("value")
        elif kind in RESULT_EVENTS:
            others[kind] = event.get(RESULT_EVENTS[kind] or "") or True
    return {**others, **slots} or None


def failed(fact: ActionRan | InnerAction, error: str) -> Fact:
    """The action with its call, if it is one, marked as failed."""
    call = fact.call and fact.call.model_copy(update={"is_error": True, "error": error})
    return fact.model_copy(update={"call": call})


def with_crashes(facts: Sequence[Fact], crashes: Sequence[Crash]) -> list[Fact]:
    """The facts, with the last call of each action that crashed marked as failed."""
    errors = {crash.action: crash.error for crash in crashes}
    marked: list[Fact] = []
    for fact in reversed(facts):
        if isinstance(fact, ActionRan | InnerAction) and fact.call and fact.name in errors:
            marked.append(failed(fact, errors.pop(fact.name)))
        else:
            marked.append(fact)
    return marked[::-1]
