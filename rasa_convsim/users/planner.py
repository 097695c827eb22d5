"""The offline customer: what it does next, from what it wants and what it has heard. It needs no LLM."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from rasa_convsim.conversation import Purpose, Question, alike
from rasa_convsim.project import Project
from rasa_convsim.project.flows import CANCEL
from rasa_convsim.project.stories import StoryTurn
from rasa_convsim.scenario import Customer
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.users.acts import Act
from rasa_convsim.users.agenda import Agenda, Aside, Moment
from rasa_convsim.users.manner import Manner
from rasa_convsim.users.map import Asking, TaskMap
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Observation, worded
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wording import Wording

MOST_TRIES = 6
"""In a test, at a question whose answer is left to the customer."""
_MOST_ROUNDS = 2
"""A question that comes back after this many accepted answers is going round in circles."""


class OfflineUser:
    """Asks for a task, answers what it is asked, and plays its behaviours at seeded points."""

    def __init__(
        self,
        customer: Customer,
        project: Project,
        preset: Collection[str],
        seed: int,
        persona: Persona | None = None,
        task_map: TaskMap | None = None,
        free: Mapping[Asking, Sequence[Act]] | None = None,
    ) -> None:
        """`preset` names slots that are filled beforehand. With `free` it chooses every answer, those there first."""
        self._customer, self._project, self._free = customer, project, free
        self._map = task_map or TaskMap(project, project.tasks.task(customer.wants), seed)
        self._task, self._filling = self._map.task, self._map.filling
        self._rng, self._manner = Rng(seed), Manner(persona, seed)
        self._words = Wording(self._project, self._task, self._rng, self._manner)
        self._facts, self._behaviours = dict(customer.facts), customer.behaviours
        self._wrong = {slot: value for each in customer.behaviours for slot, value in (each.corrects or {}).items()}
        self._invalid = {slot: value for each in customer.behaviours for slot, value in (each.refused or {}).items()}
        self._told = {*preset, *filter(self._filling.fills_itself, self._task.slots)}
        self._flows = set(self._task.flows)
        self._way_out = self._choose_way_out()
        self._agenda = Agenda(list(self._asides()), self._suits, self._rng)
        self._acts: list[tuple[Asking | None, Act]] = []
        self._latest: str | None = None
        self._opened = self._served = self._volunteered = self._restated = False
        self._given_unasked: set[str] = set()
        self.answered: list[tuple[Asking, Act]] = []
        """The answers that were taken."""
        self.stuck: Asking | None = None
        """The question that it could not get past."""
        self.lacking: str | None = None
        """Why the run says nothing about the assistant, should its goals not be met."""

    async def next(self, seen: Sequence[Observation]) -> Move:
        act = self.next_act(seen)
        return act.message if isinstance(act, Act) else act

    def next_act(self, seen: Sequence[Observation]) -> Act | Leave:
        """What to do, given every turn so far; `BrokenRole` where the scenario leaves it no way to go on."""
        asking = self._map.asking(seen[-1])
        act = self._listen(asking, seen[-1]) or self._decide(asking, seen)
        if isinstance(act, Act):
            self._acts.append((asking, act))
        return act

    def _listen(self, asking: Asking | None, now: Observation) -> Leave | None:
        """Learn how the last answer fared. One of its own choosing that lost the question ends the conversation."""
        asked, act = self._acts[-1] if self._acts else (None, None)
        if not (asked and act and act.purpose == "answers" and act.at is not None and now.sent):
            return None
        if now.sent.text != act.text or self._map.learn(asked, act, now):
            self.answered.append((asked, act))
            return None
        # A correction proves nothing once one of its two values is refused.
        corrected = any(asked.key in (each.corrects or ()) for each in self._behaviours)
        return self._give_up(asked) if self._may_choose(asked) and (asking != asked or corrected) else None

    def _decide(self, asking: Asking | None, seen: Sequence[Observation]) -> Act | Leave:
        now = seen[-1]
        question = now.question if asking and asking.key == asking.slot else None
        mine = asking if asking and question and self._is_mine(question, seen) else None
        if any(act.purpose == "cancels" for _, act in self._acts):
            return self._insist(mine, now)
        # A welcome or a script may have led to a question already.
        if not (self._opened or self._served or (mine and self._free is None)):
            return self._open("opens")
        if asking and (going_on := self._go_on(asking, now)):
            return going_on
        if mine:
            return self._asked(mine, now)
        if asking and not question and (reply := self._reply(asking, now)):
            return reply
        return self._elsewhere(question, now) if question else self._unasked(seen)

    def _may_choose(self, asking: Asking) -> bool:
        return self._free is not None or asking.slot in self._customer.chooses

    def _knows(self, slot: str | None) -> bool:
        return slot in self._facts or slot in self._customer.chooses or slot in self._customer.answers

    def _value(self, slot: str) -> Any:
        """What the customer would say now: the wrong value, until it is corrected."""
        return self._wrong.get(slot, self._facts[slot])

    @property
    def _is_waiting(self) -> bool:
        """Whether the wanted flow must still have something to ask."""
        unasked = set(self._task.slots) - self._told
        return bool(unasked & self._facts.keys() if self._facts else unasked)

    def _is_mine(self, question: Question, seen: Sequence[Observation]) -> bool:
        """Whether the wanted flow asks, or something on the way to it for which the user has an answer."""
        if self._free is not None:
            return not any(question.flow in each.completed for each in seen[-len(self._acts) :])
        if question.flow:
            return question.flow in self._flows or (
                self._knows(question.slot) and question.slot not in self._task.slots
            )
        on_the_way = self._opened and not self._served and f"utter_ask_{question.slot}" in self._task.replies
        return on_the_way or self._knows(question.slot)

    def _open(self, purpose: Purpose) -> Act:
        values = {slot: self._value(slot) for slot in self._facts if slot not in self._invalid}
        possible = [slot for slot in values if self._filling.takes_up_front(slot)]
        lists = [each.volunteers or possible for each in self._behaviours if each.volunteers is not None]
        offered = [slot for slot in values if any(slot in each for each in lists)]
        fixed, words = self._customer.opening, self._words
        text = words.request(values, offered, self._rng.pick(fixed) if fixed else None)
        for slot in (slot for slot in values if slot in offered or words.names(text, slot, values[slot])):
            self._tell(slot)
        self._opened, self._volunteered = True, bool(offered)
        self._given_unasked.update(offered)
        return Act(text, purpose)

    def _go_on(self, asking: Asking, now: Observation) -> Act | None:
        """Agree to "shall we go on?" or "shall I start?", but never twice running, and never to a second round."""
        tasks, turns = self._project.tasks, []
        if asking.key in tasks.confirmations and not self._knows(asking.key):
            again = self._acts and self._acts[-1][0] == asking and self._acts[-1][1].purpose == "answers"
            return None if again else Act(self._words.answer(asking.key, value=True), "answers")
        is_new = not (self._served or self._knows(asking.key) or asking in dict(self._acts))
        if asking.flow and not (self._acts and self._acts[-1][1].intent):
            turns = [t for t in self._awaited(now) if t.previous and t.previous.strays and self._flows & set(t.forms)]
        elif is_new and self._is_waiting and self._free is None:
            turns = [t for t in asking.expected if self._flows & set(tasks.leads_to[t]) and not t.entities]
        return next(filter(None, (self._mean(i, now, "answers") for turn in turns for i in turn.intents)), None)

    def _awaited(self, now: Observation) -> Sequence[StoryTurn]:
        return self._project.tasks.after.get(now.replies[-1].response or "", ()) if now.replies else ()

    def _mean(self, intent: str, now: Observation, purpose: Purpose) -> Act | None:
        if self._project.examples_of(intent):
            return Act(self._words.saying(intent), purpose, intent)
        buttons = (button for button in now.buttons if read_payload(button.payload or "").intent == intent)
        return next((Act.pressing(button, purpose, intent=intent) for button in buttons), None)

    def _asked(self, asking: Asking, now: Observation) -> Act | Leave:
        slot, flow = asking.key, asking.flow
        if flow and not self._task.flows:
            # No rule shows what the request starts, so it is whichever flow asks for the user's facts.
            self._flows.add(flow)
        self._served = self._served or flow in self._flows or (self._opened and not self._task.flows)
        # Outside a form nothing holds the question open, so an aside would lose it.
        if aside := self._agenda.take("corrects", slot) or (flow and self._due(flow, slot)):
            return self._play(aside, now, in_flow=bool(flow))
        if slot in self._invalid:
            return Act(self._words.answer(slot, self._invalid.pop(slot), in_flow=bool(flow)), "answers")
        if self._free is None and not self._knows(slot):
            raise BrokenRole(_lacks_fact(flow, slot))
        return (flow and self._skip(slot, now)) or self._answer(asking, slot, now)

    def _reply(self, asking: Asking, now: Observation) -> Act | Leave | None:
        """Answer a question that no slot names, if the scenario has an answer or leaves the choice open."""
        if self._free is not None:
            self._map.options(asking, now)
            is_new = self._map.questions[asking].options and asking not in dict(self.answered)
            return self._choose(asking, now) if is_new else None
        if asking in dict(self._acts):
            return None
        if asking.key in self._customer.answers:
            return self._answer(asking, asking.key, now)
        untold = asking.slot in self._facts and asking.slot not in self._told
        return self._answer(asking, asking.slot, now) if asking.slot and untold else None

    def _answer(self, asking: Asking, slot: str, now: Observation) -> Act | Leave:
        refused = self._map.questions[asking].refused
        if slot in self._customer.chooses and slot in self._given_unasked:
            raise BrokenRole(f'the user had to guess "{slot}", gave it unasked, and was asked for it all the same')
        self._tell(slot)
        if self._may_choose(asking) and (refused or slot not in self._facts):
            return self._choose(asking, now)
        if (fixed := self._customer.answers.get(slot)) and (slot not in self._wrong):
            message = worded(fixed, now)
            return Act(message.text, "answers", at=slot, button=message.button)
        value, words = self._value(slot), self._words
        meaning: dict[str, Any] = {"slot": slot, "value": value, "at": slot}
        if self._may_choose(asking):
            self._map.options(asking, now, value)
        button = words.button(slot, value, now.buttons)
        if button and (self._rng.below(2) or not words.can_say(slot, value)):
            return Act.pressing(button, "answers", **meaning)
        # A fact is never given up, but words that were not understood are.
        wordings = (Act(words.answer(slot, value, in_flow=bool(asking.flow)), "answers", **meaning) for _ in range(4))
        return next((act for act in wordings if act not in refused), None) or next(reversed(refused))

    def _choose(self, asking: Asking, now: Observation) -> Act | Leave:
        """The best answer that has not been refused, and that is not the value of another slot."""
        options, free = self._map.options(asking, now), self._free
        given = [act for asked, act in self.answered if asked == asking]
        taken = [act.value for asked, act in self.answered if asked != asking and not act.is_closed]
        if free is None:
            tried = self._map.questions[asking].refused
            options = [act for act in options if not any(alike(act.value, each.value) for each in tried)]
            options = options if len(tried) < MOST_TRIES else []
        elif len(given) >= _MOST_ROUNDS:
            return Leave(gave_up=True, why=f'"{asking.key}" is asked again and again')
        preferred = [act for act in (free or {}).get(asking, ()) if act in options]
        # A "yes" to "another one?" would never end.
        spent = [*taken, *(act.value for act in given if isinstance(act.value, bool))]
        fresh = [act for act in options if not any(alike(act.value, value) for value in spent)]
        if (act := next(iter([*preferred, *fresh, *options]), None)) is None:
            return self._give_up(asking)
        if asking.slot in self._facts:
            self._facts[asking.slot] = act.value
        return act

    def _give_up(self, asking: Asking) -> Leave:
        self.stuck = asking
        if self._free is None:
            raise BrokenRole(f"the user had to guess: {self._map.lack(asking, 'user.facts')}, and drop it from chooses")
        return Leave(gave_up=True)

    def _skip(self, slot: str, now: Observation) -> Act | None:
        """Pass over a question: give a later fact, or the last one again, unless it would pass for the answer."""
        if not self._manner.skips(slot):
            return None
        # Answering early would take away a question at which a behaviour was to be played.
        for later in () if self._agenda.pending or self._wrong or self._invalid else self._untold:
            harmless = later != slot and self._filling.takes_entity(later, slot)
            if harmless and not self._filling.confuses(slot, later) and self._words.can_say(later, self._value(later)):
                self._tell(later)
                return Act(self._words.answer(later, self._value(later)), "other")
        return self._repeat(now) if self._suits(Aside("repeats"), Moment(slot, self._latest)) else None

    @property
    def _untold(self) -> list[str]:
        return [slot for slot in self._facts if slot not in self._told]

    def _due(self, flow: str, slot: str) -> Aside | None:
        later = list(self._sure_to_follow(flow, slot)) if self._knows(slot) else []
        ahead = [Moment(each, previous) for previous, each in zip([slot, *later], later, strict=False)]
        return self._agenda.take_due(Moment(slot, self._latest), ahead, more_to_come=bool(self._wrong))

    def _sure_to_follow(self, flow: str, asked: str) -> Iterator[str]:
        """The form's further questions for which a behaviour can safely wait. A yes or no may rule out the rest."""
        domain, last = self._project.domain, asked
        required = domain.forms.get(flow, ())
        for slot in required[required.index(asked) + 1 :] if asked in required else ():
            if isinstance(self._facts.get(last), bool) or not self._knows(last):
                return
            # One who means to cancel can do so at a question that it cannot answer.
            answerable = self._knows(slot) or self._agenda.cancelling
            if answerable and slot not in self._told and self._filling.is_sure_to_be_asked(flow, slot):
                yield (last := slot)

    def _choose_way_out(self) -> list[str]:
        """The intents or texts with which to cancel: the project's own row of them, or else one said twice."""
        choices = next((each.cancels for each in self._behaviours if each.cancels is not None), None)
        if choices is None:
            return []
        tasks = self._project.tasks
        own = [way for flow in self._task.flows[:1] for way in tasks.ways_out(flow)]
        rows = list(dict.fromkeys(way.intents for way in own or tasks.ways_out()))
        if self._project.domain.flows and (not rows or self._flows & self._project.domain.flows.keys()):
            rows = [(CANCEL,)]
        first = self._rng.pick(choices or [row[0] for row in rows])
        row = next((row for row in rows if row[0] == first), (first,))
        return list(row) if len(row) > 1 else [first, first]

    def _asides(self) -> Iterator[Aside]:
        for behaviour in self._behaviours:
            yield from [Aside("digresses", behaviour.digresses)] if behaviour.digresses else []
            yield from [Aside("repeats")] * (behaviour.repeats or 0)
        yield from (Aside("cancels", words) for words in self._way_out[:1])

    def _suits(self, aside: Aside, moment: Moment) -> bool:
        filling, slot = self._filling, moment.slot
        if aside.kind == "corrects":
            return filling.takes_correction(aside.about, slot)
        if aside.kind == "digresses":
            return not filling.mistakes_digression(slot, aside.about)
        if aside.kind == "cancels":
            # The "no" to "shall we go on?" must not pass for the answer either.
            return not any(filling.mistakes(slot, words) for words in self._way_out)
        return moment.previous != slot and not filling.confuses(slot, moment.previous or "")

    def _unasked(self, seen: Sequence[Observation]) -> Act | Leave:
        now = seen[-1]
        waiting = not self._served and self._is_waiting
        if (waiting or not self._flows) and (choice := self._press(seen)):
            return choice
        if waiting or (len(seen) > 1 and self._was_lost(seen[-2].question, now)):
            return self._restate("the assistant did not take up what the user wanted")
        # With no flow there is no "mid-task", so what is left is said now.
        aside = self._agenda.take("corrects") or (None if self._flows else self._agenda.take())
        return self._play(aside, now, in_flow=False) if aside else self._leave()

    def _was_lost(self, question: Question | None, now: Observation) -> bool:
        """Whether an aside made a question vanish unanswered."""
        aside = now.sent is not None and now.sent.purpose in ("digresses", "repeats", "corrects")
        return aside and question is not None and question.flow in self._flows and question.slot not in self._told

    def _press(self, seen: Sequence[Observation]) -> Act | None:
        """Press a button that leads to the task, or that gives a fact."""
        buttons, intents = seen[-1].buttons, self._task.intents
        # A menu that comes with the answer is no reason to ask again.
        heard = any({*(s.response for s in each.replies), *each.actions} & set(self._task.replies) for each in seen[1:])
        answered = not self._flows and (self._served or heard or not self._customer.opening)
        for button in () if answered or any(act.button and act.intent in intents for _, act in self._acts) else buttons:
            if (intent := read_payload(button.payload or "").intent) in intents:
                return Act.pressing(button, "answers", intent=intent)
        for slot in self._untold:
            if found := self._words.button(slot, self._value(slot), buttons):
                self._tell(slot)
                return Act.pressing(found, "answers")
        return None

    def _elsewhere(self, question: Question, now: Observation) -> Act | Leave:
        # An action may chain a form that no rule shows. It may also be an afterword, such as "how did we do?".
        if question.flow in now.started and self._flows & set(now.completed):
            self.lacking = _lacks_fact(question.flow, question.slot)
        if self._free is not None or (not self._is_waiting and (self._served or not question.flow)):
            return self._leave()
        asker = question.flow or "the assistant"
        return self._restate(f'{asker} asked for "{question.slot}", which the user is not here for')

    def _restate(self, why: str) -> Act | Leave:
        """Ask once more. One who only looks for a way does so only after a step such as a sign-in."""
        gave_a_value = any(not act.is_closed for _, act in self.answered)
        if self._restated or (self._free is not None and not gave_a_value):
            return self._leave(why)
        self._restated = True
        return self._open("repeats")

    def _play(self, aside: Aside, now: Observation, *, in_flow: bool) -> Act:
        if aside.kind == "repeats":
            return self._repeat(now)
        if aside.kind == "digresses" and now.question:
            told = (slot for slot in self._facts if slot in self._told and slot != now.question.slot)
            values = {slot: self._value(slot) for slot in told if not self._filling.confuses(now.question.slot, slot)}
            if texts := self._words.rivalling(aside.about, values):
                return Act(texts[0], "digresses")
        if aside.kind != "corrects":
            return Act(self._words.saying(aside.about), aside.kind)
        slot = aside.about
        del self._wrong[slot]
        self._given_unasked.add(slot)
        self._tell(slot)
        text = self._words.answer(slot, self._value(slot), correcting=True, in_flow=in_flow)
        return Act(text, "corrects", slot=slot, value=self._value(slot))

    def _repeat(self, now: Observation) -> Act:
        # A button is gone by now, and a "yes" to going on is not worth repeating: the latest fact is said instead.
        if now.sent and now.sent.button is None and not (self._acts and self._acts[-1][1].intent):
            return Act(now.sent.text, "repeats")
        if self._latest is None or self._latest not in self._facts:
            return self._open("repeats")
        return Act(self._words.answer(self._latest, self._value(self._latest)), "repeats")

    def _insist(self, asking: Asking | None, now: Observation) -> Act | Leave:
        if asking is None or not asking.flow:
            return self._leave()
        self._way_out = self._way_out[1:]
        if not self._way_out:
            return self._leave(f'the user cancelled, and was still asked for "{asking.key}"')
        intents = (intent for turn in self._awaited(now) if turn.cancels and not turn.forms for intent in turn.intents)
        confirming = next((self._mean(intent, now, "cancels") for intent in intents), None)
        return confirming or Act(self._words.saying(self._way_out[0]), "cancels")

    def _leave(self, giving_up: str = "") -> Leave:
        unplayed = [*map(str, self._agenda.pending), *(f"corrects: {slot}" for slot in self._wrong)]
        if not self._volunteered and any(each.volunteers is not None for each in self._behaviours):
            unplayed.append("volunteers")
        return Leave(gave_up=bool(giving_up), why=giving_up, unplayed=tuple(dict.fromkeys(unplayed)))

    def _tell(self, slot: str) -> None:
        self._told.add(slot)
        self._latest = slot
        if slot in self._wrong and Aside("corrects", slot) not in self._agenda.pending:
            self._agenda.pending.insert(0, Aside("corrects", slot))


def _lacks_fact(flow: str | None, slot: str) -> str:
    return f'{flow or "the assistant"} asked for "{slot}", which is not among the facts; add it under user.facts'
