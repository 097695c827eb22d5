"""What an exploration may say, and what the project undertakes to answer. All pure."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from rasa_convsim.authoring.exploring.sources import Sources
from rasa_convsim.authoring.search import avoided_in
from rasa_convsim.authoring.traces import Exchange
from rasa_convsim.conversation import Button
from rasa_convsim.project import Project, SlotMapping
from rasa_convsim.project.flows import CANCEL
from rasa_convsim.project.tasks import Task
from rasa_convsim.project.words import pattern_for, phrases_for
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users.payloads import read_payload

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
_RASAS_OWN = {"back", "nlu_fallback", "restart", "session_start"}
_AFFIXES = re.compile(r"^(user|intent)_|_(form|task|flow|process|it|that|all|request)$", re.IGNORECASE)
_STEERS = re.compile(
    r"bye|restart|reset|start_?over|log_?out|sign_?out|main_?menu|^menu$|tsch|abschied|greet|change|correct|update",
    re.IGNORECASE,
)
_SOCIAL = re.compile(
    r"greet|hello|thank|chit_?chat|small_?talk|bot|mood|out_of_scope|joke|gru(ss|ess)|hallo|dank", re.IGNORECASE
)
_ASKS = re.compile(r"(ask|faq|question|frage)(_|/|$)", re.IGNORECASE)
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")

Cue = tuple[str, tuple[str, ...]]
"""A message in a rule or story: its intent, and the entities that it must have."""


@dataclass(frozen=True)
class Scope:
    """The project, within the limits of explore's settings."""

    project: Project
    settings: Exploring

    @cached_property
    def sources(self) -> Sources:
        return Sources(self.project)

    @cached_property
    def requests(self) -> set[str]:
        """The intents that ask for a flow."""
        return {intent for task in self.project.tasks.all if task.flows for intent in task.intents}

    @cached_property
    def avoided(self) -> frozenset[str]:
        return avoided_in(self.project, self.settings)

    @cached_property
    def sayable(self) -> list[str]:
        return sorted(filter(self.project.tasks.can_be_said, self.project.domain.intents - _RASAS_OWN - self.avoided))

    def cues_after(self, intents: Sequence[str]) -> Iterator[Cue]:
        """What rules and stories say next, up to their first form."""
        stories = [story.turns[1:] for story in self.project.stories.joined if story.opens]
        for said in intents:
            fitting = (each for each in stories if said.partition("/")[0] in each[0].intents and not each[0].forms)
            stories = [each[1:] for each in fitting if each[1:] and not any("user" in step for step in each[0].steps)]
        # Past the opening, one of the alternatives of an `or` is enough.
        cues = ((name, turn.entities) for turn, *_ in stories for name in turn.intents[: 1 if intents else None])
        for intent, entities in dict.fromkeys(cue for cue in cues if cue[0] in self.sayable):
            # A retrieval intent has a response for each of its topics.
            topics = sorted({each.intent for each in self.project.examples_of(intent)} - {intent})
            yield from ((topic, ()) for topic in topics) if topics else [(intent, entities)]

    @cached_property
    def ruled(self) -> set[str]:
        """The intents that a rule answers, whatever came before."""
        rules = (each for each in self.project.stories.written if each.is_rule and each.opens)
        turns = (rule.turns[1] for rule in rules if not (rule.slots or rule.outside_forms or rule.turns[0].steps))
        return {intent for turn in turns if not turn.entities for intent in turn.intents} - _RASAS_OWN

    @cached_property
    def unsettled(self) -> list[str]:
        """The intents whose reply may depend on what came before."""
        replies, forms = self.project.tasks.replies, self.project.domain.forms
        fixed = {i for i in self.ruled if all(name.startswith("utter_") or name in forms for name in replies[i])}
        return [intent for intent in self.sayable if intent not in fixed]

    @cached_property
    def answers(self) -> set[str]:
        """The intents that answer questions, and mean little on their own."""
        mappings = (mapping for slot in self.project.domain.slots.values() for mapping in slot.mappings)
        named = {intent for m in mappings if m.type in ("from_intent", "from_text") for intent in m.intents}
        return named | self.project.tasks.answers

    @cached_property
    def ways_out(self) -> list[tuple[str, ...]]:
        """The rows of intents that should end a task. An intent called "stop" promises that, with a rule or without."""
        names = self.project.domain.intents - self.requests
        stops = sorted(each for each in names if pattern_for("stop").fullmatch(_spaced(_AFFIXES.sub("", each))))
        ways = (way for way in self.project.tasks.ways_out() if way.says_stop and way.intents[0] not in self.answers)
        rows = dict.fromkeys(way.intents for way in ways if way.intents[0] not in {*_RASAS_OWN, *self.requests})
        named = [row for row in rows if row[0] in stops] or [(stop,) for stop in stops]
        return [row for row in named or rows if not self.avoided & set(row)]

    @cached_property
    def for_a_person(self) -> list[str]:
        """The intents that call for a person, by their name or by half of their examples."""
        says, examples = pattern_for("person").search, self.project.examples_of
        intents = (intent for intent in sorted(self.project.domain.intents) if not _SOCIAL.search(intent))
        calls = {intent: [bool(says(each.text())) for each in examples(intent)] for intent in intents}
        return [intent for intent, votes in calls.items() if says(_spaced(intent)) or 2 * sum(votes) > len(votes)]

    def ways_out_of(self, flow: str) -> list[tuple[str, ...]]:
        """The same for one form or flow. CALM has a command for it, and some projects have only a "no"."""
        if flow in self.project.domain.flows:
            return [(CANCEL,)]
        rows = dict.fromkeys(way.intents for way in self.project.tasks.ways_out(flow))
        return self.ways_out or [row for row in rows if row[0] in self.project.tasks.no - self.avoided]

    def asides(self, flow: str) -> list[str]:
        """The intents that the project undertakes to answer in the middle of this flow."""
        tasks = self.project.tasks
        if flow in self.project.domain.flows:
            return [each.intents[0] for each in tasks.side_flows if self.avoided.isdisjoint(each.flows)][:2]
        leaving = {row[0] for row in (*(way.intents for way in tasks.ways_out()), *self.ways_out)}
        others = {*leaving, *self.answers, *self.requests, *tasks.started, *self.avoided}
        return sorted(filter(tasks.can_be_said, {*self.ruled, *tasks.side_replies(flow)} - others))

    @cached_property
    def questions(self) -> list[str]:
        """The intents that only ask something, and start no form."""
        others = {*self.answers, *self.requests, *self.project.tasks.started}
        return [intent for intent in self.sayable if intent not in others and self.is_question(intent)]

    def may_press(self, button: Button) -> bool:
        text = button.payload or button.title
        return bool(text.strip()) and read_payload(text).intent not in self.avoided

    def is_question(self, intent: str) -> bool:
        """Whether it only asks something. A farewell or a call for a person may well be meant to end the task."""
        texts = (each.text().strip() for each in self.project.examples_of(intent))
        asks = any(text.endswith(_QUESTION_MARKS) or pattern_for("wonders").match(text) for text in texts)
        return (asks or bool(_ASKS.match(intent))) and not _STEERS.search(intent) and intent not in self.for_a_person

    def is_side_question(self, intent: str) -> bool:
        """Whether it is a question that no project would want as the answer to one of its own."""
        return intent in self.questions and not _SOCIAL.search(intent)

    def phrases(self, meaning: str) -> list[str]:
        return phrases_for(meaning, self.project.language)

    def negated(self, intent: str) -> list[str]:
        """The examples of a "yes" or a mood with a "not" in them, where that gives a new and proper phrase."""
        tasks, word, found = self.project.tasks, self.phrases("negates")[:1], []
        name = intent.partition("/")[0]
        acts = any(not action.startswith("utter_") for action in tasks.replies.get(name, ()))
        opens = any(story.opens and name in story.turns[1].intents for story in self.project.stories.joined)
        is_request = acts or opens or name in self.requests
        if not word or not (intent in tasks.yes or "mood" in intent or not (is_request or intent in tasks.answers)):
            return []
        for text in (each.text() for each in self.project.examples_of(intent) if not each.mentions):
            if pattern_for("negates", "yes", "no").search(text) or text.endswith(_QUESTION_MARKS):
                continue
            if self.phrases("copula") and (verb := pattern_for("copula").search(text)):
                found.append(f"{verb.string[: verb.end()]} {word[0]}{text[verb.end() :]}")
            elif len(text.split()) <= 2 and intent not in tasks.yes:
                found.append(f"{word[0]} {text}")
        taught = {each.text().casefold() for each in self.project.examples}
        return sorted((text for text in found if text.casefold() not in taught), key=lambda t: t.startswith(word[0]))

    def measure(self, task: Task, at: Exchange) -> Literal["payment", "money", "count"] | None:
        """What the number that answers this question stands for, where the words around it tell."""
        question = at.before.replies[-1].text or "" if at.before.replies else ""
        words = " ".join([_spaced(str(at.act.slot)), question, at.act.text])
        if number_in(at.act.value) is None or at.act.is_closed:
            return None
        if pattern_for("count").search(words):
            return "count"
        if pattern_for("money").search(words) or any(unicodedata.category(sign) == "Sc" for sign in words):
            return "payment" if pattern_for("pays").search(f"{words} {_spaced(task.name)}") else "money"
        return None

    @cached_property
    def guards(self) -> list[tuple[str, SlotMapping, Any]]:
        """The flags and conditions that a payload can set, though no example or button does; each with a value."""
        project, found = self.project, []
        wanted = {slot: value for story in project.stories.written for slot, value in story.slots.items() if value}
        offered = {name for row in project.domain.payloads.values() for p in row for name in read_payload(p).values}
        asked = {slot for slots in project.domain.forms.values() for slot in slots}
        for name, slot in project.domain.slots.items():
            if name in asked or not (slot.type == "bool" or name in wanted):
                continue
            value = True if slot.type == "bool" else "1" if wanted[name] is ... else wanted[name]
            for each in (mapping for mapping in slot.mappings if self.avoided.isdisjoint(mapping.intents)):
                if each.type == "from_entity" and each.entity not in {*project.nlu.by_entity, *offered}:
                    found.append((name, each, value))
                elif each.value and each.intents and not any(map(project.tasks.can_be_said, each.intents)):
                    found.append((name, each, each.value))
        return found


def number_in(value: Any) -> Decimal | None:
    """The one number in a value such as 20, "$1,200.50" or "-3,5 €"."""
    if isinstance(value, bool) or not (match := re.fullmatch(rf"(\W{{0,3}})({NUMBER.pattern})\D{{0,10}}", str(value))):
        return None
    whole, cents = re.split(r"[.,](?=\d\d?$)|$", match[2], maxsplit=1)
    return Decimal(f"{'-' * ('-' in match[1])}{re.sub('[.,]', '', whole)}.{cents or 0}")


def _spaced(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", name)
