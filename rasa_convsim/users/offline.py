"""A customer played from a scenario's `user:` data, with no LLM."""

from collections.abc import Collection, Sequence
from typing import Any

from rasa_convsim.conversation import Button, Message, Purpose, Question
from rasa_convsim.project import Project
from rasa_convsim.scenario import Customer
from rasa_convsim.users.agenda import Agenda, Aside
from rasa_convsim.users.dice import Dice
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.phrasebook import Phrasebook
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Say, Seen
from rasa_convsim.users.wish import Wish


class OfflineUser:
    """Asks for what it wants, answers what it is asked, and plays its behaviours at seeded points."""

    def __init__(self, customer: Customer, project: Project, preset: Collection[str], seed: int) -> None:
        """`preset` names the slots that the scenario fills beforehand, for which no question is expected."""
        self._customer = customer
        self._dice = Dice(seed)
        self._wish = Wish.of(customer.wants, project)
        self._phrases = Phrasebook(project, self._wish, self._dice)
        self._slots = project.names("slot") or ()
        self._wrong = {slot: value for each in customer.behaviours for slot, value in (each.corrects or {}).items()}
        self._given = {
            *preset,
            *(name for name, slot in project.domain.slots.items() if slot.initial_value is not None),
        }
        self._opening = self._word_opening()
        self._volunteered = [
            slot for slot in customer.facts if self._phrases.names(self._opening, slot, self._value(slot))
        ]
        self._agenda = Agenda(customer, self._questions_expected(), self._dice)
        self._answers = 0
        self._opened = self._served = self._restated = self._chose = False
        self._way_out: list[str] | None = None

    async def next(self, seen: Sequence[Seen]) -> Move:
        now = seen[-1]
        question = now.question if now.question and (now.question.flow or now.question.slot in self._slots) else None
        opened, self._opened = self._opened, True
        # A welcome or a script may have led to a question already.
        if not opened and not (question and self._is_mine(question)):
            for slot in self._volunteered:
                self._note_given(slot)
            return _say(self._opening, "opens")
        if self._way_out is not None:
            return self._insist(question)
        if question is None:
            return self._unasked(seen)
        return self._asked(question, now) if self._is_mine(question) else self._elsewhere(question)

    def _is_mine(self, question: Question) -> bool:
        """Whether the wanted flow asks, or something on the way to it for which the user has a fact of its own."""
        if question.flow in self._wish.flows:
            return True
        return question.slot in self._customer.facts and (not question.flow or question.slot not in self._wish.slots)

    def _asked(self, question: Question, now: Seen) -> Move:
        slot = question.slot
        self._served = self._served or question.flow in self._wish.flows or not self._wish.flows
        known = slot in self._customer.facts
        if not known and not self._agenda.has("cancels"):
            raise BrokenRole(
                f'{question.flow} asked for "{slot}", which is not among the facts; add it under user.facts'
            )
        last_chance = not known or self._customer.facts.keys() <= self._given | {slot}
        aside = self._agenda.take_correction(slot) or self._agenda.take_due(self._answers, last_chance=last_chance)
        if aside:
            return self._play(aside, now)
        self._answers += 1
        value = self._value(slot)
        self._note_given(slot)
        button = self._phrases.button(slot, value, now.buttons)
        if button and (self._dice.below(2) or not self._phrases.can_say(slot, value)):
            return _press(button, "answers")
        return _say(self._phrases.answer(slot, value), "answers")

    def _unasked(self, seen: Sequence[Seen]) -> Move:
        now = seen[-1]
        lost = len(seen) > 1 and self._was_lost(seen[-2].question, now)
        waiting = not self._served and self._is_waiting()
        if (waiting or not self._wish.flows) and (choice := self._choose(now.buttons)):
            return choice
        if lost or waiting:
            return self._restate("the assistant did not take up what the user wanted")
        # With no flow there is no "mid-task", so what is left is said now.
        anything = not self._wish.flows and self._agenda.take_due(self._answers, last_chance=True)
        aside = anything or self._agenda.take_correction()
        return self._play(aside, now) if aside else self._leave()

    def _was_lost(self, question: Question | None, now: Seen) -> bool:
        """Whether an aside made a question vanish unanswered."""
        aside = now.sent is not None and now.sent.purpose in ("digresses", "repeats", "corrects")
        return aside and question is not None and question.flow in self._wish.flows and question.slot not in self._given

    def _is_waiting(self) -> bool:
        """Whether the wanted flow must still have something to ask."""
        unasked = set(self._wish.slots) - self._given
        return bool(unasked & self._customer.facts.keys() if self._customer.facts else unasked)

    def _choose(self, buttons: Sequence[Button]) -> Move | None:
        """Press a button that leads to the wish, or that gives a fact."""
        for button in buttons:
            if not self._chose and read_payload(button.payload or "").intent in self._wish.intents:
                self._chose = True
                return _press(button, "answers")
        for slot in (slot for slot in self._customer.facts if slot not in self._given):
            if found := self._phrases.button(slot, self._value(slot), buttons):
                self._note_given(slot)
                return _press(found, "answers")
        return None

    def _elsewhere(self, question: Question) -> Move:
        if self._served and not self._is_waiting():
            return self._leave()
        return self._restate(
            f'{question.flow or "the assistant"} asked for "{question.slot}", which the user is not here for'
        )

    def _restate(self, why: str) -> Move:
        if self._restated:
            return Leave(gave_up=True, why=why, unplayed=self._unplayed())
        self._restated = True
        return _say(self._word_opening(), "repeats")

    def _play(self, aside: Aside, now: Seen) -> Move:
        if aside.kind == "corrects":
            slot = aside.about[0]
            del self._wrong[slot]
            return _say(self._phrases.answer(slot, self._value(slot), correcting=True), "corrects")
        if aside.kind == "digresses":
            return _say(self._phrases.saying(aside.about[0]), "digresses")
        if aside.kind == "repeats":
            return Say((now.sent or Message(text=self._opening)).model_copy(update={"purpose": "repeats"}))
        self._way_out = self._phrases.way_out(aside.about)
        return _say(self._phrases.saying(self._way_out.pop(0)), "cancels")

    def _insist(self, question: Question | None) -> Move:
        if question is None or not self._is_mine(question):
            return self._leave()
        if self._way_out:
            return _say(self._phrases.saying(self._way_out.pop(0)), "cancels")
        return Leave(gave_up=True, why=f'the user cancelled, and was still asked for "{question.slot}"')

    def _leave(self) -> Leave:
        return Leave(unplayed=self._unplayed())

    def _unplayed(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys([*map(str, self._agenda.pending), *(f"corrects: {slot}" for slot in self._wrong)]))

    def _word_opening(self) -> str:
        values = {slot: self._value(slot) for slot in self._customer.facts}
        offered = self._to_volunteer()
        fixed = self._customer.opening
        text = self._dice.pick(fixed) if fixed else self._phrases.request(values, offered)
        unsaid = [slot for slot in offered if not self._phrases.names(text, slot, values[slot])]
        return ", ".join([text, *(self._phrases.answer(slot, values[slot]) for slot in unsaid)])

    def _to_volunteer(self) -> list[str]:
        possible = [slot for slot in self._customer.facts if self._phrases.can_volunteer(slot)]
        lists = [each.volunteers or possible for each in self._customer.behaviours if each.volunteers is not None]
        return list(dict.fromkeys(slot for slots in lists for slot in slots))

    def _value(self, slot: str) -> Any:
        return self._wrong.get(slot, self._customer.facts[slot])

    def _questions_left(self) -> int:
        slots = self._wish.slots or self._customer.facts
        return sum(slot in self._customer.facts and slot not in {*self._given, *self._volunteered} for slot in slots)

    def _questions_expected(self) -> int:
        # One who means to cancel can do so at a question that it could not answer.
        cancels = any(each.cancels is not None for each in self._customer.behaviours)
        return self._questions_left() + (cancels and not set(self._wish.slots) <= {*self._customer.facts, *self._given})

    def _note_given(self, slot: str) -> None:
        self._given.add(slot)
        if slot in self._wrong:
            self._agenda.plan_correction(slot, self._answers, self._questions_left())


def _say(text: str, purpose: Purpose) -> Say:
    return Say(Message(text=text, purpose=purpose))


def _press(button: Button, purpose: Purpose) -> Say:
    return Say(Message(text=button.payload or button.title, button=button.title, purpose=purpose))
