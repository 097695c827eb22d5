"""A transcript as the page shows it."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import zip_longest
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
from rasa_convsim.reports.html.chat import reply_views, user_view
from rasa_convsim.reports.html.embedding import ONE_LINE, View, laid_out
from rasa_convsim.results import RunResult


def turn_views(run: RunResult) -> Iterator[View]:
    """Each turn, with the flows as they stood at its end and the slots that differ from the turn before."""
    turns = run.transcript
    before: dict[str, str] = {}
    for turn, flows, following in zip_longest(turns, _open_flows(turns), turns[1:]):
        slots = {name: show_value(value) for name, value in turn.slots.items()}
        yield {
            "number": turn.number,
            "user": turn.user and user_view(turn.user),
            "replies": reply_views(turn.replies, following.user if following else None),
            "facts": [*(_understood(turn.understood) if turn.understood else ()), *_facts(turn.facts)],
            "crashes": [{"text": show_crash(crash), "traceback": crash.traceback} for crash in turn.crashes] or None,
            "slots": [(name, slots.get(name)) for name in before | slots if before.get(name) != slots.get(name)],
            "emptied": turn.emptied or None,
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


def _understood(understood: Understanding) -> Iterator[View]:
    if understood.intent:
        sure = None if understood.confidence is None else f"confidence {understood.confidence:.2f}"
        yield _line("intent", understood.topic or understood.intent, sure)
    for command in understood.commands:
        yield _line("command", show_understanding(Understanding(commands=(command,))))
    for entity in understood.entities:
        yield _line("entity", f"{entity.name} = {show_value(entity.value)}", entity.role)


def _facts(facts: Sequence[Fact]) -> Iterator[View]:
    """A line for each fact. A reply has one where no action of the response's own name stands for it."""
    for earlier, fact in zip([None, *facts], facts, strict=False):
        if not isinstance(fact, Said):
            yield _fact(fact)
        elif not (isinstance(earlier, ActionRan) and earlier.name == fact.response):
            origin = "written by a model" if fact.generated else not fact.response and "not from a response"
            yield _line("reply", fact.response or "", origin)


def _fact(fact: Fact) -> View:
    if call := call_in(fact):
        return _tool(call) if isinstance(fact, ToolCalled) else _call("action", "Slots when it ran", call)
    if isinstance(fact, SlotSet):
        return _slot(fact)
    if isinstance(fact, FlowChanged):
        offered = bool(fact.offered) and f"offers {', '.join(fact.offered)}"
        notes = (offered, fact.after_cancel and "after it was cancelled", fact.undone and "undone")
        return _line("block" if fact.block_of else "flow", f"{fact.flow} {fact.change}", *notes)
    kind, _, text = show_fact(fact).partition(": ")
    return _line(kind, text)


def _slot(fact: SlotSet) -> View:
    value = show_value(fact.value)
    folded = len(value) > ONE_LINE
    return _line(
        "slot",
        f"{fact.name} = {'…' if folded else value}",
        fact.overruled is not None and f"validation refused {show_value(fact.overruled)}",
        fact.injected and "from the setup",
        not fact.changed and "unchanged",
        fact.undone and "undone",
    ) | {"details": [("Value", laid_out(fact.value))] if folded else None}


def _tool(call: ToolCalled) -> View:
    arguments = ", ".join(f"{name}={show_value(value)}" for name, value in call.arguments.items())
    return _call("tool", "Arguments", call) | {"arguments": _shortened(arguments), "steering": call.steering or None}


def _call(kind: str, given: str, call: ToolCalled) -> View:
    parts: Mapping[str, str | None] = {
        given: laid_out(call.arguments) if call.arguments else None,
        "Result": None if call.result is None else _result(call.result),
        "Error": call.error,
    }
    return _line(kind, call.name, call.server, call.is_error and "failed") | {
        "failed": call.is_error or None,
        "details": [(title, text) for title, text in parts.items() if text] or None,
    }


def _result(value: Any) -> str:
    """Mantle and MCP tools return text, which is most often JSON."""
    if not isinstance(value, str):
        return laid_out(value)
    with suppress(ValueError, RecursionError):
        if isinstance(parsed := json.loads(value), dict | list):
            return laid_out(parsed)
    return value or show_value(value)


def _line(kind: str, text: str, *notes: str | bool | None) -> View:
    return {"kind": kind, "text": text, "note": ", ".join(note for note in notes if isinstance(note, str)) or None}


def _shortened(text: str) -> str:
    return text if len(text) <= ONE_LINE else f"{text[: ONE_LINE // 2]}…"
