"""A conversation as the judge reads it. Every line begins with our words, no text can add a line, and none is cut."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from rasa_convsim.checks.detectors import placeholders_in
from rasa_convsim.conversation import (
    ActionRan,
    Conversation,
    Said,
    SlotSet,
    ToolCalled,
    Turn,
    show_crash,
    show_fact,
    show_value,
    visible,
)

_MARKER = re.compile(r"\[\s*((?:pre-)?T\s*\d+|/?INST)\s*\]", re.IGNORECASE)
_TAG = re.compile(r"<(?=\s*/?\s*(?:conversation|answers|system|think|start_of_turn|end_of_turn)\b|[|\uff5c])", re.I)
_BOT_NOTE = re.compile(r"^Bot \(.*?\): ")
_LONGEST_REPEATED_VALUE = 200


def inert(text: str) -> str:
    """The text on one line, without what could pass for our markers or a chat template's."""
    return _TAG.sub("(", _MARKER.sub(r"(\1)", " ".join(text.split())))


def fact_lines(turn: Turn) -> Iterator[str]:
    """The lines for a turn's facts. The messages and slots that follow a custom action are what it returned."""
    action = None
    for fact in turn.facts:
        if isinstance(fact, Said):
            yield from _message_lines(fact, action)
        elif isinstance(fact, SlotSet):
            yield f"Event: {show_fact(fact)}" + (f" (returned by {action})" if action and not fact.injected else "")
        elif isinstance(fact, ActionRan) and fact.call:
            action = fact.name
            yield f"Event: {_action(fact.call)}"
        else:
            action = None
            yield f"Event: {show_fact(fact)}"


def _message_lines(said: Said, action: str | None) -> Iterator[str]:
    wording = "generated" if said.generated else "fixed response" if said.response else None
    notes = ", ".join(filter(None, [wording, action and f"returned by {action}"]))
    yield f"Bot ({notes}): {visible(said)}" if notes else f"Bot: {visible(said)}"
    # A judge would take "{balance}" for our way of writing an amount.
    if gaps := dict.fromkeys(gap for gap, _ in placeholders_in(said)):
        yield f"Event: User saw {' and '.join(gaps)} in those very letters, with no value in its place"
    if said.grounding:
        yield f"Event: that message was generated from: {said.grounding}"


def _action(call: ToolCalled) -> str:
    values = {name: show_value(value) for name, value in call.arguments.items()}
    # Every action is given every slot, and a long value already stands whole where it was set.
    given = [
        f"{name}={value if len(value) <= _LONGEST_REPEATED_VALUE else '(as set above)'}"
        for name, value in values.items()
    ]
    failure = f" (failed: {call.error})" if call.is_error else ""
    return f"action: {call.name}, given {', '.join(given) or 'no slots'}{failure}"


@dataclass(frozen=True)
class Evidence:
    """A conversation in each of the forms that prompts take."""

    conversation: Conversation
    fact_lines: Callable[[Turn], Iterator[str]] = fact_lines

    def lines_by_turn(self) -> dict[int, list[str]]:
        """Messages and events in the order in which they happened, for the built-in prompt."""
        return {
            turn.number: [f"[T{turn.number}] {inert(line)}" for line in self._lines(turn)]
            for turn in self.conversation.turns
        }

    def transcript(self) -> str:
        """Rasa's `transcript`: a line for each message, and one for each silence."""
        lines = (line for turn in self.conversation.turns for line in self._lines(turn))
        return "\n".join(inert(_BOT_NOTE.sub("Bot: ", line)) for line in lines if not line.startswith("Event: "))

    def ledger(self) -> str:
        """Rasa's `event_ledger`: what the tracker recorded, under a heading for each turn."""
        lines = []
        for turn in self.conversation.turns:
            lines.append(f"[T{turn.number}] user: {show_value(inert(turn.user.text))}" if turn.user else "[pre-T1]")
            events = (line for line in self._lines(turn) if line.startswith("Event: "))
            lines += [f"  {inert(line.removeprefix('Event: '))}" for line in events]
        return "\n".join(lines)

    def _lines(self, turn: Turn) -> Iterator[str]:
        if turn.user:
            yield f"User: [{turn.user.button}]" if turn.user.button else f"User: {turn.user.text}"
        yield from self.fact_lines(turn)
        yield from (f"Event: {show_crash(crash)}" for crash in turn.crashes)
        if turn.user and not turn.replies:
            yield "Bot: (no reply)"
