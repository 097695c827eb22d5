"""A conversation, with what each message was meant to do."""

from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from rasa_convsim.conversation import FlowChange, Said, SlotSet, Turn, alike, show_words
from rasa_convsim.users.acts import NO_FORM, Act


@dataclass(frozen=True)
class Exchange:
    """An act, between the turn before it and its own."""

    before: Turn
    act: Act
    turn: Turn

    @property
    def understood(self) -> bool:
        """Whether NLU found the intent, or CALM the command, that was meant. If not, the turn says nothing about it."""
        heard = self.turn.understood
        if heard is None:
            return False
        commands = (f"{each.get('command')} {each.get('flow', '')}".strip() for each in heard.commands)
        return self.act.intent in (heard.intent, heard.topic, *commands)

    @property
    def misheard(self) -> bool:
        return bool(self.act.intent) and not self.understood

    @property
    def accepted(self) -> bool:
        """Whether the act's answer got the conversation past the question."""
        question = self.before.question
        if question is None or question == self.turn.question:
            return False
        strayed = self.turn.changed("interrupted", "cancelled")
        return held_in(self.turn, question.slot) is not None or bool(question.flow and not strayed)


@dataclass(frozen=True)
class Trace:
    """The acts that were played; turn N belongs to act N, counted from 1."""

    acts: tuple[Act, ...]
    turns: tuple[Turn, ...]
    seed: int

    @property
    def last(self) -> Turn:
        return self.turns[-1]

    @property
    def crashed(self) -> bool:
        return bool(self.last.crashes)

    @property
    def ending(self) -> tuple[Turn, ...]:
        """The turn in which the last form ended, and those of the answers after it, such as a "yes" to sending."""
        return self.turns[-1 - len(list(takewhile(lambda act: act.at == NO_FORM, reversed(self.acts)))) :]

    def exchanges(self, after: int = 0) -> list[Exchange]:
        """Those that follow this turn."""
        return list(map(Exchange, self.turns[after:], self.acts[after:], self.turns[after + 1 :]))

    def exchange(self, number: int) -> Exchange | None:
        """None if the conversation ended before that turn."""
        if not 0 < number <= len(self.acts):
            return None
        return Exchange(self.turns[number - 1], self.acts[number - 1], self.turns[number])

    def until(self, number: int) -> "Trace":
        return Trace(self.acts[:number], self.turns[: number + 1], self.seed)

    def held(self, slot: str) -> Any:
        """The last value that the slot was given, though the task's end may have cleared it."""
        values = (held_in(turn, slot) for turn in reversed(self.turns))
        return next((value for value in values if value is not None), None)

    def flows(self, change: FlowChange) -> list[str]:
        return [flow for turn in self.turns for flow in turn.changed(change)]


def held_in(turn: Turn, slot: str) -> Any:
    """The first value on which the slot settled in this turn."""
    writes = (fact for fact in turn.facts if isinstance(fact, SlotSet) and fact.name == slot and not fact.undone)
    return next((fact.value for fact in writes if fact.value is not None), None)


def name_of(said: Said) -> str | None:
    """What stays the same when a message is worded differently."""
    return said.response or said.text


def last_said(turn: Turn) -> str | None:
    return name_of(turn.replies[-1]) if turn.replies else None


def reply_text(turn: Turn) -> str:
    return " ".join(said.text for said in turn.replies if said.text)


def shown_reply(turn: Turn) -> str:
    return show_words(reply_text(turn), 160) if turn.replies else "nothing"


def extracted(turn: Turn, value: Any) -> bool:
    """Whether NLU found this value in the message."""
    return any(alike(each, value) for each in values_in(turn))


def values_in(turn: Turn) -> list[Any]:
    """The values that NLU, or else CALM's LLM, found in the message."""
    entities = turn.understood.entities if turn.understood else ()
    return list(commanded(turn).values()) or [entity.value for entity in entities]


def commanded(turn: Turn) -> dict[str, Any]:
    """The slots that CALM's commands set or correct, but for the one that routes a session."""
    commands = turn.understood.commands if turn.understood else ()
    slots = (slot for each in commands for slot in each.get("corrected_slots") or [each] if "value" in slot)
    return {str(slot.get("name")): slot["value"] for slot in slots if slot.get("name") != "route_session_to_calm"}
