"""What a project's files say of its tasks: how each starts, what it asks, and how it ends or is left."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise, takewhile
from typing import Any

from rasa_convsim.project import builtin
from rasa_convsim.project.conditions import needed_for
from rasa_convsim.project.domain import Domain
from rasa_convsim.project.flows import START
from rasa_convsim.project.nlu import Example, Nlu
from rasa_convsim.project.stories import Story, StoryTurn
from rasa_convsim.project.words import is_question, last_question, pattern_for

_SOCIAL = re.compile(r"gree?t|hello|^hi$|thank|bye|gru(ss|ess)|hallo|dank|salu|bonjour|merci|revoir|hola|gracias", re.I)
_INFORMS = re.compile(r"(inform|provide|supply)(_|$)", re.IGNORECASE)
ASKS_TO_CONFIRM = re.compile(r"confirm|summar|best(ä|ae)tig", re.IGNORECASE)
_NO_SIDE_QUESTION = re.compile("bye|stop|cancel|restart|hand_?o|human|agent|fallback|inform|correct")
_NO_WAY_TO_SAY_STOP = ("deny", "out_of_scope", "nlu_fallback")


@dataclass(frozen=True)
class Start:
    """A way to ask for a task."""

    intent: str
    entities: tuple[str, ...] = ()
    lead: tuple[StoryTurn, ...] = ()
    """The turns that its story has before the request."""
    slots: Mapping[str, Any] = field(default_factory=dict, compare=False)
    """The condition of its rule."""
    opens: bool = True
    """A rule or story shows that a new conversation can begin so."""


@dataclass(frozen=True)
class Task:
    """Something that a customer can want: a flow, or an intent after which the assistant asks or acts."""

    name: str = ""
    starts: tuple[Start, ...] = ()
    """The plainest first."""
    flows: tuple[str, ...] = ()
    """The first, and those that may follow it."""
    slots: tuple[str, ...] = ()
    replies: tuple[str, ...] = ()
    """The actions with which the assistant takes the request up."""

    @property
    def intents(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(start.intent for start in self.starts))


@dataclass(frozen=True)
class WayOut:
    """The intents that end a form early, such as "stop" and then "no" to "shall we go on?"."""

    intents: tuple[str, ...]
    story: Story
    turn: StoryTurn

    @property
    def says_stop(self) -> bool:
        return self.intents[0] not in _NO_WAY_TO_SAY_STOP


class TaskIndex:
    """The links between intents, questions and flows, each worked out in one pass over the stories."""

    def __init__(self, domain: Domain, nlu: Nlu, stories: Iterable[Story]) -> None:
        self._domain, self._nlu = domain, nlu
        self._turns = [(story, turn) for story in stories for turn in story.turns]
        turns = [turn for _, turn in self._turns]
        self.replies = _grouped((intent, a) for t in turns for intent in t.intents for a in (*t.actions, None))
        """For each intent in a rule or story, the actions that follow it."""
        self.started = _grouped((intent, t.started) for t in turns if t.started for intent in t.intents)
        """For each intent, the forms that it starts."""
        # Going back to a form that was interrupted does not make it a sequel.
        sequels = [(one, other) for t in turns for one, other in pairwise(t.forms) if other != t.active]
        self._follows = _grouped(
            [*sequels, *((name, to) for name, flow in domain.flows.items() for to in flow.leads_to)]
        )
        self.after = _grouped((t.previous.actions[-1], t) for t in turns if t.previous and t.previous.actions)
        """For each action, the turns for which a story then waits."""
        self._one_way = {a for a, after in self.after.items() if len({t.intents for t in after}) == 1}
        self._ending_with = _grouped((t.actions[-1], t) for t in turns if t.actions and t.intents)
        self.answered = {intent for t in turns if t.actions and t.actions[0] != t.active for intent in t.intents}
        """The intents that get a reply of their own, so that they are more than an answer to a form."""
        self._openers = {intent for t in turns if t.previous and _is_fresh(t.previous) for intent in t.intents}
        self._continuing = [turn for story, turn in self._turns if self._continues(story, turn)]
        self.yes, self.no = self._meaning("yes", True), self._meaning("no", False)
        self.closed = self.yes | self.no
        self.answers = self.closed | (set(self._informing()) - (self._openers & self.started.keys()))
        """The intents that answer questions, and mean little on their own."""

    def _continues(self, story: Story, turn: StoryTurn) -> bool:
        """Whether a story begins with a slot that some action has set, and the answer to its question."""
        first = turn.previous is story.turns[0] and story.begins_at_a_slot and not story.turns[0].actions
        if not first or story.is_rule or turn.forms or turn.active:
            return False
        examples = [each for intent in turn.intents for each in self._nlu.by_intent.get(intent, ())]
        return bool(examples) and sum(bool(each.mentions) for each in examples) >= 0.9 * len(examples)

    def _meaning(self, word: str, value: bool) -> set[str]:
        """The intents for "yes" or "no", whatever the project calls them."""
        mappings = (mapping for slot in self._domain.slots.values() for mapping in slot.mappings)
        mapped = {intent for m in mappings if m.type == "from_intent" and m.value is value for intent in m.intents}
        said = pattern_for(word).fullmatch
        named = {name for name, examples in self._nlu.by_intent.items() if any(said(e.text()) for e in examples)}
        # An intent that sets a flag and opens stories of its own is a request.
        return {"affirm" if value else "deny", *named, *(mapped - (self._openers & self.started.keys()))}

    def _informing(self) -> Iterator[str]:
        yield "inform"
        for intent, examples in self._nlu.by_intent.items():
            bare = sum(len(each.parts) == len(each.mentions) == 1 for each in examples)
            if _INFORMS.match(intent) or bare * 4 >= len(examples):
                yield intent

    def is_answer(self, turn: StoryTurn) -> bool:
        """Whether a story's message answers what was said before it, and is no new request."""
        before = turn.previous
        if before is None or not turn.intents or not (before.intents or before.actions):
            return turn in self._continuing
        if self.answers.issuperset(turn.intents):
            return True
        if _is_fresh(before) or not before.actions or _is_social(turn.intents) or turn.active:
            return False
        text = self._domain.texts.get(last := before.actions[-1])
        if not (text is None or self.asks(last)):
            # A form's results may be there to choose from, with no question put.
            return bool(before.forms) and self._openers.isdisjoint(turn.intents) and not _closes(text)
        again = bool(turn.entities) and turn.intents == before.intents
        # A request, too, is an answer where it is all that ever follows the question.
        only = last in self._one_way and not turn.forms and (text is not None or len(self.after[last]) > 1)
        return again or only or not self._openers.issuperset(turn.intents)

    def asks(self, response: str) -> bool:
        """Whether this response waits for an answer, and does not merely offer more help."""
        text = self._domain.texts.get(response)
        if text is None or _closes(text):
            return False
        return is_question(text) or "_ask" in response or response in self._domain.payloads

    def answers_after(self, action: str) -> list[StoryTurn]:
        """The answers for which stories wait after this action, while no form is active."""
        shown = [turn for turn in self.after.get(action, ()) if self.is_answer(turn) and not turn.active]
        if not shown and action in self._ending_with and action not in self._domain.texts:
            shown = self._continuing
        return shown or (self._ruled_answers if ASKS_TO_CONFIRM.search(action) else [])

    @cached_property
    def _ruled_answers(self) -> list[StoryTurn]:
        """Many projects answer "yes" by a rule that does not say to what."""
        rules = (story for story, turn in self._turns if turn is story.turns[0] and story.is_rule and story.opens)
        return [rule.turns[1] for rule in rules if not rule.slots and self.closed.issuperset(rule.turns[1].intents)]

    @cached_property
    def ruled(self) -> set[str]:
        """Those of the words for "yes" and "no" that a rule answers."""
        return {intent for turn in self._ruled_answers for intent in turn.intents}

    @cached_property
    def leads_to(self) -> Mapping[StoryTurn, list[str]]:
        """For each turn, the actions that follow it and the answers after it."""
        found: dict[StoryTurn, list[str]] = {turn: list(turn.actions) for _, turn in self._turns}
        for _, turn in reversed(self._turns):
            if turn.previous and self.is_answer(turn):
                found[turn.previous] += found[turn]
        return found

    @cached_property
    def _starts(self) -> Mapping[str, tuple[Start, ...]]:
        """By form, and by the intent of each request that starts none."""
        found, detours = list[tuple[str, StoryTurn]](), list[tuple[str, StoryTurn]]()
        stories = {turn: story for story, turn in self._turns}
        custom = self._domain.custom_actions - builtin.ACTIONS
        asking = {action for action, after in self.after.items() if any(map(self.is_answer, after))}
        # With rules alone, nothing links a question to its answer.
        asking |= {name for name, text in self._domain.texts.items() if pattern_for("asks").search(text)}
        asking |= {name for name in self._domain.texts if name.startswith("utter_ask_") and self.asks(name)}
        for turn in stories:
            if turn.started:
                # After a "no" the form is a detour of some other task.
                requests = dict.fromkeys([*([] if self.is_answer(turn) else [turn]), self._request_before(turn), turn])
                (detours if self.no.issuperset(turn.intents) else found).extend(
                    (turn.started, each) for each in requests
                )
            elif not (turn.active or turn.cancels or self.is_answer(turn) or self._is_no_request(turn)):
                actions = set(self.leads_to[turn])
                asks = not asking.isdisjoint(turn.actions[-1:])
                if (asks or actions & custom) and self._domain.forms.keys().isdisjoint(actions):
                    found += [(intent, turn) for intent in turn.intents]
        found.sort(key=lambda each: (len(stories[each[1]].slots), not stories[each[1]].is_rule))
        shown = [(name, way) for name, t in (*found, *detours) for way in self._ways_in(name, stories[t], t)]
        return _grouped([*shown, *self._ways_into_flows()])

    def _ways_into_flows(self) -> Iterator[tuple[str, Start]]:
        """A CALM flow is started by the intents that trigger it, or else by a command."""
        for name, flow in self._domain.flows.items():
            if name.startswith("pattern_") or flow.guard.casefold() == "false":
                continue
            needed = needed_for(flow.guard)
            flags = {slot for slot, declared in self._domain.slots.items() if declared.type == "bool"}
            slots = {slot: True if value is ... and slot in flags else value for slot, value in (needed or {}).items()}
            for intent in [each for each in flow.triggers if each in self._nlu.by_intent] or [f"{START} {name}"]:
                yield name, Start(intent, slots=slots, opens=needed is not None)

    def _request_before(self, turn: StoryTurn) -> StoryTurn:
        """The message that led to this answer. A story that begins with an action continues one that ends in it."""
        passed = {turn}
        while turn.previous and self.is_answer(turn) and turn not in self._continuing:
            before = turn.previous
            earlier = (before,) if before.intents else self._ending_with.get(before.actions[0], ())
            if not earlier or earlier[0] in passed:
                break
            passed.add(turn := earlier[0])
        return turn

    def _is_no_request(self, turn: StoryTurn) -> bool:
        unheard = not all(map(self.can_be_said, turn.intents)) or not builtin.INTENTS.isdisjoint(turn.intents)
        gives_up = any("fallback" in action for action in turn.actions)
        return unheard or gives_up or not self.answers.isdisjoint(turn.intents) or _is_social(turn.intents)

    def _ways_in(self, name: str, story: Story, turn: StoryTurn) -> Iterator[Start]:
        lead = story.turns[1 : story.turns.index(turn)]
        for intent in turn.intents if name in self._domain.forms else [name]:
            yield Start(intent, turn.entities, (), story.slots, story.opens and not lead)
            if lead and story.opens and not any(each.forms or each.active for each in lead):
                yield Start(intent, turn.entities, lead, story.slots)

    def can_be_said(self, intent: str) -> bool:
        """False for an intent that only a reminder or a backend sends: it has no example, and no button."""
        return intent in self._nlu.by_intent or intent in self._on_buttons or not self._nlu.examples

    @cached_property
    def side_flows(self) -> list[Task]:
        """The CALM flows that ask nothing and only give responses, so that they can be asked for in passing."""
        flows = self._domain.flows
        plain = (task for task in self.all if task.name in flows and not (task.slots or task.starts[0].slots))
        return [
            task for task in plain if task.starts[0].opens and all(flows[each].only_responds for each in task.flows)
        ]

    @cached_property
    def confirmations(self) -> set[str]:
        """The slots for which CALM's patterns ask "shall I correct that?" or "shall we go on?"."""
        patterns = ("pattern_correction", "pattern_continue_interrupted")
        own = (slot for pattern in patterns for slot in self._domain.forms.get(pattern, ()))
        flags = (slot for slot in own if slot in self._domain.slots and self._domain.slots[slot].type == "bool")
        return {"confirm_correction", "continue_interrupted_flow_confirmation", *flags} if self._domain.flows else set()

    @cached_property
    def _on_buttons(self) -> set[str]:
        payloads = (payload for each in self._domain.payloads.values() for payload in each)
        return {found[1] for payload in payloads if (found := re.match(r"/([^{@\s]+)", payload))}

    @cached_property
    def all(self) -> list[Task]:
        """Each flow that can be asked for, then each other request after which the assistant asks or acts."""
        flows = [self.task(flow) for flow in self._domain.forms if self._starts.get(flow)]
        requests = {*self.started, *(task.intents[0] for task in flows)}
        others = (name for name in self._starts if name not in self._domain.forms and name not in requests)
        return [*flows, *(replace(self.task(name), flows=(), slots=()) for name in others)]

    @cached_property
    def _asked_for(self) -> Mapping[str, tuple[str, ...]]:
        forms = (form for form in self._starts if form in self._domain.forms)
        return _grouped((start.intent, form) for form in forms for start in self._starts[form])

    def task(self, wants: str | None) -> Task:
        """What a customer is after who wants this flow or intent."""
        if wants is None:
            return Task()
        starts = self._starts.get(wants, ())
        if wants in self._domain.forms:
            starts, first = tuple(s for s in starts if s.intent not in self.answers) or starts, [wants]
        else:
            starts, first = starts or (Start(wants),), list(self.started.get(wants) or self._asked_for.get(wants, ()))
        plainest = sorted(
            starts, key=lambda s: (s.intent not in self._nlu.by_intent, not s.opens, len(s.lead), len(s.entities))
        )
        flows = self.onward(first)
        slots = dict.fromkeys(slot for flow in flows for slot in self._domain.forms.get(flow, ()))
        replies = dict.fromkeys(action for start in starts for action in self.replies.get(start.intent, ()))
        return Task(wants, tuple(plainest), tuple(flows), tuple(slots), tuple(replies))

    def onward(self, flows: Iterable[str]) -> list[str]:
        """These flows, and all that they lead to."""
        found = list(flows)
        for flow in found:
            found += [later for later in self._follows.get(flow, ()) if later not in found]
        return found

    def ways_out(self, form: str | None = None) -> list[WayOut]:
        """The ways to leave this form, or any; "no" and the like only where the project has no word for "stop"."""
        ways = [
            WayOut(row, story, turn)
            for story, turn in self._leaving
            if form is None or self._meets(form, story, turn)
            for row in turn.ways_here()
            if all(intent in self._nlu.by_intent for intent in row)
        ]
        ways.sort(key=lambda way: (not way.story.is_rule, not way.turn.active) if form else ())
        return [way for way in ways if way.says_stop] or ways

    @cached_property
    def _leaving(self) -> list[tuple[Story, StoryTurn]]:
        """Not those that need an entity, such as a negation: the intent's other examples mean the opposite."""
        ending = ((s, t) for s, t in self._turns if t.cancels or (t.ends_loop and t.intents))
        return [(story, turn) for story, turn in ending if not (turn.forms or turn.entities)]

    def resumptions(self, intent: str) -> list[StoryTurn]:
        """The answers, such as "yes" to "shall we go on?", that return to a form after this side question."""
        return list(self._resumptions.get(intent.partition("/")[0], ()))

    @cached_property
    def _resumptions(self) -> Mapping[str, tuple[StoryTurn, ...]]:
        turns = (t for action, after in self.after.items() if action.startswith("utter_") for t in after if t.forms)
        return _grouped((i, t) for t in turns if t.previous and t.previous.strays for i in t.previous.intents)

    @cached_property
    def side_questions(self) -> list[Example]:
        """An example with no value of each intent that could be said in passing; real questions first."""
        intents = (intent for intent in self._by_intent if not _NO_SIDE_QUESTION.search(intent))
        examples = filter(None, (self._nlu.example_with(intent, ()) for intent in intents))
        return sorted(examples, key=lambda example: not is_question(example.text()))

    def side_replies(self, form: str) -> dict[str, list[str]]:
        """The intents that have a `side_reply` in this form, with it."""
        return {intent: actions for intent in self._by_intent if (actions := self.side_reply(form, intent))}

    def side_reply(self, form: str, intent: str) -> list[str]:
        """The actions that answer this intent while the form is active, if it then goes on."""
        others = (self.answers, self.started, self._asked_for, builtin.INTENTS)
        met = next((each for each in self._by_intent.get(intent, ()) if self._meets(form, *each)), None)
        if met is None or (intent != "out_of_scope" and any(intent in each for each in others)):
            return []
        story, turn = met
        actions = list(takewhile(lambda action: action != form, turn.actions))
        offers = any(form in each.forms for said in turn.intents for each in self.resumptions(said))
        # After a rule that does not mention it, Rasa returns to the form by itself.
        returns = form in turn.actions or (story.is_rule and not turn.active) or offers
        leaves = turn.cancels or (turn.ends_loop and not turn.forms) or set(turn.forms) - {form}
        answers = turn.entities or (turn.previous and turn.previous.strays)
        return actions if returns and not (leaves or answers) and builtin.FALLBACKS.isdisjoint(actions) else []

    @cached_property
    def _by_intent(self) -> Mapping[str, tuple[tuple[Story, StoryTurn], ...]]:
        """What may meet each intent while a form is active, in the order in which Rasa prefers it."""
        found = [(story, turn) for story, turn in self._turns if self._meets(turn.active, story, turn)]
        found.sort(key=lambda each: (not each[0].is_rule, not each[1].active))
        return _grouped((intent, (story, turn)) for story, turn in found for intent in turn.intents)

    def _meets(self, form: str | None, story: Story, turn: StoryTurn) -> bool:
        """Whether this turn can meet a message while the form is active."""
        is_general = story.is_rule and not story.outside_forms and len(story.turns) == 2 and not story.turns[0].steps
        fits = turn.active == form if turn.active else is_general
        return bool(fits and turn.intents) and not self._domain.unmet(story.slots)

    def ending(self, form: str, affirmed: Iterable[str]) -> list[str]:
        """The actions that surely follow once the form is filled, with these slots true, up to the next form."""
        denials = [{slot: False} for slot in affirmed]
        endings = [(s, end) for s, end in self._endings.get(form, ()) if not any(_sets(s, each) for each in denials)]
        rows = [end for story, end in endings if story.is_rule] or [end for _, end in endings]
        agreed = [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*rows, strict=False))]
        return agreed[: len(list(takewhile(lambda action: action not in self._domain.forms, agreed))) + 1]

    @cached_property
    def _endings(self) -> Mapping[str, tuple[tuple[Story, tuple[str, ...]], ...]]:
        return _grouped((form, (s, end)) for s, t in self._turns for form in t.forms if (end := _ending(t, form)))


def _closes(text: str) -> bool:
    return bool(pattern_for("closes").search(last_question(text)))


def _is_social(intents: Iterable[str]) -> bool:
    return all(map(_SOCIAL.search, intents))


def _is_fresh(turn: StoryTurn) -> bool:
    """Whether nothing but a greeting or thanks has just been said, so that what comes next is a request."""
    return _is_social(turn.intents) and not (turn.active or (turn.actions and not turn.intents))


def _sets(story: Story, setting: dict[str, bool]) -> bool:
    steps = (step.get("slot_was_set") for turn in story.turns for step in turn.steps)
    return setting.items() <= story.slots.items() or any(isinstance(each, list) and setting in each for each in steps)


def _ending(turn: StoryTurn, form: str) -> tuple[str, ...]:
    last = None
    for index, step in enumerate(turn.steps):
        if last == form and step.get("active_loop", form) is None:
            return tuple(str(later["action"]) for later in turn.steps[index:] if "action" in later)
        last = step.get("action", last)
    return ()


def _grouped(pairs: Iterable[tuple[str, Any]]) -> dict[str, tuple[Any, ...]]:
    """The distinct values of each key, in order. None gives a key with no value."""
    groups: dict[str, dict[Any, None]] = defaultdict(dict)
    for key, value in pairs:
        groups[key].update({} if value is None else {value: None})
    return {key: tuple(values) for key, values in groups.items()}
