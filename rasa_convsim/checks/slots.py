"""Assertions on slots. They see the value on which a slot settled, not what validation threw out."""

from typing import Any

from rasa_convsim.checks.assertion import Assertion, Occurrence
from rasa_convsim.checks.verdict import Verdict, holds, listing, violated, weakly
from rasa_convsim.conversation import Conversation, Fact, SlotSet, alike, show_value
from rasa_convsim.project import SlotName


class _OnSlot(Assertion):
    takes_list = True
    shorthand = "name"

    name: SlotName
    value: Any = None

    @property
    def has_value(self) -> bool:
        """`value: null` is a value; leaving the key out is not."""
        return "value" in self.model_fields_set

    @property
    def subject(self) -> str:
        return f"{self.name}={self.value!r}" if self.has_value else self.name

    @property
    def being_set(self) -> str:
        return f"to be set to {show_value(self.value)}" if self.has_value else "to be set"

    def writes(self, conversation: Conversation) -> list[tuple[int, SlotSet]]:
        return [(turn, fact) for turn, fact in conversation.facts(SlotSet) if fact.name == self.name]


class SlotWasSet(_OnSlot, Occurrence):
    """The slot was set at some time, to the value if one is given."""

    key = "slot_was_set"

    @property
    def expected(self) -> str:
        return f"{self.name} {self.being_set}"

    def matches(self, fact: Fact) -> bool:
        if not isinstance(fact, SlotSet) or fact.name != self.name or fact.undone:
            return False
        return bool(fact.value == self.value) if self.has_value else fact.overruled is None

    def weakness(self, fact: Fact) -> str | None:
        assert isinstance(fact, SlotSet)
        if fact.injected:
            return f"{self.name} was set by the scenario's own setup, not by the assistant"
        if fact.value is None and not self.has_value:
            return f"{self.name} was only ever cleared; it never held a value"
        if self.has_value and isinstance(fact.value, bool) != isinstance(self.value, bool):
            return (
                f"{self.name} was set to {show_value(fact.value)}, which only Python takes for {show_value(self.value)}"
            )
        return None

    def advances(self, fact: Fact, earlier: list[Fact]) -> bool:
        # The same slot twice is how scenarios spell a correction, so neither a repeat nor a clean-up may pass for one.
        if not self.matches(fact) or not isinstance(fact, SlotSet) or (fact.value is None and not self.has_value):
            return False
        return fact.changed or not any(isinstance(each, SlotSet) and each.name == self.name for each in earlier)

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        writes = self.writes(conversation)
        held = [(turn, fact) for turn, fact in writes if fact.value is not None and fact.overruled is None]
        refused = [(turn, fact) for turn, fact in writes if fact.overruled is not None]
        values = listing(_told(turn, fact) for turn, fact in held)
        story = [f"{self.name} was only ever {values}" if held else f"{self.name} was never set"]
        story += [_refusal(turn, fact) for turn, fact in refused[-1:]]
        if any(alike(fact.value, self.value) and type(fact.value) is not type(self.value) for _, fact in held):
            story.append("values compare with their type, so mind the quotes")
        corrections = [turn.number for turn in conversation.turns if turn.user and turn.user.purpose == "corrects"]
        places = (
            [turn for turn, _ in refused] or corrections or [turn for turn, _ in held] or [self._asked(conversation)]
        )
        return "; ".join(story), places[-1]

    def _asked(self, conversation: Conversation) -> int:
        """The turn in which the user answered the question for this slot, or else the last."""
        answers = (turn.number + 1 for turn in conversation.turns if turn.question and turn.question.slot == self.name)
        return min(next(answers, conversation.last_turn), conversation.last_turn)


class SlotWasNotSet(_OnSlot):
    """The slot was never set, or never to the value if one is given."""

    key = "slot_was_not_set"

    def check(self, conversation: Conversation) -> Verdict:
        writes = [(turn, fact) for turn, fact in self.writes(conversation) if not fact.undone]
        hits = [(turn, fact) for turn, fact in writes if self._forbids(fact)]
        if not hits:
            return holds(f"{self.name} was never {self.being_set.removeprefix('to be ')}")
        (turn, hit), (last_turn, last) = hits[0], writes[-1]
        happened = f"{self.name} was set to {show_value(hit.value)} in turn {turn}"
        if self._forbids(last):
            return violated(f"{self.name} not {self.being_set}", happened, turn)
        return weakly(f"{happened}, and only {'reset' if last.value is None else 'replaced'} in turn {last_turn}", turn)

    def _forbids(self, fact: SlotSet) -> bool:
        # Likeness, not equality: forbidding 50 must not be got round by a slot that holds "50".
        return alike(fact.value, self.value) if self.has_value else fact.value is not None


def _told(turn: int, fact: SlotSet) -> str:
    return f"{show_value(fact.value)} (turn {turn}{', then rewound' if fact.undone else ''})"


def _refusal(turn: int, fact: SlotSet) -> str:
    outcome = "rejected it" if fact.value is None else f"kept {show_value(fact.value)}"
    return f"in turn {turn} {show_value(fact.overruled)} was extracted, but validation {outcome}"
