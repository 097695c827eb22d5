"""What an exploration may say, and what the project undertakes to answer. All pure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

from rasa_convsim.authoring.search import avoided_in
from rasa_convsim.conversation import Button
from rasa_convsim.project import Project
from rasa_convsim.project.flows import CANCEL
from rasa_convsim.project.stories import Story
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users.payloads import read_payload

_RASAS_OWN = {"back", "nlu_fallback", "restart", "session_start"}
_STOP = r"(cancel|stopp?|abort|quit|exit|never_?mind|abbrechen|abbruch|annuler|cancelar|annulla)"
_STOPS = re.compile(rf"(user_|intent_)?{_STOP}(_(form|task|flow|process|it|that|all|request))?", re.IGNORECASE)
_PARTING = re.compile(
    r"human|agent|hand_?(off|over)|operator|escalat|bye|restart|reset|start_?over|log_?out|sign_?out"
    r"|main_?menu|^menu$|mensch|mitarbeiter|tsch|abschied",
    re.IGNORECASE,
)
_SOCIAL = re.compile(
    r"greet|hello|thank|chit_?chat|small_?talk|bot|mood|out_of_scope|joke|gru(ss|ess)|hallo|dank", re.IGNORECASE
)
_ASKS = re.compile(r"(ask|faq|question|frage)(_|/|$)", re.IGNORECASE)
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")


@dataclass(frozen=True)
class Cue:
    """A user's turn in a rule or story."""

    intent: str
    entities: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Scope:
    """The project, within the limits of explore's settings."""

    project: Project
    settings: Exploring

    @cached_property
    def requests(self) -> set[str]:
        """The intents that ask for a flow."""
        return {intent for task in self.project.tasks.all if task.flows for intent in task.intents}

    @cached_property
    def avoided(self) -> frozenset[str]:
        return avoided_in(self.project, self.settings)

    @cached_property
    def stories(self) -> list[tuple[Cue, ...]]:
        """The user's side of each rule and story that can open a conversation, up to its first form."""
        found = (cues for story in self.project.stories.joined for cues in _cues_of(story))
        barred, can_be_said = _RASAS_OWN | self.avoided, self.project.tasks.can_be_said
        return [
            cues for cues in dict.fromkeys(found) if all(can_be_said(c.intent) and c.intent not in barred for c in cues)
        ]

    @cached_property
    def ruled(self) -> set[str]:
        """The intents that a rule answers, whatever came before."""
        rules = (
            each for each in self.project.stories.written if each.is_rule and not (each.slots or each.outside_forms)
        )
        return {cues[0].intent for rule in rules for cues in _cues_of(rule) if not cues[0].entities} - _RASAS_OWN

    @cached_property
    def answers(self) -> set[str]:
        """The intents that answer questions, and mean little on their own."""
        mappings = (mapping for slot in self.project.domain.slots.values() for mapping in slot.mappings)
        named = {intent for m in mappings if m.type in ("from_intent", "from_text") for intent in m.intents}
        return named | self.project.tasks.answers

    @cached_property
    def ways_out(self) -> list[tuple[str, ...]]:
        """The rows of intents that should end a task. An intent called "stop" promises that, with a rule or without."""
        stops = sorted(each for each in self.project.domain.intents - self.requests if _STOPS.fullmatch(each))
        ways = (way for way in self.project.tasks.ways_out() if way.says_stop and way.intents[0] not in self.answers)
        rows = list(dict.fromkeys(way.intents for way in ways if way.intents[0] not in _RASAS_OWN))
        named = [row for row in rows if row[0] in stops] or [(stop,) for stop in stops]
        return [row for row in named or rows if not self.avoided & set(row)]

    def ways_out_of(self, flow: str | None) -> list[tuple[str, ...]]:
        """The same for one form or flow. CALM has a command for it."""
        return [(CANCEL,)] if flow in self.project.domain.flows else self.ways_out

    def asides(self, flow: str) -> list[str]:
        """The intents that the project undertakes to answer in the middle of this flow."""
        tasks = self.project.tasks
        if flow in self.project.domain.flows:
            return [each.intents[0] for each in tasks.side_flows if self.avoided.isdisjoint(each.flows)][:2]
        leaving = {row[0] for row in (*(way.intents for way in tasks.ways_out()), *self.ways_out)}
        others = {*leaving, *self.answers, *self.requests, *tasks.started, *self.avoided}
        return sorted(filter(tasks.can_be_said, {*self.ruled, *tasks.side_replies(flow)} - others))

    def may_press(self, button: Button) -> bool:
        text = button.payload or button.title
        return bool(text.strip()) and read_payload(text).intent not in self.avoided

    def is_question(self, intent: str) -> bool:
        """Whether it only asks something. A farewell or a call for a person may well be meant to end the task."""
        asks = any(each.text().rstrip().endswith(_QUESTION_MARKS) for each in self.project.examples_of(intent))
        return (asks or bool(_ASKS.match(intent))) and not _PARTING.search(intent) and "greet" not in intent

    def is_side_question(self, intent: str) -> bool:
        """Whether it is a question that no project would want as the answer to one of its own."""
        return self.is_question(intent) and not _SOCIAL.search(intent)


def _cues_of(story: Story) -> Iterator[tuple[Cue, ...]]:
    if story.turns[0].active or story.turns[0].steps or len(story.turns) < 2:
        return
    first, *later = story.turns[1:]
    plain = takewhile(
        lambda t: t.previous and not (t.previous.forms or any("user" in s for s in t.previous.steps)), later
    )
    rest = [Cue(turn.intents[0], frozenset(turn.entities)) for turn in plain]
    yield from ((Cue(intent, frozenset(first.entities)), *rest) for intent in first.intents)
