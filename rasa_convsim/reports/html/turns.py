"""A transcript as the page shows it. Values are worded here, since JavaScript would round long numbers."""

import json
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rasa_convsim.conversation import (
    ActionRan,
    Fact,
    FlowChanged,
    Said,
    SessionChanged,
    SlotSet,
    ToolCalled,
    Turn,
    Understanding,
    call_in,
    show_crash,
    show_fact,
    show_understanding,
    show_value,
)

View = dict[str, Any]

_ONE_LINE = 60


def turn_views(turns: Sequence[Turn]) -> Iterator[View]:
    """Each turn, with the flows as they stood at its end and the slots that differ from the turn before."""
    before: dict[str, str] = {}
    for turn, flows in zip(turns, _open_flows(turns), strict=True):
        slots = {name: show_value(value) for name, value in turn.slots.items()}
        yield {
            "number": turn.number,
            "user": turn.user.model_dump(include={"text", "button", "purpose", "step", "attempt"})
            if turn.user
            else None,
            "replies": [_reply(said) for said in turn.replies],
            "facts": [
                *(_understood(turn.understood) if turn.understood else ()),
                *(_fact(fact) for fact in turn.facts if not isinstance(fact, Said)),
            ],
            "crashes": [{"text": show_crash(crash), "traceback": crash.traceback} for crash in turn.crashes] or None,
            "slots": [(name, slots.get(name)) for name in before | slots if before.get(name) != slots.get(name)],
            "flows": list(flows.items()),
            "asks": turn.question.slot if turn.question else None,
            "ms": turn.latency_ms if turn.user else None,
        }
        before = slots


def _open_flows(turns: Sequence[Turn]) -> Iterator[dict[str, str]]:
    changes: list[FlowChanged] = []
    for turn in turns:
        for fact in turn.facts:
            if isinstance(fact, FlowChanged):
                changes.append(fact)
            elif isinstance(fact, SessionChanged) and fact.change in ("started", "restarted"):
                changes = []
            elif isinstance(fact, SessionChanged) and fact.change == "rewound":
                # What was undone still stood until the rewind.
                changes = [change for change in changes if not change.undone]
        latest = {change.flow: change.change for change in changes}
        yield {
            flow: "interrupted" if change == "interrupted" else "active"
            for flow, change in latest.items()
            if change not in ("completed", "cancelled")
        }


def _reply(said: Said) -> View:
    return {
        "text": said.text,
        "buttons": [(button.title, button.payload) for button in said.buttons] or None,
        "media": [(kind, each if isinstance(each, str) else _laid_out(each)) for kind, each in said.media.items()]
        or None,
        "source": said.source,
        "grounding": said.grounding,
    }


def _understood(understood: Understanding) -> Iterator[View]:
    if understood.intent or not understood.commands:
        sure = None if understood.confidence is None else f"confidence {understood.confidence:.2f}"
        yield _line("intent", understood.topic or understood.intent or "none", sure)
    for command in understood.commands:
        yield _line("command", show_understanding(Understanding(commands=(command,))))
    for entity in understood.entities:
        yield _line("entity", f"{entity.name} = {show_value(entity.value)}", entity.role)


def _fact(fact: Fact) -> View:
    if call := call_in(fact):
        return _call("action" if isinstance(fact, ActionRan) else "tool", call)
    if isinstance(fact, ActionRan):
        return _line("action", fact.name)
    if isinstance(fact, SlotSet):
        return _line(
            "slot",
            f"{fact.name} = {show_value(fact.value)}",
            fact.overruled is not None and f"validation refused {show_value(fact.overruled)}",
            fact.injected and "from the setup",
            not fact.changed and "unchanged",
            fact.undone and "undone",
        )
    if isinstance(fact, FlowChanged):
        offered = bool(fact.offered) and f"offers {', '.join(fact.offered)}"
        notes = (offered, fact.after_cancel and "after it was cancelled", fact.undone and "undone")
        return _line("flow", f"{fact.flow} {fact.change}", *notes)
    return _line(fact.kind, show_fact(fact).removeprefix(f"{fact.kind}: "))


def _call(kind: str, call: ToolCalled) -> View:
    parts: Mapping[str, str | None] = {
        "Slots when it ran" if kind == "action" else "Arguments": _laid_out(call.arguments) if call.arguments else None,
        "Result": None if call.result is None else _laid_out(call.result),
        "Error": call.error,
    }
    return _line(kind, call.name, call.server, call.is_error and "failed") | {
        "failed": call.is_error or None,
        "details": [(title, text) for title, text in parts.items() if text] or None,
    }


def _line(kind: str, text: str, *notes: str | bool | None) -> View:
    return {"kind": kind, "text": text, "note": ", ".join(note for note in notes if isinstance(note, str)) or None}


def _laid_out(value: Any) -> str:
    short = show_value(value)
    return short if len(short) <= _ONE_LINE else json.dumps(value, ensure_ascii=False, indent=2, default=str)
