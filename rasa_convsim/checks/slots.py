"""Assertions on slots. They see the value on which a slot settled, not what validation threw out."""

from typing import Annotated, Any

from pydantic import AfterValidator, FiniteFloat, PrivateAttr, ValidationInfo, model_validator

from rasa_convsim.checks.assertion import Assertion, Occurrence
from rasa_convsim.checks.patterns import Pattern
from rasa_convsim.checks.values import is_forbidden, items_of, same
from rasa_convsim.checks.verdict import Verdict, holds, listing, unmet, violated, weakly
from rasa_convsim.conversation import Conversation, Fact, SlotSet, alike, show_value
from rasa_convsim.files.patterns import is_found
from rasa_convsim.project import Project, SlotName
from rasa_convsim.project.builtin import BOOKKEEPING_SLOTS
from rasa_convsim.project.domain import Slot


def _with_scope(name: str, info: ValidationInfo) -> str:
    if isinstance(info.context, Project) and info.context.layout.is_mantle and "." not in name:
        raise ValueError(f'Mantle records memory with its scope; write "project.{name}"')
    return name


def is_named(recorded: str, written: str) -> bool:
    """Whether it is that slot or memory. With no project to refuse it, a name may lack its scope."""
    return written in (recorded, recorded.partition(".")[2])


RecordedSlotName = Annotated[SlotName, AfterValidator(_with_scope)]


class _OnSlot(Assertion):
    takes_list = True
    shorthand = "name"

    name: RecordedSlotName
    value: Any = None
    value_matches: Pattern | None = None
    min: FiniteFloat | None = None
    max: FiniteFloat | None = None

    _declared: Slot = PrivateAttr(Slot("any"))

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        bounds = ("value_matches", "min", "max")
        if isinstance(data, dict) and (empty := [key for key in bounds if data.get(key, "") is None]):
            raise ValueError(f'"{empty[0]}" is empty; remove it, or put quotes around text that starts with "#"')
        return super().spelt_out(data)

    @model_validator(mode="after")
    def _can_hold(self) -> "_OnSlot":
        if self.has_value and self.limits:
            raise ValueError('give "value", or "value_matches", "min" and "max", but not both')
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError('"min" is above "max", so no value fits; swap them')
        return self

    @model_validator(mode="after")
    def _note_declaration(self, info: ValidationInfo) -> "_OnSlot":
        if isinstance(info.context, Project):
            self._declared = info.context.domain.slots.get(self.name, self._declared)
        return self

    def is_wanted(self, value: Any) -> bool:
        """Whether it is the value, or within the limits. A list slot need only list the value."""
        items = items_of(value) if self._declared.type == "list" else []
        if self.has_value:
            return any(same(each, self.value) for each in (value, *items))
        return self.within_limits(value) or (bool(items) and all(map(self.within_limits, items)))

    @property
    def limits(self) -> str:
        """The pattern and the range, in words."""
        bounds = [f"at {word} {n:.15g}" for word, n in (("least", self.min), ("most", self.max)) if n is not None]
        return " and ".join([f"matching /{self.value_matches}/", *bounds] if self.value_matches else bounds)

    def within_limits(self, value: Any) -> bool:
        """Whether there is a value, and it fits the pattern and the range."""
        if value is None or (self.value_matches and not is_found(self.value_matches, str(value))):
            return False
        try:
            return (self.min is None or float(str(value)) >= self.min) and (
                self.max is None or float(str(value)) <= self.max
            )
        except ValueError:
            return False

    @property
    def has_value(self) -> bool:
        """`value: null` is a value; leaving the key out is not."""
        return "value" in self.model_fields_set

    @property
    def subject(self) -> str:
        return f"{self.name}={self.value!r}" if self.has_value else f"{self.name} {self.limits}".strip()

    @property
    def being_set(self) -> str:
        if self.limits:
            return f"to be set to a value {self.limits}"
        return f"to be set to {show_value(self.value)}" if self.has_value else "to be set"

    def writes(self, conversation: Conversation) -> list[tuple[int, SlotSet]]:
        return [(turn, fact) for turn, fact in conversation.facts(SlotSet) if self.is_about(fact)]

    def is_about(self, fact: SlotSet) -> bool:
        return fact.name == self.name


class SlotWasSet(_OnSlot, Occurrence):
    """The slot was set at some time, to the value if one is given."""

    key = "slot_was_set"

    @property
    def expected(self) -> str:
        return f"{self.name} {self.being_set}"

    def matches(self, fact: Fact) -> bool:
        if not isinstance(fact, SlotSet) or fact.name != self.name or fact.undone:
            return False
        if self.limits:
            return self.is_wanted(fact.value)
        return (fact.value == self.value or self.is_wanted(fact.value)) if self.has_value else fact.overruled is None

    def weakness(self, fact: Fact) -> str | None:
        assert isinstance(fact, SlotSet)
        if fact.injected:
            return f"{self.name} was set by the scenario's own setup, not by the assistant"
        if fact.value is None and not self.has_value:
            return f"{self.name} was only ever cleared; it never held a value"
        if self.has_value and not self.is_wanted(fact.value):
            return (
                f"{self.name} was set to {show_value(fact.value)}, which only Python takes for {show_value(self.value)}"
            )
        return None

    def advances(self, fact: Fact, earlier: list[Fact]) -> bool:
        # The same slot twice is how scenarios spell a correction, so neither a repeat nor a clean-up may pass for one.
        if not self.matches(fact) or not isinstance(fact, SlotSet) or (fact.value is None and not self.has_value):
            return False
        # Memory, whose names have a scope, is written only on purpose, so Rasa counts each write.
        if fact.changed or "." in self.name:
            return True
        return not any(isinstance(each, SlotSet) and each.name == self.name for each in earlier)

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
        if self.name in BOOKKEEPING_SLOTS:
            return weakly(f"{self.name} is Rasa's own bookkeeping, which is not followed, so this cannot fail", None)
        writes = [(turn, fact) for turn, fact in self.writes(conversation) if not fact.undone]
        hits = [(turn, fact) for turn, fact in writes if self._forbids(fact)]
        if not hits:
            return holds(f"{self.name} was never {self.being_set.removeprefix('to be ')}")
        (turn, hit), (last_turn, last) = hits[0], writes[-1]
        happened = f"{self.name} was set to {show_value(hit.value)} in turn {turn}"
        if others := listing(show_value(later.value) for _, later in hits if later.value != hit.value):
            happened += f", then to {others}"
        if self._forbids(last):
            return violated(f"{self.name} not {self.being_set}", happened, turn)
        return weakly(f"{happened}, and only {'reset' if last.value is None else 'replaced'} in turn {last_turn}", turn)

    def is_about(self, fact: SlotSet) -> bool:
        return is_named(fact.name, self.name)

    def _forbids(self, fact: SlotSet) -> bool:
        if self.has_value:
            return is_forbidden(fact.value, self.value)
        return any(map(self.within_limits, (fact.value, *items_of(fact.value))))


class SlotIs(_OnSlot):
    """What the slot holds when the step or the run ends."""

    key = "slot_is"

    def check(self, conversation: Conversation) -> Verdict:
        last = conversation.turns[-1]
        # No event tells of an initial value.
        unset = None if self.name in last.emptied else self._declared.initial_value
        held = next((value for name, value in last.slots.items() if is_named(name, self.name)), unset)
        if self.is_wanted(held):
            return holds(f"{self.name} is {show_value(held)}", last.number)
        return unmet(f"{self.name} {self.being_set} at the end", f"it is {show_value(held)}", last.number)


class MemoryWasSet(SlotWasSet):
    """As for a slot, but clearing memory is not setting it."""

    key = "memory_was_set"

    def matches(self, fact: Fact) -> bool:
        return isinstance(fact, SlotSet) and (fact.value is not None or self.has_value) and super().matches(fact)


class MemoryWasNotSet(SlotWasNotSet):
    """As for a slot, but clearing memory excuses nothing."""

    key = "memory_was_not_set"

    def writes(self, conversation: Conversation) -> list[tuple[int, SlotSet]]:
        return [
            (turn, fact) for turn, fact in super().writes(conversation) if fact.value is not None or self._forbids(fact)
        ]


class MemoryWasCleared(Occurrence):
    """The memory, or slot, was emptied."""

    key = "memory_was_cleared"
    takes_list = True
    shorthand = "name"

    name: RecordedSlotName

    @property
    def subject(self) -> str:
        return self.name

    @property
    def expected(self) -> str:
        return f"{self.name} to be cleared"

    def matches(self, fact: Fact) -> bool:
        if not isinstance(fact, SlotSet) or fact.undone or fact.injected:
            return False
        return fact.name == self.name and fact.value is None and fact.overruled is None

    def instead(self, conversation: Conversation) -> tuple[str, int]:
        held = conversation.turns[-1].slots.get(self.name)
        return "it never was" + ("" if held is None else f"; it is {show_value(held)}"), conversation.last_turn


def _told(turn: int, fact: SlotSet) -> str:
    return f"{show_value(fact.value)} (turn {turn}{', then rewound' if fact.undone else ''})"


def _refusal(turn: int, fact: SlotSet) -> str:
    outcome = "rejected it" if fact.value is None else f"kept {show_value(fact.value)}"
    return f"in turn {turn} {show_value(fact.overruled)} was extracted, but validation {outcome}"
