"""Messages that depart from the customer's facts."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from rasa_convsim.conversation import Message
from rasa_convsim.project.words import has_words
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.doubts import had_trouble
from rasa_convsim.users.guard.proposal import Objection
from rasa_convsim.users.protocol import Observation
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wording import Wording
from rasa_convsim.values import as_written

_NUMBER = re.compile(r"\d+(?:[.,]\d+|[ '’\u00a0\u202f]\d{3}(?!\d))*")


class Facts:
    """A scenario's `user.facts`, or else the numbers in its prose, to hold messages against."""

    def __init__(self, briefing: Briefing) -> None:
        customer = briefing.customer
        self.values = {slot: value for slot, value in customer.facts.items() if slot not in customer.chooses}
        self._details = [slot for slot, value in self.values.items() if not isinstance(value, bool)]
        wrong = ({**(each.corrects or {}), **(each.refused or {})} for each in customer.behaviours)
        self._first = {slot: value for each in wrong for slot, value in each.items()}
        self.cancels = any(each.cancels is not None for each in customer.behaviours)
        self._briefing = briefing
        self._wording = Wording(briefing.project, briefing.task, Rng(0))

    def owes(self, slot: str, seen: Sequence[Observation]) -> bool:
        """Whether the customer has a value for this slot that it has not yet given. It may always withhold a yes."""
        return slot in self._details and not any(turn.sent and self._gives(turn.sent, slot) for turn in seen)

    def departure(self, message: Message, seen: Sequence[Observation]) -> Objection | None:
        """An answer or a number that is not the customer's."""
        now, brief = seen[-1], self._briefing.text
        known = f"{brief}\n{_transcript(seen)}"
        if not self.values:
            return self._number_not_in_prose(message, known)
        asked = now.question.slot if now.question else None
        if asked and asked not in self.values:
            return None
        if asked in self._details and (other := self._other_value(message, asked, now, brief)):
            # Someone whose true answer was turned down may try another, and the assistant must answer for that.
            return self._objection(other, asked, binding=self.owes(asked, seen))
        first = len(seen) == 1
        for slot in () if message.button else self._details:
            if (first or self._is_number(slot)) and (other := self._other_value(message, slot, now, known)):
                # Outside a flow, the assistant may have asked for something that the facts do not cover.
                return self._objection(other, slot, binding=first or not had_trouble(seen))
        return self._refusal(message, asked, now) if asked else None

    def unplayed(self, seen: Sequence[Observation]) -> tuple[str, ...]:
        """The commands of the brief that were never sent, and the wrong values that were never given."""
        said = "\n".join(f"{turn.typed}\n{turn.sent.text}" for turn in seen if turn.sent)
        known = {"SetSlots", "restart", "session_start", *(self._briefing.project.names("intent") or ())}
        named = dict.fromkeys(re.findall(r"(?<![\w/])/(\w+)", self._briefing.text))
        unsent = [f"/{name}" for name in named if name in known and f"/{name}" not in said]
        return *unsent, *(f"corrects: {s}" for s, value in self._first.items() if not self._names(said, s, value))

    def skipped_number(self, seen: Sequence[Observation]) -> str | None:
        """A number of the prose that nobody said although one beside it was, such as a value to be corrected."""
        prose = self._briefing.scenario.simulation_context or ""
        for sentence in () if self.values else re.split(r"[.!?]\s|\n\n", prose):
            numbers = [each for each in _NUMBER.findall(sentence) if len(each) > 1]
            unsaid = [each for each in numbers if _strange_numbers(each, _transcript(seen))]
            if 0 < len(unsaid) < len(numbers):
                return str(unsaid[0])
        return None

    def _number_not_in_prose(self, message: Message, known: str) -> Objection | None:
        strange = _strange_numbers(message.text, known)
        # Prose with no digits may spell its numbers out, or leave them to the customer.
        if not strange or message.button is not None or not _NUMBER.search(self._briefing.text):
            return None
        mend = f"{strange[0]} is not in your brief. Use its own numbers, unless it has you make one up."
        return Objection(f"said {strange[0]}, which is not in its brief", mend, binding=False)

    def _other_value(self, message: Message, slot: str, now: Observation, known: str) -> str | None:
        """What the message gives in place of the slot's fact, if that is neither known nor to be corrected."""
        if self._gives(message, slot):
            return None
        fact = self.values[slot]
        first = self._first.get(slot, fact)
        if message.button is not None:
            right = [
                button.title for each in (fact, first) if (button := self._wording.button(slot, each, now.buttons))
            ]
            is_value = self._wording.rivals(f"{message.button} {message.text}", slot, fact)
            others = [message.button] if right and is_value and message.button not in right else []
        elif self._is_number(slot):
            return next(iter(_strange_numbers(message.text, known)), None)
        else:
            others = [w for w in self._wording.rivals(message.text, slot, fact) if not self._names(w, slot, first)]
        return next((words for words in others if not has_words(known, words)), None)

    def _refusal(self, message: Message, slot: str, now: Observation) -> Objection | None:
        """The wrong button at a yes-or-no question that has every detail right."""
        value = self.values[slot]
        opposite = self._wording.button(slot, not value, now.buttons) if isinstance(value, bool) else None
        if not opposite or message.button != opposite.title or self.cancels or self._first:
            return None
        right = all(self._names(now.heard, each, self.values[each]) for each in self._details)
        return self._objection(opposite.title, slot, binding=False) if right else None

    def _objection(self, said: str, slot: str, *, binding: bool) -> Objection:
        fact = as_written(self.values[slot])
        mend = f'"{said}" is not in your brief. Your {slot} is {fact}; make up no other values or numbers.'
        return Objection(f'departed from its facts ("{said}", where its {slot} is {fact})', mend, binding)

    def _gives(self, message: Message, slot: str) -> bool:
        return self._names(f"{message.button or ''} {message.text}", slot, self.values[slot])

    def _names(self, text: str, slot: str, value: Any) -> bool:
        if isinstance(value, int | float):
            return bool(_readings(text) & _readings(as_written(value)))
        return self._wording.names(text, slot, value)

    def _is_number(self, slot: str) -> bool:
        # Dates and times have too many spellings, and a code with words of its own is not said as a number.
        written = str(as_written(self.values[slot]))
        return len(_NUMBER.findall(written)) == 1 and self._wording.names(written, slot, self.values[slot])


def _transcript(seen: Sequence[Observation]) -> str:
    return "\n".join(f"{turn.typed}\n{turn.heard}" for turn in seen)


def _strange_numbers(text: str, known: str) -> list[str]:
    readings = _readings(known) | {Decimal(digits) for digits in re.findall(r"\d+", known)}
    # A long number, such as a phone's, may be typed in groups.
    long = [re.sub(r"\D", "", each) for each in re.findall(r"\d[\d -]{4,}\d", known)]
    typed = re.sub(r"\D", "", text)
    return [] if typed in long else [each for each in _NUMBER.findall(text) if not _readings(each) & readings]


def _readings(text: str) -> set[Decimal]:
    """What its numbers may mean: "1,900" is one thing in London and another in Berlin."""
    numbers = [re.split(r"\D", number) for number in _NUMBER.findall(text)]
    whole = {Decimal("".join(groups) + last) for *groups, last in numbers if not groups or len(last) == 3}
    return whole | {Decimal(f"{''.join(groups)}.{last}") for *groups, last in numbers if groups}
