"""Facts as short lines of text, worded once for failures, reports and the judge."""

import json
from typing import Any

from rasa_convsim.conversation.facts import (
    ActionRan,
    Crash,
    Fact,
    FlowChanged,
    InnerAction,
    Said,
    SlotSet,
    ToolCalled,
    ToolHeld,
)
from rasa_convsim.conversation.turns import Entity, Message, Understanding

_CRASHES = {
    "missing": "is not registered",
    "hung": "hung",
    "looped": "ran in a loop",
    "invalid_reply": "returned an invalid reply",
}


def show_value(value: Any) -> str:
    """A value as JSON, in which "50" and 50 can be told apart."""
    return json.dumps(value, ensure_ascii=False, default=str)


def show_words(text: str, longest: int = 60) -> str:
    """A message's text in quotes, on one line, and cut short if it is long."""
    words = " ".join(text.split())
    return show_value(words if len(words) <= longest else f"{words[: longest - 3]}...")


def show_message(message: Message) -> str:
    """What the user typed or pressed."""
    return message.text if message.button is None else f"[{message.button}] {message.text}"


def show_said(said: Said) -> str:
    """A message on one line, with its payloads as JSON."""
    parts = [said.text.strip()] if said.text else []
    parts += [
        f"<{kind}: {value if isinstance(value, str) else show_value(value)}>" for kind, value in said.media.items()
    ]
    return " ".join([*parts, *(f"[{button.title}]" for button in said.buttons)]) or "<empty message>"


def show_said_v1(said: Said) -> str:
    """A message as recordings of format 1 hold it, with an image also as the attachment. Never change this wording."""
    image = dict.fromkeys(("image", "attachment"), said.media.get("image")) if said.image_attached else {}
    return show_said(said.model_copy(update={"media": {**image, **said.media}}))


def show_understanding(understood: Understanding) -> str:
    """The intent with its confidence, CALM's commands, and the entities."""
    intent = understood.intent or "no intent"
    if understood.confidence is not None:
        intent += f" ({understood.confidence:.2f})"
    commands = [" ".join(str(part) for part in each.values() if part is not None) for each in understood.commands]
    entities = map(_show_entity, understood.entities)
    return ", ".join([*([intent] if understood.intent or not commands else []), *commands, *entities])


def show_crash(crash: Crash) -> str:
    """Which action failed, and how."""
    return f"{crash.action} {_CRASHES.get(crash.kind, 'crashed')}: {crash.error}"


def show_fact(fact: Fact) -> str:
    """One line of the event ledger."""
    if isinstance(fact, Said):
        return f"bot: {show_said(fact)}"
    if isinstance(fact, ActionRan | InnerAction):
        return f"action: {fact.name}" + _notes(failed=bool(fact.call and fact.call.is_error))
    if isinstance(fact, ToolCalled):
        return f"tool: {_show_call(fact)}"
    if isinstance(fact, ToolHeld):
        return f"tool_held: {_with_arguments(fact)} has not run ({fact.reason})"
    if isinstance(fact, FlowChanged):
        return f"flow_{fact.change}: {fact.flow}" + _notes(cancelled=fact.after_cancel, undone=fact.undone)
    if isinstance(fact, SlotSet):
        refused = "" if fact.overruled is None else f" (validation refused {show_value(fact.overruled)})"
        notes = _notes(injected=fact.injected, undone=fact.undone)
        return f"slot_set: {fact.name} = {show_value(fact.value)}{refused}{notes}"
    return f"session: {fact.change}"


def _show_entity(entity: Entity) -> str:
    return f"{entity.name}={show_value(entity.value)}" + (f" in group {entity.group}" if entity.group else "")


def _with_arguments(call: ToolCalled | ToolHeld) -> str:
    arguments = ", ".join(f"{name}={show_value(value)}" for name, value in call.arguments.items())
    return f"{call.name}({arguments})"


def _show_call(call: ToolCalled) -> str:
    result = "" if call.result is None else f" -> {show_value(call.result)}"
    failure = f" (failed: {call.error})" if call.error else _notes(failed=call.is_error)
    return f"{_with_arguments(call)}{result}{failure}"


def _notes(**flags: bool) -> str:
    return "".join(f" ({name})" for name, flag in flags.items() if flag)
