"""A customer played from a scenario's `user:` data, with no LLM."""

from collections.abc import Collection, Iterator, Sequence

from rasa_convsim.conversation import Button, Message, Purpose, Question
from rasa_convsim.project import Project
from rasa_convsim.scenario import Customer
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.users.agenda import Agenda, Aside, Moment
from rasa_convsim.users.hearing import Hearing
from rasa_convsim.users.manner import Manner
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.phrasebook import Phrasebook
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Observation, Say
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.story import Story
from rasa_convsim.users.wish import Wish, yes_and_no


class OfflineUser:
    """Asks for what it wants, answers what it is asked, and plays its behaviours at seeded points."""

    def __init__(
        self, customer: Customer, project: Project, preset: Collection[str], seed: int, persona: Persona | None = None
    ) -> None:
        """`preset` names the slots that the scenario fills beforehand, for which no question is expected."""
        self._customer = customer
        self._project = project
        self._rng = Rng(seed)
        self._wish = Wish.of(customer.wants, project)
        self._manner = Manner(persona, seed)
        self._phrases = Phrasebook(project, self._wish, self._rng, self._manner)
        self._hearing = Hearing(project, self._wish)
        slots = project.domain.slots
        filled = (name for name in slots if slots[name].initial_value is not None or self._hearing.fills_itself(name))
        self._story = Story(customer, self._wish, {*preset, *filled})
        cancels = next((each.cancels for each in customer.behaviours if each.cancels is not None), None)
        self._way_out = [] if cancels is None else self._phrases.way_out(cancels)
        self._agenda = Agenda(list(self._asides()), self._suits, self._rng)
        self._flows = set(self._wish.flows)
        self._opened = self._served = self._restated = self._chose = self._cancelled = self._volunteered = False
        self._going_on = self._went_on = False

    async def next(self, seen: Sequence[Observation]) -> Move:
        now = seen[-1]
        question = now.question
        if question and not question.flow and question.slot not in self._project.domain.slots:
            question = None
        mine = question if question and self._is_mine(question) else None
        if self._cancelled:
            return self._insist(mine, now)
        # A welcome or a script may have led to a question already.
        if not (self._opened or self._served or mine):
            return self._open("opens")
        if going_on := self._go_on(question, now):
            return going_on
        if mine:
            return self._asked(mine, now)
        return self._elsewhere(question) if question else self._unasked(seen)

    def _is_mine(self, question: Question) -> bool:
        """Whether the wanted flow asks, or something on the way to it for which the user has a fact of its own."""
        if question.flow in self._flows:
            return True
        if question.flow:
            return question.slot in self._story.facts and question.slot not in self._wish.slots
        on_the_way = self._opened and not self._served and f"utter_ask_{question.slot}" in self._wish.replies
        return on_the_way or question.slot in self._story.facts

    def _open(self, purpose: Purpose) -> Say:
        story, fixed = self._story, self._customer.opening
        values = {slot: story.value(slot) for slot in story.facts}
        possible = [slot for slot in values if self._hearing.takes_up_front(slot)]
        lists = [each.volunteers or possible for each in self._customer.behaviours if each.volunteers is not None]
        offered = list(dict.fromkeys(slot for slots in lists for slot in slots))
        text = self._rng.pick(fixed) if fixed else self._phrases.request(values, offered)
        named = [slot for slot in values if self._phrases.names(text, slot, values[slot])]
        added = [self._phrases.afterthought(slot, values[slot]) for slot in offered if slot not in named]
        for slot in dict.fromkeys([*named, *offered]):
            self._tell(slot)
        self._opened, self._volunteered = True, bool(offered)
        return _say(", ".join([text, *added]), purpose)

    def _go_on(self, question: Question | None, now: Observation) -> Say | None:
        """Agree to "shall we go on?" or "shall I start?", but never twice running, and never to a second round."""
        self._went_on, self._going_on = self._going_on, False
        if self._went_on or (question and not question.flow and question.slot in self._story.facts):
            return None
        mid_form = bool(question and question.flow)
        for prompt in self._project.routes.prompts:
            offered = not self._served and self._story.is_waiting and prompt.answer in yes_and_no(self._project)
            fits = prompt.form in self._flows and prompt.mid_form == mid_form and (mid_form or offered)
            if fits and prompt.response == _last_response(now) and (move := self._mean(prompt.answer, now, "answers")):
                self._going_on = True
                return move
        return None

    def _mean(self, intent: str, now: Observation, purpose: Purpose) -> Say | None:
        if self._project.examples_of(intent):
            return _say(self._phrases.saying(intent), purpose)
        return next((_press(b, purpose) for b in now.buttons if read_payload(b.payload or "").intent == intent), None)

    def _asked(self, question: Question, now: Observation) -> Move:
        slot = question.slot
        if question.flow and not self._wish.flows:
            # No rule shows what the wish starts, so it is whichever flow asks for the user's facts.
            self._flows.add(question.flow)
        in_task = question.flow in self._flows or (self._opened and not self._wish.flows)
        self._served = self._served or in_task
        # Outside a form nothing holds the question open, so an aside would lose it.
        if aside := self._agenda.take("corrects", slot) or (question.flow and self._due(slot)):
            return self._play(aside, now, in_flow=bool(question.flow))
        if slot not in self._story.facts:
            asker = question.flow or "the assistant"
            raise BrokenRole(f'{asker} asked for "{slot}", which is not among the facts; add it under user.facts')
        if question.flow and (instead := self._skip(slot, now)):
            return instead
        value = self._story.value(slot)
        self._tell(slot)
        button = self._phrases.button(slot, value, now.buttons)
        if button and (self._rng.below(2) or not self._phrases.can_say(slot, value)):
            return _press(button, "answers")
        return _say(self._phrases.answer(slot, value, in_flow=bool(question.flow)), "answers")

    def _skip(self, slot: str, now: Observation) -> Say | None:
        """Pass over a question: give a later fact, or the last one again, unless it would pass for the answer."""
        story, hearing = self._story, self._hearing
        if not self._manner.skips(slot):
            return None
        # Answering early would take away a question at which a behaviour was to be played.
        for later in () if self._agenda.pending or story.wrong else story.untold:
            harmless = later != slot and hearing.takes_entity(later, slot) and not hearing.confuses(slot, later)
            if harmless and self._phrases.can_say(later, story.value(later)):
                self._tell(later)
                return _say(self._phrases.answer(later, story.value(later)), "other")
        return self._repeat(now) if self._suits(Aside("repeats"), Moment(slot, story.latest)) else None

    def _due(self, slot: str) -> Aside | None:
        story = self._story
        ahead = story.ahead(slot, cancelling=bool(self._agenda.cancelling)) if slot in story.facts else []
        return self._agenda.take_due(Moment(slot, story.latest), ahead, more_to_come=bool(story.wrong))

    def _asides(self) -> Iterator[Aside]:
        for behaviour in self._customer.behaviours:
            if behaviour.digresses:
                yield Aside("digresses", behaviour.digresses)
            yield from [Aside("repeats")] * (behaviour.repeats or 0)
        if self._way_out:
            yield Aside("cancels", self._way_out[0])

    def _suits(self, aside: Aside, moment: Moment) -> bool:
        hearing, slot = self._hearing, moment.slot
        if aside.kind == "corrects":
            return hearing.takes_correction(aside.about, slot)
        if aside.kind == "digresses":
            return not hearing.mistakes_digression(slot, aside.about)
        if aside.kind == "cancels":
            # The "no" to "shall we go on?" must not pass for the answer either.
            return not any(hearing.mistakes(slot, words) for words in self._way_out)
        return moment.previous != slot and not hearing.confuses(slot, moment.previous or "")

    def _unasked(self, seen: Sequence[Observation]) -> Move:
        now = seen[-1]
        waiting = not self._served and self._story.is_waiting
        if (waiting or not self._flows) and (choice := self._choose(seen)):
            return choice
        if waiting or (len(seen) > 1 and self._was_lost(seen[-2].question, now)):
            return self._restate("the assistant did not take up what the user wanted")
        # With no flow there is no "mid-task", so what is left is said now.
        aside = self._agenda.take("corrects") or (None if self._flows else self._agenda.take())
        return self._play(aside, now, in_flow=False) if aside else self._leave()

    def _was_lost(self, question: Question | None, now: Observation) -> bool:
        """Whether an aside made a question vanish unanswered."""
        aside = now.sent is not None and now.sent.purpose in ("digresses", "repeats", "corrects")
        return aside and question is not None and question.flow in self._flows and question.slot not in self._story.told

    def _choose(self, seen: Sequence[Observation]) -> Move | None:
        """Press a button that leads to the wish, or that gives a fact."""
        buttons = seen[-1].buttons
        # A menu that comes with the answer is no reason to ask again.
        heard = any(said.response in self._wish.replies for each in seen[1:] for said in each.replies)
        answered = not self._flows and (self._served or heard or not self._customer.opening)
        for button in () if self._chose or answered else buttons:
            if read_payload(button.payload or "").intent in self._wish.intents:
                self._chose = True
                return _press(button, "answers")
        for slot in self._story.untold:
            if found := self._phrases.button(slot, self._story.value(slot), buttons):
                self._tell(slot)
                return _press(found, "answers")
        return None

    def _elsewhere(self, question: Question) -> Move:
        # A question outside any form, once the user has told all, is an afterword such as "how did we do?".
        if not self._story.is_waiting and (self._served or not question.flow):
            return self._leave()
        asker = question.flow or "the assistant"
        return self._restate(f'{asker} asked for "{question.slot}", which the user is not here for')

    def _restate(self, why: str) -> Move:
        if self._restated:
            return self._leave(why)
        self._restated = True
        return self._open("repeats")

    def _play(self, aside: Aside, now: Observation, *, in_flow: bool) -> Move:
        story = self._story
        if aside.kind == "corrects":
            del story.wrong[aside.about]
            story.tell(aside.about)
            text = self._phrases.answer(aside.about, story.value(aside.about), correcting=True, in_flow=in_flow)
            return _say(text, "corrects")
        if aside.kind == "repeats":
            return self._repeat(now)
        self._cancelled = aside.kind == "cancels"
        return _say(self._phrases.saying(aside.about), aside.kind)

    def _repeat(self, now: Observation) -> Say:
        sent, slot = now.sent, self._story.latest
        # A button is gone by now, and a "yes" to going on is not worth repeating: the latest fact is said instead.
        if sent and sent.button is None and not self._went_on:
            return _say(sent.text, "repeats")
        if slot is None:
            return self._open("repeats")
        return _say(self._phrases.answer(slot, self._story.value(slot)), "repeats")

    def _insist(self, question: Question | None, now: Observation) -> Move:
        if question is None or not question.flow:
            return self._leave()
        rest, self._way_out = self._way_out[1:], self._way_out[1:]
        if not rest:
            return self._leave(f'the user cancelled, and was still asked for "{question.slot}"')
        prompts = (p for p in self._project.routes.prompts if p.form is None and p.response == _last_response(now))
        confirming = next((self._mean(prompt.answer, now, "cancels") for prompt in prompts), None)
        return confirming or _say(self._phrases.saying(rest[0]), "cancels")

    def _leave(self, giving_up: str = "") -> Leave:
        unplayed = [*map(str, self._agenda.pending), *(f"corrects: {slot}" for slot in self._story.wrong)]
        if not self._volunteered and any(each.volunteers is not None for each in self._customer.behaviours):
            unplayed.append("volunteers")
        return Leave(gave_up=bool(giving_up), why=giving_up, unplayed=tuple(dict.fromkeys(unplayed)))

    def _tell(self, slot: str) -> None:
        self._story.tell(slot)
        correction = Aside("corrects", slot)
        if slot in self._story.wrong and correction not in self._agenda.pending:
            self._agenda.pending.insert(0, correction)


def _last_response(now: Observation) -> str | None:
    return now.replies[-1].response if now.replies else None


def _say(text: str, purpose: Purpose) -> Say:
    return Say(Message(text=text, purpose=purpose))


def _press(button: Button, purpose: Purpose) -> Say:
    return Say(Message(text=button.payload or button.title, button=button.title, purpose=purpose))
