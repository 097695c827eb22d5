"""Custom actions, told as tool calls too."""

from collections.abc import Mapping, Sequence
from typing import Any

from rasa_convsim.conversation.facts import ActionRan, Crash, Fact, ToolCalled
from rasa_convsim.project.builtin import ACTIONS, PRO_ACTIONS

MADE_TO_FAIL = "the scenario made it fail"


def action_ran(name: str, slots: Mapping[str, Any], flow: str | None) -> ActionRan:
    """An action that is no form. Whatever is neither a response nor Rasa's own is the project's code."""
    if name.startswith("utter_") or name in ACTIONS or name in PRO_ACTIONS:
        return ActionRan(name=name)
    filled = {slot: value for slot, value in slots.items() if value is not None}
    steering = name.startswith(("validate_", "action_ask_"))
    return ActionRan(
        name=name, call=ToolCalled(name=name, arguments=filled, source="local", flow=flow, steering=steering)
    )


def failed(fact: ActionRan, error: str) -> ActionRan:
    """The action with its call, if it is one, marked as failed."""
    call = fact.call and fact.call.model_copy(update={"is_error": True, "error": error})
    return fact.model_copy(update={"call": call})


def with_crashes(facts: Sequence[Fact], crashes: Sequence[Crash]) -> list[Fact]:
    """The facts, with the last call of each action that crashed marked as failed."""
    errors = {crash.action: crash.error for crash in crashes}
    marked: list[Fact] = []
    for fact in reversed(facts):
        if isinstance(fact, ActionRan) and fact.call and fact.name in errors:
            marked.append(failed(fact, errors.pop(fact.name)))
        else:
            marked.append(fact)
    return marked[::-1]
