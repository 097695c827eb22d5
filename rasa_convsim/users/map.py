"""The map of an assistant: what its files say of each question, corrected by what it does in conversations."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from rasa_convsim.conversation import Button, alike, show_value, show_words
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.project.stories import StoryTurn
from rasa_convsim.project.tasks import ASKS_TO_CONFIRM, Task
from rasa_convsim.project.words import is_question, last_question, pattern_for
from rasa_convsim.users.acts import NO_FORM, Act
from rasa_convsim.users.candidates import Candidate, candidates, distinct, heard_in, kind_of
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.users.payloads import read_payload
from rasa_convsim.users.protocol import Observation
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wording import Wording

_MOST_TRIES_SHOWN = 4


@dataclass(frozen=True)
class Asking:
    """That the assistant waits for an answer."""

    key: str
    """The slot that Rasa says is asked for; or else the response or action that asks."""
    flow: str | None = None
    slot: str | None = field(default=None, compare=False)
    """The slot or entity that an answer fills, if one is known."""
    expected: tuple[StoryTurn, ...] = field(default=(), compare=False)
    """The answers for which stories wait."""
    topic: str = ""
    """Tells apart the questions that one action asks."""


@dataclass
class QuestionRecord:
    """What has been learnt of one question."""

    options: dict[Act, None] = field(default_factory=dict)
    """Every answer that has been thought of, the most promising first."""
    refused: dict[Act, str] = field(default_factory=dict)
    """With what the assistant said to each."""
    accepted: dict[Act, None] = field(default_factory=dict)
    words: str = ""

    @property
    def open(self) -> list[Act]:
        return [act for act in {**self.accepted, **self.options} if act not in self.refused]


class TaskMap:
    """One task's questions, and the answers that were accepted or refused. `test` makes a new one for every run."""

    def __init__(
        self,
        project: Project,
        task: Task,
        seed: int,
        hints: Mapping[str, Sequence[Any]] | None = None,
        avoided: frozenset[str] = frozenset(),
    ) -> None:
        """`hints` are values to try first, by question, and `avoided` the intents that are never said."""
        self.project, self.task = project, task
        self.filling = SlotFilling(project, task)
        self.wording = Wording(project, task, Rng(seed))
        self.questions: dict[Asking, QuestionRecord] = defaultdict(QuestionRecord)
        self.hints, self._avoided = dict(hints or {}), avoided

    def asking(self, now: Observation) -> Asking | None:
        """The question that is open: a form's, one after which a story waits, or one that only its words show."""
        question, tasks = now.question, self.project.tasks
        if question and question.flow:
            return Asking(question.slot, question.flow, question.slot)
        if not (now.replies and now.actions) or not FALLBACKS.isdisjoint(now.actions):
            return None
        names = [*filter(None, [now.replies[-1].response]), now.actions[-1]]
        expected = tuple(turn for name in names for turn in tasks.answers_after(name))
        if question and question.slot in self.project.domain.slots:
            return Asking(question.slot, None, question.slot, expected)
        text = now.replies[-1].text or ""
        words = last_question(text)
        if pattern_for("closes").search(words):
            return None
        asks = is_question(text) or "_ask" in names[0]
        # An action that asks only when it lacks something is followed by an answer in stories all the same.
        prompts = names[0].startswith("utter_") or names[0] in self.project.domain.forms or text.endswith(":")
        if not (asks or now.buttons or (expected and prompts)):
            return None
        entities = [entity for turn in expected for entity in turn.entities]
        named = self._named_in(f"{names[0]} {words}") if asks else None
        slot = self._slot_of(entities[0]) if entities and named not in set(map(self._slot_of, entities)) else named
        topic = "" if now.replies[-1].response else named or kind_of(words)["named"] or " ".join(_words(words)[-3:])
        return Asking(names[0], None, slot, expected, topic)

    def _slot_of(self, entity: str) -> str:
        slots = self.project.domain.slots
        return next((name for name in slots if any(m.entity == entity for m in slots[name].mappings)), entity)

    def _named_in(self, text: str) -> str | None:
        """Of the slots and entities that a question names, or that are of its kind, the nearest."""
        words, domain, kind = set(_words(text)), self.project.domain, kind_of(text)
        fillable = (name for name in domain.slots if self.filling.kinds(name) & {"from_entity", "from_text"})
        akin = {name: bool(kind["named"]) and kind_of(name) is kind for name in (*fillable, *sorted(domain.entities))}
        named = (name for name in akin if akin[name] or words.issuperset(_words(name)))
        best = max(named, key=lambda name: (len(words.intersection(_words(name))), akin[name], len(name)), default=None)
        return best and self._slot_of(best)

    def suggest(self, key: str, value: Any) -> None:
        """Have a value tried early at every question with this key, also at those that were met already."""
        if not any(alike(value, each) for each in self.hints.get(key, ())):
            self.hints[key] = [*self.hints.get(key, ()), value]
            for asking, record in self.questions.items():
                acts = self._worded(asking, [Candidate(value, "given")], ())[:1] if asking.key == key else []
                record.options = {**dict.fromkeys(acts), **record.options} if record.options else {}

    def options(self, asking: Asking, now: Observation, first: Any = None) -> list[Act]:
        """The answers that have not been refused, best first. `first` is a value to try before all others."""
        record = self.questions[asking]
        if not record.options:
            record.words = now.heard
            record.options = dict.fromkeys(self._seeded(asking, now, first))
        # Buttons may come from a database, and differ from one conversation to the next.
        record.options |= dict.fromkeys(self._presses(asking, now))
        offered = {button.payload for button in now.buttons}
        return [act for act in record.open if act.button is None or act.text in offered]

    def learn(self, asking: Asking, act: Act, now: Observation) -> bool:
        """Note how an answer fared, and say whether it was taken."""
        record = self.questions[asking]
        if self._was_taken(asking, act, now):
            record.accepted[act] = None
            return True
        record.refused[act] = now.heard
        # A reason is about the value. With none, NLU may only have missed these words for it.
        reasons = [said.text or "" for said in (now.replies[:-1] if asking.flow else now.replies)]
        if reasons and FALLBACKS.isdisjoint(now.actions) and act.value is not None:
            same = [each for each in record.options if alike(each.value, act.value) and not each.button]
            record.options = {**{each: None for each in record.options if each not in same}, **dict.fromkeys(same)}
            # Where it quotes the value, the parts of that are no advice.
            advice = re.sub(rf"(?<!\w){re.escape(str(act.value))}(?!\w)", "?", "\n".join(reasons))
            named = self._heard(asking, advice, refusal=True)
            fresh = [each for each in named if not any(alike(each.value, tried.value) for tried in record.refused)]
            better = [] if act.is_closed else self._worded(asking, fresh, now.buttons)[: len(fresh)]
            record.options = {**dict.fromkeys(better), **record.options}
        return False

    def _was_taken(self, asking: Asking, act: Act, now: Observation) -> bool:
        if asking.flow:
            strayed = asking.flow in now.left and not act.is_closed
            return self.asking(now) != asking and (asking.flow in now.completed or not strayed)
        if not (now.replies and FALLBACKS.isdisjoint(now.actions)) or any("fallback" in each for each in now.actions):
            return False
        if self.asking(now) == asking and (asking.key == asking.slot or now.heard == self.questions[asking].words):
            return False
        if not act.is_closed and pattern_for("refuses", "misses").search(now.heard):
            return False
        replies = {t.actions[0] for t in asking.expected if t.actions and act.intent in (None, *t.intents)}
        # With no story to go by, a value that only gets a stock response was taken for something else.
        acted = act.is_closed or not all(name.startswith("utter_") for name in now.actions)
        return bool(act.button or replies.intersection(now.actions)) or (acted and not replies)

    def lack(self, asking: Asking, setting: str) -> str:
        """What the customer lacks at a question that it cannot get past."""
        record = self.questions[asking]
        tries = [show_value(act.button or act.text) for act in record.refused]
        more = f" and {len(tries) - _MOST_TRIES_SHOWN} more" if tries[_MOST_TRIES_SHOWN:] else ""
        told = next((words for words in record.refused.values() if words != record.words), record.words)
        tried = f"it tried {', '.join(tries[:_MOST_TRIES_SHOWN])}{more} and was told {show_words(told, 160)}"
        what = tried if tries else "it knew no answer to try"
        return (
            f'asked for "{asking.key}" ({show_words(record.words, 160)}), {what}; give one under {setting}.{asking.key}'
        )

    def _seeded(self, asking: Asking, now: Observation, first: Any) -> list[Act]:
        given = [Candidate(each, "given") for each in (first, *self.hints.get(asking.key, ())) if each is not None]
        if not (asking.flow or asking.key == asking.slot):
            hinted = [Act(str(each.value), "answers", value=each.value, at=NO_FORM) for each in given]
            return [*hinted, *self._outside_forms(asking, now)]
        found = candidates(self.filling, asking.key, asking.flow, now.heard)
        own = [each for each in found if each.source not in ("made_up", "limit", "today")]
        heard = self._heard(asking, now.replies[-1].text or "" if now.replies else "")
        ahead = [each for each in own if each.source in ("intent", "button", "category") and each is own[0]]
        known = [each for each in heard if each.source != "heard"]
        acts = self._worded(asking, distinct([*given, *ahead, *known, *own, *heard, *found]), now.buttons)
        sure = [act for act in acts if act.source == "given" or act.is_closed]
        return [*sure, *self._presses(asking, now), *acts, *([] if asking.flow else self._from_stories(asking))]

    def _outside_forms(self, asking: Asking, now: Observation) -> Iterator[Act]:
        tasks, text = self.project.tasks, last_question(now.replies[-1].text or "")
        yield from self._from_stories(asking)
        yield from self._presses(asking, now)
        closed = asking.expected and all(tasks.closed.issuperset(turn.intents) for turn in asking.expected)
        is_offer = not asking.expected and pattern_for("offers").match(text)
        if not asking.expected and (ASKS_TO_CONFIRM.search(text) or (is_offer and not self.task.flows)):
            # Many projects answer "yes" by a rule that does not say to what.
            for intent in sorted(tasks.yes & tasks.ruled):
                sayings = self.wording.sayings(intent, "answers", at=NO_FORM)
                yield from (replace(act, source="intent", value=intent) for act in sayings)
        wanted = asking.slot or asking.expected or kind_of(text)["named"] or pattern_for("asks").search(text)
        if wanted and not (closed or is_offer):
            found = candidates(self.filling, asking.slot or asking.key, None, text)
            yield from self._worded(asking, distinct([*self._heard(asking, text), *found]), now.buttons)
            # The question may be in words that tell us nothing, and a rule may await its answer all the same.
            for intent in () if asking.expected else sorted((tasks.answers - tasks.closed) & tasks.answered):
                for text in [each.text() for each in self.project.examples_of(intent)[:1]]:
                    yield Act(text, "answers", value=text, at=NO_FORM, source="example")

    def _from_stories(self, asking: Asking) -> Iterator[Act]:
        tasks = self.project.tasks

        # An offer to go on with another task is declined, if that task can be asked for by itself.
        others = {form for intent in tasks.started.keys() - tasks.answers for form in tasks.started[intent]}

        def promise(turn: StoryTurn) -> tuple[bool, bool, bool, int]:
            ahead = set(tasks.leads_to[turn])
            return (
                ahead.isdisjoint(self.task.flows[:1]),
                bool(ahead & others),
                not tasks.no.isdisjoint(turn.intents),
                -len(ahead),
            )

        cues = ((intent, turn.entities) for turn in sorted(asking.expected, key=promise) for intent in turn.intents)
        for intent, entities in dict.fromkeys(cue for cue in cues if cue[0] not in self._avoided):
            # The examples of an intent that informs are values, and most of them may be for other questions.
            informs = bool(entities) or intent in tasks.answers - tasks.closed
            own = {m.entity for m in self.filling.mappings(asking.slot or "") if m.entity} if informs else set()
            for act in self.wording.sayings(intent, "answers", entities or sorted(own)[:1], at=NO_FORM):
                if not informs:
                    yield replace(act, value=intent, source="intent")
                elif not act.text.startswith("/"):
                    yield replace(act, value=act.text, source="example")

    def _presses(self, asking: Asking, now: Observation) -> Iterator[Act]:
        """The buttons that answer, and do not leave the task for another."""
        tasks = self.project.tasks
        leaving = {way.intents[0] for way in tasks.ways_out(asking.flow)} if asking.flow else set()
        awaited = {None, *tasks.answers, *(intent for turn in asking.expected for intent in turn.intents)}
        mappings = self.filling.mappings(asking.slot or "")
        names = [asking.slot, *(mapping.entity for mapping in mappings)]
        for button in now.buttons:
            intent = (payload := read_payload(button.payload or "")).intent
            meant = (m.value for m in mappings if m.value is not None and intent in m.intents)
            own = (payload.values[name] for name in names if name in payload.values)
            value = [*meant, *own, *payload.values.values(), intent or button.payload][0]
            stays = intent in awaited or (intent not in leaving and (asking.flow or payload.values))
            if stays and intent not in self._avoided:
                yield Act.pressing(button, "answers", value=value, source="button", **_place(asking))

    def _heard(self, asking: Asking, text: str, *, refusal: bool = False) -> list[Candidate]:
        """The values that the assistant names: first those that the project's data has too."""
        slot = asking.slot or asking.key
        own = [each for each in candidates(self.filling, slot, asking.flow) if not each.is_made_up]
        known = [each for each in own if isinstance(each.value, str) and self.wording.names(text, slot, each.value)]
        return distinct([*known, *(Candidate(words, "heard") for words in heard_in(text, refusal=refusal))])

    def _worded(self, asking: Asking, values: Sequence[Candidate], buttons: Sequence[Button]) -> list[Act]:
        """Each value in its best words, and then each in other words."""
        slot, wording, rows = asking.slot or asking.key, self.wording, []
        for each in values:
            meaning: dict[str, Any] = {"value": each.value, "source": each.source, **_place(asking)}
            texts = [*wording.taught(slot, each.value), wording.answer(slot, each.value, in_flow=bool(asking.flow))]
            texts += [] if wording.intents_meaning(slot, each.value) else [str(each.value)]
            row = [Act(text, "answers", **meaning) for text in dict.fromkeys(texts)]
            if button := wording.button(slot, each.value, buttons):
                row.insert(int(wording.can_say(slot, each.value)), Act.pressing(button, "answers", **meaning))
            rows.append(row)
        return [row[rank] for rank in range(4) for row in rows if rank < len(row)]


def _place(asking: Asking) -> dict[str, Any]:
    return {"slot": asking.key, "at": asking.key} if asking.key == asking.slot else {"at": NO_FORM}


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_\d]+", text.casefold())
