"""What is tried, and in which order, so that a small budget still goes a long way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, combinations

from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.finishing import judge_paths
from rasa_convsim.authoring.exploring.perturbations import Perturber, Wordings
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.exploring.trial import Perturbation
from rasa_convsim.authoring.search import HappyPath, HappyPathSearch, find_ways, searches_for
from rasa_convsim.authoring.talking import Outage, Stopped
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.conversation import Turn
from rasa_convsim.project.tasks import Task
from rasa_convsim.users import Observation
from rasa_convsim.users.map import Asking, TaskMap

_PAIRS = "pairs of choices"
_MOST_OTHER_TASKS = 2
_NO_LONGER = "Some questions: answers that had led to them no longer did; reset test data with a before_run hook"


async def explore_all(explorer: Explorer, tell: Callable[[str], None]) -> None:
    """Explore until all has been tried or no more may be."""
    searches = searches_for(explorer, explorer.scope.project, explorer.scope.settings)
    explorer.gaps += _out_of_reach(explorer.scope, searches)
    campaign = _Campaign(explorer, TaskMap(explorer.scope.project, Task(), explorer.seed))
    try:
        tell("Finding a way through each task")
        await find_ways(searches, [partial(judge_paths, explorer)])
        tell("Disturbing the tasks")
        campaign.plan(searches)
        await campaign.try_each()
        with suppress(Stopped):
            await campaign.combine()
    except Stopped as why:
        explorer.gaps.append(f"Not everything was tried: {why}")
    explorer.untried.update({kind: len(waiting) for kind, waiting in campaign.waiting.items()})
    explorer.tasks = [search.outcome for search in searches]
    explorer.gaps[:0] = [f"{task.name}: {task.why_not}" for task in explorer.tasks if not task.finished]


@dataclass
class _Campaign:
    explorer: Explorer
    taskless: TaskMap
    """The map for conversations that only follow stories."""
    waiting: dict[str, list[Wordings]] = field(default_factory=lambda: defaultdict(list))
    _harmless: list[Perturbation] = field(default_factory=list)
    """Those that were understood, showed no fault and let the task go on."""
    _questions: set[Asking] = field(default_factory=set)
    _steps: set[tuple[str, ...]] = field(default_factory=set)
    _misheard: set[tuple[str, str | None]] = field(default_factory=set)

    def _add(self, several: Iterable[Wordings], kind: str | None = None) -> None:
        for wordings in self.explorer.rng.shuffled(filter(None, several)):
            self.waiting[kind or wordings[0].odd.kind].append(wordings)

    def plan(self, searches: Sequence[HappyPathSearch]) -> None:
        self._after(HappyPath(self.taskless, Trace((), (Turn(number=0),), self.explorer.seed)))
        sound = [path for each in searches if (path := each.reference) and path.sound and path.task.flows]
        for search in searches:
            if (reference := search.reference) is None or not reference.trace.acts:
                continue
            for path in (reference, *search.paths):
                self._at_questions(path)
            perturber = Perturber(self.explorer.scope, reference)
            self._add(perturber.retellings())
            self._add(Perturber(self.explorer.scope, search.paths[0]).commands() if search.paths[0].trace.acts else ())
            self._after(reference)
            if reference.sound and reference.task.flows:
                others = self.explorer.rng.shuffled(path for path in sound if path is not reference)
                self._add(perturber.further_tasks(others[:_MOST_OTHER_TASKS]))

    def _at_questions(self, twin: HappyPath) -> None:
        """Plan for each question that no other conversation has answered, such as one that only a branch asks."""
        for at in twin.trace.exchanges(twin.lead + 1):
            asking = twin.map.asking(Observation.of(at.before))
            is_answer = at.act.at is not None and (at.accepted or not at.before.question or at.turn.crashes)
            if asking and is_answer and asking not in self._questions:
                self._questions.add(asking)
                self._add(Perturber(self.explorer.scope, twin).at_question(asking, at))

    def _after(self, twin: HappyPath) -> None:
        """Plan what may be said after this conversation, unless another has ended with the same step."""
        scope, trace, perturber = self.explorer.scope, twin.trace, Perturber(self.explorer.scope, twin)
        if trace.crashed or (trace.last.question and trace.last.question.flow):
            return
        intents, step = [str(act.intent) for act in trace.acts], tuple(trace.last.actions)
        told = () if twin.task.name else scope.cues_after(intents)
        cues = [(intent, entities) for intent, entities in told if intents or entities or intent not in scope.requests]
        is_new = step not in self._steps
        self._add(perturber.onward(cues, buttons=is_new))
        if last := trace.exchange(len(trace.acts)):
            self._add(() if twin.task.name else perturber.negations(last))
        # A rule that only sends a response leaves no trace in what the policies see.
        if is_new and (cues or len(intents) != 1 or intents[0] in scope.unsettled):
            self._add(perturber.out_of_place(len(trace.acts)))
        self._steps.add(step)

    async def try_each(self) -> None:
        """The kinds take turns. Within a kind, the place and the words that have had least come first."""
        explorer, had = self.explorer, Counter[object]()

        def marks(wordings: Wordings) -> list[object]:
            first, odd = wordings[0], wordings[0].odd
            return [
                (odd.kind, id(first.twin), odd.at, len(first.acts)),
                (odd.kind, odd.intent or odd.detail or odd.slot),
            ]

        while kinds := [kind for kind, waiting in self.waiting.items() if waiting]:
            kind = min(kinds, key=lambda each: explorer.tried[each])
            waiting = self.waiting[kind]
            index = min(range(len(waiting)), key=lambda each: sum(had[mark] for mark in marks(waiting[each])))
            with suppress(Outage):
                await self._try(waiting[index], kind)
            had.update(marks(waiting.pop(index)))
            explorer.tried[kind] += 1

    async def _try(self, wordings: Wordings, kind: str) -> None:
        for each in wordings:
            if (each.odd.text, each.odd.intent) in self._misheard:
                continue
            trial, found = await self.explorer.attempt(each)
            if (said := next(trial.odd(), None)) is None:
                if not trial.trace.crashed:
                    self.explorer.gaps.append(_NO_LONGER)
                return
            if trial.was_heard(*said):
                if kind == "story steps":
                    self._after(HappyPath(self.taskless, trial.trace))
                elif kind == "choices" and not trial.is_whole:
                    self._at_questions(HappyPath(each.twin.map, trial.trace, each.twin.lead))
                elif kind != _PAIRS and not found and trial.is_whole:
                    choices = (other for other in self._harmless if other.odd.kind == kind == "choices")
                    self._add(([pair] for other in choices if (pair := other.composed(each))), _PAIRS)
                    self._harmless.append(each)
                return
            if said[1].misheard:
                self._misheard.add((each.odd.text, each.odd.intent))
        if kind in ("story steps", "ways to stop"):
            self.explorer.gaps.append(f"{wordings[0].odd.intent}: no example that was tried was understood as it")

    async def combine(self) -> None:
        """Spend the rest of the budget on two perturbations at once, and then on three."""
        rng, pairs = self.explorer.rng, combinations(self._harmless, 2)
        mixed = (one.composed(other) for one, other in pairs if not one.odd.kind == other.odd.kind == "choices")
        twos = rng.shuffled(filter(None, mixed))
        threes = (two.composed(rng.pick([each for each in self._harmless if each.twin is two.twin])) for two in twos)
        for each in filter(None, chain(twos, threes)):
            with suppress(Outage):
                await self.explorer.attempt(each)
            self.explorer.tried["combinations"] += 1


def _out_of_reach(scope: Scope, searches: Sequence[HappyPathSearch]) -> Iterator[str]:
    project = scope.project
    served = {flow for search in searches for flow in search.task.flows}
    for flow in sorted(project.domain.forms.keys() - served):
        asked = {flow, *project.tasks.task(flow).intents}
        if not asked & scope.avoided and not flow.startswith("pattern_"):
            why = "no message can start it" if flow in project.domain.flows else "no rule or story starts it"
            yield f"{flow}: {why}; say how to ask for it in explore.openings"
    if scope.settings.avoid:
        yield f"{', '.join(scope.settings.avoid)}: avoided as asked"
    if not scope.phrases("stop"):
        yield "Everyday words to stop, correct, negate or call for a person: none are known in the project's language"
