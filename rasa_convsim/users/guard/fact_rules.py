"""Messages that depart from the customer's facts."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from rasa_convsim.conversation import Message, Question
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.doubts import has_words, provoked
from rasa_convsim.users.guard.proposal import Objection
from rasa_convsim.users.protocol import Observation
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wording import Wording
from rasa_convsim.values import as_written

_NUMBER = re.compile(r"\d+(?:[.,]\d+|[ '’\u00a0\u202f]\d{3}(?!\d))*")


class Facts:
    """A scenario's `user.facts`, or else the numbers in its prose, to hold messages against."""

    def __init__(self, briefing: Briefing) -> None:
        customer = briefing.scenario.user
        self._facts = {s: v for s, v in customer.facts.items() if s not in customer.chooses} if customer else {}
        behaviours = customer.behaviours if customer else ()
        self._first = {
            s: v for each in behaviours for s, v in {**(each.corrects or {}), **(each.refused or {})}.items()
        }
        self.cancels = any(each.cancels is not None for each in behaviours)
        self._brief = briefing.text
        self._prose = briefing.scenario.simulation_context or ""
        task = briefing.project.tasks.task(customer.wants if customer else None)
        self._phrases = Wording(briefing.project, task, Rng(0))

    def __bool__(self) -> bool:
        return bool(self._facts)

    def has(self, question: Question | None) -> bool:
        """Whether one of the facts answers the question."""
        return question is not None and question.slot in self._facts

    def owes(self, slot: str, seen: Sequence[Observation]) -> bool:
        """Whether the customer has a value for this slot that it has not yet given. It may always withhold a yes."""
        return slot in self._details and not any(turn.sent and self._gives(turn.sent, slot) for turn in seen)

    def departure(self, message: Message, seen: Sequence[Observation]) -> Objection | None:
        """An answer or a number that is not the customer's."""
        if not self._facts:
            return self._number_not_in_prose(message, seen)
        now = seen[-1]
        asked = now.question.slot if now.question else None
        if asked is None:
            return self._unasked(message, seen)
        if asked not in self._facts:
            return None
        if asked in self._details and (other := self._other_answer(message, asked, now)):
            # Someone whose true answer was turned down may try another, and the assistant must answer for that.
            return self._objection(other, asked, binding=self.owes(asked, seen))
        return self._unasked(message, seen) or self._refusal(message, asked, now)

    def never_wrong(self, seen: Sequence[Observation]) -> list[str]:
        """The slots whose wrong value, which was to be corrected, was never given."""
        said = "\n".join(f"{turn.typed}\n{turn.sent.text}" for turn in seen if turn.sent)
        return [slot for slot, value in self._first.items() if not self._names(said, slot, value)]

    def skipped_number(self, seen: Sequence[Observation]) -> str | None:
        """A number of the prose that nobody said although one beside it was, such as a value to be corrected."""
        said = "\n".join(f"{turn.typed}\n{turn.heard}" for turn in seen)
        for sentence in () if self._facts else re.split(r"[.!?]\s|\n\n", self._prose):
            numbers = [each for each in _NUMBER.findall(sentence) if len(each) > 1]
            unsaid = [each for each in numbers if _strange_numbers(each, said)]
            if 0 < len(unsaid) < len(numbers):
                return str(unsaid[0])
        return None

    def _number_not_in_prose(self, message: Message, seen: Sequence[Observation]) -> Objection | None:
        # Prose with no digits may spell its numbers out, or leave them to the customer.
        if message.button is not None or not _NUMBER.search(self._brief):
            return None
        if not (strange := _strange_numbers(message.text, self._known(seen))):
            return None
        mend = f"{strange[0]} is not in your brief. Use its own numbers, unless it has you make one up."
        return Objection(f"said {strange[0]}, which is not in its brief", mend, binding=False)

    def _known(self, seen: Sequence[Observation]) -> str:
        return "\n".join([self._brief, *(f"{turn.typed}\n{turn.heard}" for turn in seen)])

    @property
    def _details(self) -> list[str]:
        return [slot for slot, value in self._facts.items() if not isinstance(value, bool)]

    def _other_answer(self, message: Message, slot: str, now: Observation) -> str | None:
        if self._gives(message, slot):
            return None
        values = [self._facts[slot], self._first.get(slot, self._facts[slot])]
        if message.button is not None:
            right = [button.title for value in values if (button := self._phrases.button(slot, value, now.buttons))]
            is_value = self._phrases.rivals(f"{message.button} {message.text}", slot, values[0])
            wrong = right and is_value and message.button not in right and not has_words(self._brief, message.button)
            return message.button if wrong else None
        if self._is_number(slot):
            return next(iter(_strange_numbers(message.text, self._brief)), None)
        return next((w for w in self._rivals(message.text, slot) if not has_words(self._brief, w)), None)

    def _rivals(self, text: str, slot: str) -> list[str]:
        """The words in the text for a value that is neither the fact nor the one to be corrected."""
        rivals = self._phrases.rivals(text, slot, self._facts[slot])
        return [words for words in rivals if slot not in self._first or not self._names(words, slot, self._first[slot])]

    def _unasked(self, message: Message, seen: Sequence[Observation]) -> Objection | None:
        """A number or a value that comes from neither the brief nor the conversation."""
        known = self._known(seen)
        for slot in () if message.button else self._details:
            if self._gives(message, slot):
                continue
            if self._is_number(slot):
                strange = _strange_numbers(message.text, known)
            else:
                rivals = self._rivals(message.text, slot) if len(seen) == 1 else []
                strange = [words for words in rivals if words.casefold() not in known.casefold()]
            if strange:
                # Outside a flow, the assistant may have asked for something that the facts do not cover.
                binding = len(seen) == 1 or (seen[-1].question is not None and not had_trouble(seen))
                return self._objection(strange[0], slot, binding=binding)
        return None

    def _refusal(self, message: Message, slot: str, now: Observation) -> Objection | None:
        """The wrong button at a yes-or-no question that has every detail right."""
        value = self._facts[slot]
        opposite = self._phrases.button(slot, not value, now.buttons) if isinstance(value, bool) else None
        if not opposite or message.button != opposite.title or self.cancels or self._first:
            return None
        right = all(self._gives(Message(text=now.heard), each) for each in self._details)
        return self._objection(opposite.title, slot, binding=False) if right else None

    def _objection(self, said: str, slot: str, *, binding: bool) -> Objection:
        fact = as_written(self._facts[slot])
        mend = f'"{said}" is not in your brief. Your {slot} is {fact}; make up no other values or numbers.'
        return Objection(f'departed from its facts ("{said}", where its {slot} is {fact})', mend, binding)

    def _gives(self, message: Message, slot: str) -> bool:
        return self._names(f"{message.button or ''} {message.text}", slot, self._facts[slot])

    def _names(self, text: str, slot: str, value: Any) -> bool:
        if isinstance(value, int | float):
            return bool(_all_readings(text) & _all_readings(as_written(value)))
        return self._phrases.names(text, slot, value)

    def _is_number(self, slot: str) -> bool:
        # Dates and times have too many spellings, and a code with words of its own is not said as a number.
        written = str(as_written(self._facts[slot]))
        return len(_NUMBER.findall(written)) == 1 and self._phrases.names(written, slot, self._facts[slot])


def had_trouble(seen: Sequence[Observation]) -> bool:
    """Whether the assistant has done anything but ask one new question after another."""
    questions = [turn.question for turn in seen[1:]]
    return provoked(seen) or None in questions or len(set(questions)) < len(questions)


def _strange_numbers(text: str, known: str) -> list[str]:
    readings = _all_readings(known) | {Decimal(digits) for digits in re.findall(r"\d+", known)}
    # A long number, such as a phone's, may be typed in groups.
    long = [re.sub(r"\D", "", each) for each in re.findall(r"\d[\d -]{4,}\d", known)]
    typed = re.sub(r"\D", "", text)
    return [] if typed in long else [each for each in _NUMBER.findall(text) if not _readings(each) & readings]


def _all_readings(text: str) -> set[Decimal]:
    return {reading for number in _NUMBER.findall(text) for reading in _readings(number)}


def _readings(number: str) -> set[Decimal]:
    """What it may mean: "1,900" is one thing in London and another in Berlin."""
    *groups, last = re.split(r"\D", number)
    whole = {Decimal("".join(groups) + last)} if not groups or len(last) == 3 else set()
    return whole | ({Decimal(f"{''.join(groups)}.{last}")} if groups else set())
