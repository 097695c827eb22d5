"""Finding, by talking, an opening and answers with which each task can really be finished."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain

from rasa_convsim.authoring.talking import Outage, Talker
from rasa_convsim.authoring.traces import Exchange, Trace, actions_in, changed, last_said
from rasa_convsim.conversation import Question, SlotSet, Turn, alike, show_crash, show_understanding, show_value
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.project.tasks import Start, Task
from rasa_convsim.project.words import pattern_for
from rasa_convsim.results.exploration import TaskOutcome
from rasa_convsim.scenario import Customer
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users import Observation
from rasa_convsim.users.acts import Act
from rasa_convsim.users.map import Asking, TaskMap
from rasa_convsim.users.planner import Planner

_ATTEMPTS = 12
_MOST_STARTS = 4
_MOST_TURNS = 80
_MOST_BRANCHES = 4
_MOST_LOOK_UPS = 8
_SIGNS_IN = re.compile(r"log_?[io]n|sign_?in|auth|verif|identif|anmeld|connexion", re.IGNORECASE)


@dataclass(frozen=True)
class HappyPath:
    """A conversation in which every answer was accepted: the reference for disturbed ones."""

    task: Task
    trace: Trace
    lead: int = 0
    """How many of its acts come before the request."""
    answered: tuple[tuple[Asking, Act], ...] = ()
    stuck: Asking | None = None
    varies: str | None = None
    """The question in whose answer it was made to differ from the task's first path."""
    required: tuple[str, ...] = ()
    """The slots of the task's first form."""

    @property
    def started(self) -> bool:
        """Whether the assistant took the request up."""
        if self.task.flows:
            return self.task.flows[0] in self.trace.flows("started")
        request = self.trace.exchange(self.lead + 1)
        actions = set(actions_in(request.turn)) if request and request.understood else set()
        return bool(actions & set(self.task.replies)) and FALLBACKS.isdisjoint(actions)

    @property
    def finished(self) -> bool:
        last, done = self.trace.last, self.trace.flows("completed")
        if last.crashes or not self.started or (last.question and last.question.flow not in (None, *done)):
            return False
        if self.task.flows:
            return self.task.flows[0] in done
        refused = pattern_for("refuses", "misses").search(Observation.of(last).heard) and not (self.answered or done)
        return bool(last.replies) and not (self.stuck or refused)

    @property
    def miss(self) -> Turn | None:
        """The turn in which the task's form took every answer, but its action then found nothing for them."""
        ends = (turn for turn in self.trace.turns if set(self.task.flows[:1]) & set(changed(turn, "completed")))
        return next((turn for turn in ends if pattern_for("misses").search(Observation.of(turn).heard)), None)

    @property
    def cut_short(self) -> bool:
        """Whether the task's form ended right after a value, with slots unfilled, as for a bill that is paid."""
        ends = (e for e in self.trace.exchanges() if set(self.task.flows[:1]) & set(changed(e.turn, "completed")))
        last = next(ends, None)
        return bool(last and not last.act.is_closed) and any(self.trace.held(slot) is None for slot in self.required)

    @property
    def complete(self) -> bool:
        """Whether no other value could get further."""
        return self.finished and not (self.miss or self.cut_short)

    @property
    def repeat(self) -> Exchange | None:
        """The first exchange that ends by asking for something that was already answered."""
        answered: set[Question | None] = set()
        for each in self.trace.exchanges():
            answered = set() if changed(each.turn, "completed") else answered | {each.before.question}
            if each.act.slot and each.turn.question and each.turn.question in answered:
                return each
        return None

    @property
    def sound(self) -> bool:
        """Whether its outcome can be asked of other conversations."""
        return self.finished and self.repeat is None

    @property
    def answers(self) -> list[Exchange]:
        """Its answers for slots, up to any that only a repeated question made necessary."""
        end = self.repeat.turn.number if self.repeat else len(self.trace.acts)
        return [each for each in list(self.trace.until(end).exchanges())[self.lead :] if each.act.slot]

    def before(self, exchange: Exchange) -> tuple[Act, ...]:
        return self.trace.acts[: exchange.before.number]

    def onward(self, exchange: Exchange) -> tuple[Act, ...]:
        return self.trace.acts[exchange.before.number :]


@dataclass
class HappyPathSearch:
    """Sends the planner through one task again and again, until its map shows a way with no refusal."""

    talker: Talker
    map: TaskMap
    opening: str | None = None
    paths: list[HappyPath] = field(default_factory=list)
    refused: dict[Act, Exchange] = field(default_factory=dict)
    """The answers that a question did not take, with what came of them."""
    named: list[tuple[str, str]] = field(default_factory=list)
    """What `_named_values` found, also in conversations that were not kept."""

    @property
    def task(self) -> Task:
        return self.map.task

    @property
    def reference(self) -> HappyPath | None:
        """The path that got furthest."""
        return max(self.paths, key=lambda p: (p.sound, p.finished, p.started, not p.miss, p.complete), default=None)

    @property
    def refused_yes(self) -> Exchange | None:
        """The "yes" that was refused or crashed, if the only way to the end was a "no" to the last question."""
        last = self.reference.answers[-1:] if self.reference else []
        declined = [each.act.slot for each in last if each.act.value is False]
        said = ((path, each) for path in self.paths for each in path.trace.exchanges())
        yeses = [(path, each) for path, each in said if each.act.value is True and each.act.slot in declined]
        worked = any(path.finished and each.accepted for path, each in yeses)
        tries = [*(each for _, each in yeses), *(e for e in self.refused.values() if e.act.value is True)]
        return None if worked else next((each for each in tries if each.act.slot in declined), None)

    @property
    def outcome(self) -> TaskOutcome:
        path = self.reference
        finished = bool(path and path.finished and not (path.miss or self.refused_yes))
        return TaskOutcome(name=self.task.name, finished=finished, why_not=None if finished else self._why_not(path))

    def _why_not(self, path: HappyPath | None) -> str:
        if path is None or not path.trace.acts:
            return "no conversation was held for it"
        yes = self.refused_yes
        last, said = yes.turn if yes else path.trace.last, show_value((yes.act if yes else path.trace.acts[-1]).text)
        if last.crashes:
            return f"after {said}, {show_crash(last.crashes[0])}"
        if path.stuck:
            return self.map.lack(path.stuck, "explore.facts")
        if path.miss:
            slot = next((asking.key for asking, act in path.answered if not act.is_closed), "SLOT")
            told = _shown(" ".join(said.text or "" for said in path.miss.replies))
            return f"every value that was tried got {told}; give one that exists under explore.facts.{slot}"
        if path.started:
            return f"it ended before it was finished: {said} got {_shown(last_said(last))}"
        needed = [slot for start in self.task.starts for slot in self.map.project.domain.unmet(start.slots)]
        guards = [slot for slot in self.map.project.domain.slots if _SIGNS_IN.search(slot)]
        mend = f'set "{slot}" under explore.initial_slots' if (slot := [*needed, *guards, ""][0]) else ""
        exchange = path.trace.exchange(len(path.trace.acts))
        guarded = needed and self.task.name in self.map.project.domain.flows
        if exchange and exchange.act.intent and not (exchange.understood or guarded) and last.understood:
            return f"{said} was understood as {show_understanding(last.understood)}; give words under explore.openings"
        return f"asking for it got {_shown(last_said(last))}; {mend or 'say how to ask for it under explore.openings'}"

    async def set_out(self, before: Sequence[Act] = ()) -> None:
        """Try each way of asking, after these acts, until one gets the task going."""
        for start, openings in self._openings():
            lead = await self._lead(start, before)
            for opening in openings if lead is not None else ():
                path = await self._find((*(lead or ()), opening), {})
                if path and path.miss:
                    await self._look_further(path)
                if path and (path.finished or path.trace.crashed or (path.started and self.task.flows)):
                    return
                if path is None or (request := path.trace.exchange(path.lead + 1)) is None or request.understood:
                    break

    async def _look_further(self, path: HappyPath, times: int = _MOST_LOOK_UPS) -> None:
        """Try other values, until the task's action finds something for them."""
        for asking, act in path.answered:
            if asking.flow == self.task.flows[0] and not any(each.complete for each in self.paths):
                await self._vary(path, asking, act, times)

    async def try_hints(self) -> None:
        """Try again with values that other tasks have shown since, if this one did not get to its very end."""
        path = self.reference
        keys = {asking.key for asking in (path.stuck, *dict(path.answered)) if asking} if path else set()
        if path is None or path.complete or not (hints := [v for key in keys for v in self.map.hints.get(key, ())]):
            return
        if path.finished and self.task.flows:
            await self._look_further(path, len(hints))
        elif path.stuck and self.map.questions[path.stuck].open:
            await self._find(path.trace.acts[: path.lead + 1], {})

    def _openings(self) -> Iterator[tuple[Start, list[Act]]]:
        if self.opening:
            yield Start(""), [Act(self.opening, "opens")]
        for start in self.task.starts[:_MOST_STARTS]:
            yield start, self.map.wording.sayings(start.intent, "opens", start.entities)
        # An action may need a value that no story mentions, and that it does not know how to ask for.
        for start in () if self.task.flows else self.task.starts[:1]:
            examples = sorted(self.map.project.examples_of(start.intent), key=lambda each: -len(each.mentions))
            yield from ((start, [Act(each.text(), "opens", start.intent)]) for each in examples[:3] if each.mentions)

    async def _lead(self, start: Start, before: Sequence[Act]) -> tuple[Act, ...] | None:
        acts = tuple(before)
        for turn in start.lead:
            sayings = self.map.wording.sayings(turn.intents[0], "other", turn.entities)
            if (trace := await self.talker.first_understood(acts, sayings)) is None:
                return None
            acts = trace.acts
        return acts

    async def branch_out(self) -> None:
        """Take each closed question's other answers, and one other value for each slot."""
        varied: set[Asking] = set()
        for path in chain(filter(None, [self.reference]), self.paths):
            for asking, act in path.answered:
                if asking not in varied and (act.is_closed or act.slot):
                    varied.add(asking)
                    await self._vary(path, asking, act, _MOST_BRANCHES - 1 if act.is_closed else 1)
                    await self._cross_limits(path, asking)

    async def _cross_limits(self, path: HappyPath, asking: Asking) -> None:
        """Give the numbers on either side of those at which a flow branches."""
        kept = {asked: [given] for asked, given in reversed(path.answered)}
        for act in [each for each in self.map.questions[asking].open if each.source == "limit"][:_MOST_BRANCHES]:
            await self._find(path.trace.acts[: path.lead + 1], {**kept, asking: [act]}, asking)

    async def _vary(self, path: HappyPath, asking: Asking, act: Act, times: int) -> None:
        taken, kept = [act.value], {asked: [given] for asked, given in reversed(path.answered)}
        for _ in range(times):
            others = [each for each in self.map.questions[asking].open if not any(alike(each.value, v) for v in taken)]
            others = [each for each in others if each.is_closed or not act.is_closed]
            opening = path.trace.acts[: path.lead + 1]
            if not others or (found := await self._find(opening, {**kept, asking: others}, asking)) is None:
                return
            if found.complete and not path.complete:
                return
            taken += [given.value for asked, given in found.answered if asked == asking]

    async def _find(
        self, opening: Sequence[Act], chosen: Mapping[Asking, Sequence[Act]], varied: Asking | None = None
    ) -> HappyPath | None:
        """Try until a conversation goes through with no answer refused."""
        for attempt in range(1, _ATTEMPTS + 1):
            known = len(self.refused)
            path = await self._converse(opening, chosen, varied)
            if varied and not any(asked == varied for asked, _ in path.answered):
                if len(self.refused) == known or set(chosen[varied]) <= self.refused.keys():
                    return None
            elif len(self.refused) == known or attempt == _ATTEMPTS:
                self.paths.append(path)
                return path
        return None

    async def _converse(
        self, opening: Sequence[Act], chosen: Mapping[Asking, Sequence[Act]], varied: Asking | None
    ) -> HappyPath:
        planner = Planner(Customer(opening=(opening[-1].text,)), self.map, self.talker.seed, free=chosen)
        lead = len(opening) - 1

        def guide(trace: Trace) -> Act | None:
            if len(trace.acts) < lead:
                return opening[len(trace.acts)]
            last = trace.exchange(len(trace.acts)) if len(trace.acts) > lead else None
            misheard = last and last.act.intent and not last.understood and not changed(last.turn, "started")
            if misheard or len(trace.acts) >= _MOST_TURNS:
                return None
            act = planner.next_act([Observation.of(turn) for turn in trace.turns])
            if not isinstance(act, Act):
                return None
            if varied and self.map.asking(Observation.of(trace.last)) == varied and act not in chosen[varied]:
                return None
            return opening[-1] if act.purpose == "opens" else act

        trace = await self.talker.follow(guide)
        self.named += _named_values(trace)
        stuck = planner.stuck
        for each in list(trace.exchanges())[lead + 1 :]:
            if (asking := self.map.asking(Observation.of(each.before))) is None or each.act.at is None:
                continue
            # An answer on which an action crashed may be the only one that does, so the others get their turn.
            crashed = each.turn.crashes and each.before.question and each.before.question == each.turn.question
            if crashed or (each.act.intent and not each.understood):
                self.map.questions[stuck := asking].refused[each.act] = Observation.of(each.turn).heard
            if each.act in self.map.questions[asking].refused:
                self.refused[each.act] = each
            elif each.turn.crashes:
                planner.answered.append((asking, each.act))
        required = self.map.project.domain.forms.get(self.task.flows[0], ()) if self.task.flows else ()
        varies = varied.key if varied else None
        return HappyPath(self.task, trace, lead, tuple(planner.answered), stuck, varies, required)


def searches_for(talker: Talker, project: Project, settings: Exploring) -> list[HappyPathSearch]:
    """A search for each task that the settings do not avoid."""
    avoided = avoided_in(project, settings)
    hints = {key: list(values) for key, values in settings.facts.items()}
    tasks = {task.name: task for task in (*project.tasks.all, *map(project.tasks.task, settings.openings))}
    return [
        HappyPathSearch(talker, TaskMap(project, task, talker.seed, hints, avoided), settings.openings.get(name))
        for name, task in tasks.items()
        if avoided.isdisjoint({name, *task.flows, *task.intents})
    ]


def avoided_in(project: Project, settings: Exploring) -> frozenset[str]:
    """The intents and flows to keep away from, and the intents that lead to such a flow."""
    avoid = frozenset(settings.avoid)
    return avoid.union(*(task.intents for task in project.tasks.all if avoid.intersection(task.flows)))


async def find_ways(searches: Sequence[HappyPathSearch]) -> None:
    """Find a way through each task; where it will not start, also after another task that may be a sign-in."""
    for search in searches:
        with suppress(Outage):
            await search.set_out()
        _share_values(search, searches)
    for search in searches:
        with suppress(Outage):
            await search.try_hints()
    done = [path for search in searches if (path := search.reference) and path.finished]
    for search in searches:
        needed = {slot for start in search.task.starts for slot in search.map.project.domain.unmet(start.slots)}
        leads = [path for path in done if needed & path.trace.last.slots.keys() or _SIGNS_IN.search(path.task.name)]
        for path in leads[:_MOST_STARTS]:
            if (own := search.reference) and not (own.started or own.trace.crashed):
                with suppress(Outage):
                    await search.set_out([replace(act, slot=None) for act in path.trace.acts])


async def find_further_ways(searches: Sequence[HappyPathSearch]) -> None:
    """Try the values that the branches of other tasks have shown, and branch out where one gets further."""
    for search in searches:
        _share_values(search, searches)
    for search in searches:
        with suppress(Outage):
            before = search.reference
            await search.try_hints()
            if search.reference is not before:
                await search.branch_out()


def _share_values(search: HappyPathSearch, searches: Sequence[HappyPathSearch]) -> None:
    """A customer number that works in one task is the best guess for the next."""
    answers = (pair for path in search.paths if path.finished and not path.miss for pair in path.answered)
    worked = [(asking.key, act.value) for asking, act in answers if act.slot and not act.is_closed]
    for key, value in (*worked, *search.named):
        for other in searches:
            if other is not search:
                other.map.suggest(key, value)


def _named_values(trace: Trace) -> Iterator[tuple[str, str]]:
    """By slot, the values that the assistant came up with and named, such as the number of an open claim."""
    for each in trace.exchanges():
        heard, before = Observation.of(each.turn).heard, each.before.slots
        written = ((fact.name, fact.value) for fact in each.turn.facts if isinstance(fact, SlotSet))
        new = ((slot, v) for slot, v in written if isinstance(v, str) and v != before.get(slot))
        yield from ((slot, value) for slot, value in new if value in heard and value not in each.act.text)


def _shown(said: str | None) -> str:
    return "nothing" if not said else said if said.startswith("utter_") else show_value(" ".join(said.split())[:160])
