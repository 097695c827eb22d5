"""Finding answers with which a task can really be finished. A validator may rightly reject some."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.ground import Cue, Task
from rasa_convsim.authoring.exploring.walks import NO_FORM, Exchange, Step, Walk, actions_in, changed, last_said
from rasa_convsim.authoring.values import Candidate
from rasa_convsim.conversation import Question, alike

_ATTEMPTS = 5
_MOST_TURNS = 60
_MOST_ROUNDS = 2
"""A question that comes back after this many accepted answers is going round in circles."""
_MOST_BRANCHES = 4


@dataclass(frozen=True)
class Route:
    """A conversation in which every answer was accepted: the reference for disturbed ones."""

    task: Task
    walk: Walk
    varies: str | None = None
    """The slot in which it was made to differ from the task's first route."""

    @property
    def finished(self) -> bool:
        walk, question = self.walk, self.walk.last.question
        done = walk.flows("completed")
        waiting = question is not None and question.flow is not None and question.flow not in done
        return not walk.crashed and not waiting and bool(done or (walk.steps[1:] and not self.task.wish.flows))

    @property
    def repeat(self) -> Exchange | None:
        """The first exchange that ends by asking for something that was already answered."""
        answered: set[Question | None] = set()
        for each in self.walk.exchanges():
            answered = set() if changed(each.turn, "completed") else answered | {each.before.question}
            if each.step.slot and each.turn.question and each.turn.question in answered:
                return each
        return None

    @property
    def sound(self) -> bool:
        """Whether its outcome can be asked of other conversations."""
        return self.finished and self.repeat is None

    @property
    def answers(self) -> list[Exchange]:
        """Its answers, up to any that only a repeated question made necessary."""
        end = self.repeat.turn.number if self.repeat else len(self.walk.steps)
        return [each for each in self.walk.until(end).exchanges() if each.step.slot]

    def before(self, exchange: Exchange) -> tuple[Step, ...]:
        return self.walk.steps[: exchange.before.number]

    def onward(self, exchange: Exchange) -> tuple[Step, ...]:
        return self.walk.steps[exchange.before.number :]


@dataclass
class Scout:
    """Learns, for one task, which answers are accepted."""

    explorer: Explorer
    task: Task
    routes: list[Route] = field(default_factory=list)
    values: dict[str, list[Candidate]] = field(default_factory=dict)
    options: dict[str, list[Step]] = field(default_factory=dict)
    refused: dict[Step, Exchange] = field(default_factory=dict)
    _openings: list[Step] = field(default_factory=list)

    @property
    def reference(self) -> Route | None:
        """The route to disturb: a sound one where there is any."""
        return next((route for route in self.routes if route.sound), next(iter(self.routes), None))

    async def set_out(self) -> None:
        self._openings = self.explorer.wording.openings(self.task)
        await self._find({}, None)

    async def branch_out(self) -> None:
        """Take each closed question's other answers, and one other value for each open one."""
        varied: set[str] = set()
        for route in self.routes:
            for answer in route.answers:
                slot = str(answer.step.slot)
                if slot not in varied:
                    varied.add(slot)
                    await self._vary(route, slot, answer.step.value)

    def is_closed(self, slot: str, value: Any) -> bool:
        """Whether the value is one of a fixed choice, such as a button."""
        sources = [each.source for each in self.values[slot] if each.value == value]
        return not sources or sources[0] in ("intent", "button", "category")

    def open_options(self, slot: str) -> list[Step]:
        return [step for step in self.options[slot] if step not in self.refused]

    async def _vary(self, route: Route, slot: str, value: Any) -> None:
        taken = [value]
        for _ in range(_MOST_BRANCHES - 1 if self.is_closed(slot, value) else 1):
            others = [step for step in self.open_options(slot) if not any(alike(step.value, v) for v in taken)]
            kept = {str(each.step.slot): [each.step] for each in route.answers}
            found = await self._find({**kept, slot: others}, slot) if others else None
            given = [each.step.value for each in found.answers if each.step.slot == slot] if found else []
            if not given:
                return
            taken += given

    async def _find(self, chosen: dict[str, list[Step]], varies: str | None) -> Route | None:
        """Try until a conversation goes through with no answer refused."""
        for _ in range(_ATTEMPTS):
            known = len(self.refused)
            walk = await self.explorer.follow(lambda walk: self._next(walk, chosen, varies))
            self._learn(walk)
            if len(self.refused) == known:
                if not walk.steps or (varies and all(step.slot != varies for step in walk.steps)):
                    return None
                self.routes.append(Route(self.task, walk, varies))
                return self.routes[-1]
        return None

    def _learn(self, walk: Walk) -> None:
        last = walk.exchange(len(walk.steps))
        if last is None or last.step in self.refused:
            return
        # An answer on which an action crashed may be the only one that does, so the others get their turn.
        stuck = last.turn.crashes and last.before.question == last.turn.question
        if (last.step.slot and (stuck or not last.accepted)) or (last.step.intent and not last.understood):
            self.refused[last.step] = last

    def _next(self, walk: Walk, chosen: dict[str, list[Step]], varies: str | None) -> Step | None:
        self._learn(walk)
        if not walk.steps:
            return next((step for step in self._openings if step not in self.refused), None)
        last, question = walk.exchange(len(walk.steps)), walk.last.question
        assert last is not None
        derailed = last.step in self.refused and (last.step.intent or last.before.question != question)
        if derailed or len(walk.steps) >= _MOST_TURNS:
            return None
        if question is None or question.slot not in self.explorer.ground.project.domain.slots:
            return self._agreement(walk) or self._go_ahead(walk)
        rounds = Counter(each.before.question for each in walk.exchanges() if each.accepted)
        if question.flow in walk.flows("completed") or rounds[question] >= _MOST_ROUNDS:
            return None
        self._consider(question.slot, walk)
        preferred = [step for step in chosen.get(question.slot, ()) if step not in self.refused]
        return next(iter(preferred or ([] if question.slot == varies else self.open_options(question.slot))), None)

    def _consider(self, slot: str, walk: Walk) -> None:
        if slot not in self.options:
            wording, buttons = self.explorer.wording, [button for said in walk.last.replies for button in said.buttons]
            self.values[slot] = wording.values(self.task, slot)
            self.options[slot] = wording.answers(self.task, slot, self.values[slot], buttons)

    def _go_ahead(self, walk: Walk) -> Step | None:
        """Say yes to "shall I send it?", for only then is the task carried out."""
        actions = actions_in(walk.last) if changed(walk.last, "completed") else []
        cue = self.explorer.ground.go_ahead(actions[-1]) if actions else None
        sayings = self.explorer.wording.sayings(cue, "answers", NO_FORM) if cue else []
        return next((step for step in sayings if step not in self.refused), None)

    def _agreement(self, walk: Walk) -> Step | None:
        """Say yes to "shall I start?"."""
        for prompt in self.explorer.ground.project.routes.prompts:
            fresh = prompt.form in self.task.wish.flows and prompt.form not in walk.flows("started")
            if fresh and prompt.response == last_said(walk.last) and walk.steps[-1].intent != prompt.answer:
                sayings = self.explorer.wording.sayings(Cue(prompt.answer), "answers")
                return next((step for step in sayings if step not in self.refused), None)
        return None
