"""Finding, by talking, an opening and answers with which each task can really be finished."""

import re
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, product

from rasa_convsim.authoring.talking import Outage, Talker
from rasa_convsim.authoring.traces import Exchange, Trace, held_in, shown_reply
from rasa_convsim.conversation import Question, SlotSet, Turn, alike, show_crash, show_understanding, show_value
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.project.tasks import Task
from rasa_convsim.project.words import pattern_for
from rasa_convsim.results.exploration import TaskOutcome
from rasa_convsim.scenario import Customer
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users import Observation, OfflineUser
from rasa_convsim.users.acts import Act
from rasa_convsim.users.map import Asking, TaskMap

_ATTEMPTS = 12
_MOST_STARTS = 4
_MOST_TURNS = 80
_MOST_BRANCHES = 4
_MOST_LOOK_UPS = 8
_SIGNS_IN = re.compile(r"log_?[io]n|sign_?in|auth|verif|identif|anmeld|connexion", re.IGNORECASE)

Choices = Mapping[Asking, Sequence[Act]]
Step = Callable[["HappyPathSearch"], Awaitable[None]]


@dataclass(frozen=True)
class HappyPath:
    """A conversation in which every answer was accepted: the reference for disturbed ones."""

    map: TaskMap
    trace: Trace
    lead: int = 0
    """How many of its acts come before the request."""
    answered: tuple[tuple[Asking, Act], ...] = ()
    stuck: Asking | None = None

    @property
    def task(self) -> Task:
        return self.map.task

    @property
    def started(self) -> bool:
        """Whether the assistant took the request up."""
        if self.task.flows:
            return self.task.flows[0] in self.trace.flows("started")
        request = self.trace.exchange(self.lead + 1)
        actions = set(request.turn.actions) if request and request.understood else set()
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
    def _form_end(self) -> Exchange | None:
        form = set(self.task.flows[:1])
        return next((each for each in self.trace.exchanges() if form & set(each.turn.changed("completed"))), None)

    @property
    def miss(self) -> Turn | None:
        """The turn in which the task's form took every answer, but its action then found nothing for them."""
        end = self._form_end
        return end.turn if end and pattern_for("misses").search(Observation.of(end.turn).heard) else None

    @property
    def complete(self) -> bool:
        """Whether no other value could get further. A form may end early for one, as for a bill that is paid."""
        end, forms = self._form_end, self.map.project.domain.forms
        cut_short = end and not end.act.is_closed and None in map(self.trace.held, forms.get(self.task.flows[0], ()))
        return self.finished and not (self.miss or cut_short)

    @property
    def repeat(self) -> Exchange | None:
        """The first exchange that ends by asking for something that was already answered."""
        answered: set[Question | None] = set()
        for each in self.trace.exchanges():
            answered = set() if each.turn.changed("completed") else answered | {each.before.question}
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
        return [each for each in self.trace.until(end).exchanges(self.lead) if each.act.slot]

    @property
    def opening(self) -> tuple[Act, ...]:
        """Its acts up to and with the request."""
        return self.trace.acts[: self.lead + 1]

    def before(self, exchange: Exchange) -> tuple[Act, ...]:
        return self.trace.acts[: exchange.before.number]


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
    _branched: HappyPath | None = None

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

    @property
    def _needed(self) -> list[str]:
        """The slots that the task's rules or guard want set."""
        return [slot for start in self.task.starts for slot in self.map.project.domain.unmet(start.slots)]

    def _why_not(self, path: HappyPath | None) -> str:
        if path is None or not path.trace.acts:
            return "no conversation was held for it"
        yes, domain = self.refused_yes, self.map.project.domain
        last, said = yes.turn if yes else path.trace.last, show_value((yes.act if yes else path.trace.acts[-1]).text)
        if last.crashes:
            return f"after {said}, {show_crash(last.crashes[0])}"
        if path.stuck:
            return self.map.lack(path.stuck, "explore.facts")
        if path.miss:
            slot = next((asking.key for asking, act in path.answered if not act.is_closed), "SLOT")
            told = shown_reply(path.miss)
            return f"every value that was tried got {told}; give one that exists under explore.facts.{slot}"
        if path.started:
            return f"it ended before it was finished: {said} got {shown_reply(last)}"
        guarded = self._needed and self.task.name in domain.flows
        if path.trace.exchanges()[-1].misheard and last.understood and not guarded:
            return f"{said} was understood as {show_understanding(last.understood)}; give words under explore.openings"
        guards = [*self._needed, *filter(_SIGNS_IN.search, domain.slots)]
        mend = f'set "{guards[0]}" under explore.initial_slots' if guards else "give words under explore.openings"
        return f"asking for it got {shown_reply(last)}; {mend}"

    async def set_out(self, before: Sequence[Act] = ()) -> None:
        """Try each way of asking, after these acts, until one gets the task going."""
        for sayings in filter(all, self._openings()):
            for rank in range(max(map(len, sayings))):
                path = await self._find([*before, *(row[: rank + 1][-1] for row in sayings)], {})
                if path.miss:
                    await self._look_further(path, _MOST_LOOK_UPS)
                if path.finished or path.trace.crashed or (path.started and self.task.flows):
                    return
                if all(each.understood for each in path.trace.exchanges()[len(before) : path.lead + 1]):
                    break

    def _openings(self) -> Iterator[list[list[Act]]]:
        """For each way of asking, the wordings of each of its messages."""
        sayings, starts = self.map.wording.sayings, self.task.starts
        if self.opening:
            yield [[Act(self.opening, "opens")]]
        for start in starts[:_MOST_STARTS]:
            lead = (sayings(turn.intents[0], "other", turn.entities) for turn in start.lead)
            yield [*lead, sayings(start.intent, "opens", start.entities)]
        # An action may need a value that no story mentions, and that it does not know how to ask for.
        for start in () if self.task.flows else starts[:1]:
            examples = sorted(self.map.project.examples_of(start.intent), key=lambda each: -len(each.mentions))
            yield from ([[Act(each.text(), "opens", start.intent)]] for each in examples[:3] if each.mentions)

    async def sign_in_first(self, searches: Sequence["HappyPathSearch"]) -> None:
        """If the task will not start, ask for it after each other one that may be a sign-in."""
        done = (path for search in searches if (path := search.reference) and path.finished)
        leads = [p for p in done if p.trace.last.slots.keys() & self._needed or _SIGNS_IN.search(p.task.name)]
        for path in leads[:_MOST_STARTS]:
            if (own := self.reference) and not (own.started or own.trace.crashed):
                await self.set_out([replace(act, slot=None) for act in path.trace.acts])

    async def try_hints(self) -> None:
        """Try again with values that other tasks have shown since, if this one did not get to its very end."""
        path = self.reference
        keys = {asking.key for asking in (path.stuck, *dict(path.answered)) if asking} if path else set()
        if path is None or path.complete or not (hints := [v for key in keys for v in self.map.hints.get(key, ())]):
            return
        if path.finished and self.task.flows:
            await self._look_further(path, len(hints))
        elif path.stuck and self.map.questions[path.stuck].open:
            await self._find(path.opening, {})

    async def _look_further(self, path: HappyPath, times: int) -> None:
        """Try other values, until the task's action finds something for them."""
        for asking, act in path.answered:
            if asking.flow == self.task.flows[0] and not any(each.complete for each in self.paths):
                await self._vary(path, asking, act, times)

    async def branch_out(self) -> None:
        """Take each closed question's other answers, another value for each slot, and numbers beside a flow's limit."""
        if self.reference is self._branched:
            return
        varied: set[Asking] = set()
        for path in chain(filter(None, [self.reference]), self.paths):
            for asking, act in path.answered:
                if asking not in varied and (act.is_closed or act.slot):
                    varied.add(asking)
                    await self._vary(path, asking, act, _MOST_BRANCHES - 1 if act.is_closed else 1)
                    for limit in [e for e in self.map.questions[asking].open if e.source == "limit"][:_MOST_BRANCHES]:
                        await self._answer_otherwise(path, asking, [limit])
        self._branched = self.reference

    async def _vary(self, path: HappyPath, asking: Asking, act: Act, times: int) -> None:
        taken = [act.value]
        for _ in range(times):
            others = [each for each in self.map.questions[asking].open if not any(alike(each.value, v) for v in taken)]
            others = [each for each in others if each.is_closed or not act.is_closed]
            found = await self._answer_otherwise(path, asking, others) if others else None
            if found is None or (found.complete and not path.complete):
                return
            taken += [given.value for asked, given in found.answered if asked == asking]

    async def _answer_otherwise(self, path: HappyPath, asking: Asking, acts: Sequence[Act]) -> HappyPath | None:
        """The path with one of these answers to a question, if any is taken."""
        kept = {asked: [given] for asked, given in reversed(path.answered)}
        found = await self._find(path.opening, {**kept, asking: acts}, asking)
        return found if asking in dict(found.answered) else None

    async def _find(self, opening: Sequence[Act], chosen: Choices, varied: Asking | None = None) -> HappyPath:
        """Try until a conversation goes through with no answer refused. It is kept, unless it failed to vary."""
        for _ in range(_ATTEMPTS):
            known = len(self.refused)
            path = await self._converse(opening, chosen, varied)
            if len(self.refused) == known or (varied and set(chosen[varied]) <= self.refused.keys()):
                break
        if varied is None or varied in dict(path.answered):
            self.paths.append(path)
        return path

    async def _converse(self, opening: Sequence[Act], chosen: Choices, varied: Asking | None) -> HappyPath:
        customer, lead = Customer(opening=(opening[-1].text,)), len(opening) - 1
        planner = OfflineUser(customer, self.map.project, (), self.talker.seed, task_map=self.map, free=chosen)

        def guide(trace: Trace) -> Act | None:
            last = trace.exchange(said := len(trace.acts))
            if said >= _MOST_TURNS or (last and last.misheard and not last.turn.changed("started")):
                return None
            act = opening[said] if said < lead else planner.next_act([Observation.of(turn) for turn in trace.turns])
            strays = varied and self.map.asking(Observation.of(trace.last)) == varied and act not in chosen[varied]
            if not isinstance(act, Act) or (strays and said >= lead):
                return None
            return opening[-1] if said == lead else act

        trace = await self.talker.follow(guide)
        self.named += _named_values(trace)
        stuck = planner.stuck
        for each in trace.exchanges(lead + 1):
            if (asking := self.map.asking(Observation.of(each.before))) is None or each.act.at is None:
                continue
            # An answer on which an action crashed may be the only one that does, so the others get their turn.
            crashed = each.turn.crashes and each.before.question and each.before.question == each.turn.question
            if crashed or each.misheard or _was_misplaced(each):
                self.map.questions[stuck := asking].refused[each.act] = Observation.of(each.turn).heard
            if each.act in self.map.questions[asking].refused:
                self.refused[each.act] = each
            elif each.turn.crashes:
                planner.answered.append((asking, each.act))
        return HappyPath(self.map, trace, lead, tuple(planner.answered), stuck)


def _was_misplaced(answer: Exchange) -> bool:
    """Whether NLU took it only for the value of another slot, which refused it and is now asked for."""
    given = {fact.name for fact in answer.turn.facts if isinstance(fact, SlotSet) and fact.overruled is not None}
    asked, now = answer.before.question, answer.turn.question
    missed = asked and asked.slot not in given and held_in(answer.turn, asked.slot) is None
    return bool(missed and now and now.slot in given)


def searches_for(talker: Talker, project: Project, settings: Exploring) -> list[HappyPathSearch]:
    """A search for each task that the settings do not avoid."""
    hints, avoided = settings.facts, avoided_in(project, settings)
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


async def find_ways(searches: Sequence[HappyPathSearch], review: Sequence[Step] = ()) -> None:
    """Find a way through each task, and then its branches. What one task shows is tried in the others."""
    rounds: list[list[Step]] = [
        [HappyPathSearch.set_out],
        [HappyPathSearch.try_hints],
        [partial(HappyPathSearch.sign_in_first, searches=searches)],
        [HappyPathSearch.branch_out, *review],
        [HappyPathSearch.try_hints, HappyPathSearch.branch_out],
    ]
    for steps, search in product(rounds, searches):
        with suppress(Outage):
            for step in steps:
                await step(search)
        _share_values(search, searches)


def _share_values(search: HappyPathSearch, searches: Sequence[HappyPathSearch]) -> None:
    """A customer number that works in one task is the best guess for the next."""
    answers = (pair for path in search.paths if path.finished and not path.miss for pair in path.answered)
    worked = [(asking.key, act.value) for asking, act in answers if act.slot and not act.is_closed]
    for (key, value), other in product((*worked, *search.named), searches):
        if other is not search:
            other.map.suggest(key, value)


def _named_values(trace: Trace) -> Iterator[tuple[str, str]]:
    """By slot, the values that the assistant came up with and named, such as the number of an open claim."""
    for each in trace.exchanges():
        heard, before = Observation.of(each.turn).heard, each.before.slots
        written = ((fact.name, fact.value) for fact in each.turn.facts if isinstance(fact, SlotSet))
        new = ((slot, v) for slot, v in written if isinstance(v, str) and v != before.get(slot))
        yield from ((slot, value) for slot, value in new if value in heard and value not in each.act.text)
