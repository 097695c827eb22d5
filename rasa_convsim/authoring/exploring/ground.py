"""What a project's files promise: its tasks, its side questions, its ways out. All pure."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rasa_convsim.authoring.sequels import sequels
from rasa_convsim.authoring.validators import Code
from rasa_convsim.authoring.values import Stock
from rasa_convsim.project import Project
from rasa_convsim.project.sections import as_list, as_map, items_of, names_in
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.users.wish import Wish, yes_and_no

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
class Task:
    """Something to ask for, after which the assistant has questions."""

    name: str
    wish: Wish
    opening: str | None = None


@dataclass(frozen=True)
class Cue:
    """A user's turn in a rule or story."""

    intent: str
    entities: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Ground:
    """The project as the explorer sees it."""

    project: Project
    stock: Stock
    settings: Exploring

    @cached_property
    def code(self) -> Code:
        return Code.read(self.project.layout.root)

    @cached_property
    def tasks(self) -> list[Task]:
        """Each flow that can be asked for, and each intent after which a story asks for a slot."""
        project, openings = self.project, self.settings.openings
        flows = [Task(flow, Wish.of(flow, project), openings.get(flow)) for flow in project.domain.forms]
        questions = {f"utter_ask_{slot}" for slot in project.domain.slots}
        asking = (intent for intent in self.openers if questions & set(project.routes.replies.get(intent, ())))
        loose = [Task(intent, Wish.of(intent, project)) for intent in asking if intent not in self.requests]
        return [task for task in (*flows, *loose) if (task.wish.intents or task.opening) and self._allows(task)]

    @cached_property
    def requests(self) -> set[str]:
        """The intents that ask for a flow."""
        return {intent for flow in self.project.domain.forms for intent in Wish.of(flow, self.project).intents}

    @cached_property
    def avoided(self) -> set[str]:
        """The intents and flows to keep away from, and the intents that lead to such a flow."""
        avoid = set(self.settings.avoid)
        wishes = [Wish.of(flow, self.project) for flow in self.project.domain.forms]
        return avoid | {intent for wish in wishes if avoid & set(wish.flows) for intent in wish.intents}

    @cached_property
    def paths(self) -> list[tuple[Cue, ...]]:
        """The user's side of each rule and story that can open a conversation, up to its first form."""
        found = (path for story in items_of(self.stock.data, "rules", "stories") for path in self._paths_of(story))
        barred = _RASAS_OWN | self.avoided
        return [path for path in dict.fromkeys(found) if not barred & {cue.intent for cue in path}]

    @cached_property
    def openers(self) -> list[str]:
        return list(dict.fromkeys(path[0].intent for path in self.paths))

    @cached_property
    def ruled(self) -> set[str]:
        """The intents that a rule answers, whatever came before."""
        rules = items_of(self.stock.data, "rules")
        free = (rule for rule in rules if not rule.get("condition") and not rule.get("conversation_start"))
        return {path[0].intent for rule in free for path in self._paths_of(rule) if not path[0].entities} - _RASAS_OWN

    @cached_property
    def answers(self) -> set[str]:
        """The intents that answer questions, and mean little on their own."""
        project = self.project
        mappings = (mapping for slot in project.domain.slots.values() for mapping in slot.mappings)
        named = {intent for m in mappings if m.type in ("from_intent", "from_text") for intent in m.intents}
        bare = {each.intent for each in project.examples if each.mentions and len(each.parts) == 1}
        return {"inform", *named, *bare, *yes_and_no(project)}

    @cached_property
    def ways_out(self) -> list[tuple[str, ...]]:
        """The rows of intents that should end a task. An intent called "stop" promises that, with a rule or without."""
        project = self.project
        stops = sorted(each for each in project.domain.intents - self.requests if _STOPS.fullmatch(each))
        rows = [row for row in project.routes.cancelling if row[0] not in {*self.answers, "out_of_scope", *_RASAS_OWN}]
        named = [row for row in rows if row[0] in stops] or [(stop,) for stop in stops]
        return [row for row in named or rows if not self.avoided & set(row)]

    def asides(self, flow: str) -> list[str]:
        """The intents that the project undertakes to answer in the middle of this flow."""
        routes = self.project.routes
        resumed = {
            intent for prompt in routes.prompts if prompt.mid_form and prompt.form == flow for intent in prompt.after
        }
        rules = (rule for rule in items_of(self.stock.data, "rules") if _runs_within(rule, flow))
        own = {cue.intent for rule in rules for step in as_list(rule.get("steps"))[:1] for cue in _cues(as_map(step))}
        leaving = {row[0] for row in (*routes.cancelling, *self.ways_out)}
        others = {*leaving, *self.answers, *self.requests, *routes.starts, *self.avoided, *_RASAS_OWN}
        return sorted((self.ruled | resumed | own) - others)

    def sequels(self, action: str) -> list[Cue]:
        """What the project waits for after this action."""
        cues = (Cue(each, frozenset(turn.entities)) for turn in sequels(self.project, action) for each in turn.intents)
        return [cue for cue in dict.fromkeys(cues) if cue.intent not in _RASAS_OWN | self.avoided]

    def go_ahead(self, action: str) -> Cue | None:
        """The "yes" that this action asks for, if it does."""
        mappings = (mapping for slot in self.project.domain.slots.values() for mapping in slot.mappings)
        yes = {"affirm", "yes", "confirm", "ja", *(each for m in mappings if m.value is True for each in m.intents)}
        return next((cue for cue in self.sequels(action) if cue.intent in yes), None)

    def is_question(self, intent: str) -> bool:
        """Whether it only asks something. A farewell or a call for a person may well be meant to end the task."""
        asks = any(each.text().rstrip().endswith(_QUESTION_MARKS) for each in self.project.examples_of(intent))
        return (asks or bool(_ASKS.match(intent))) and not _PARTING.search(intent) and "greet" not in intent

    def is_side_question(self, intent: str) -> bool:
        """Whether it is a question that no project would want as the answer to one of its own."""
        return self.is_question(intent) and not _SOCIAL.search(intent)

    def _allows(self, task: Task) -> bool:
        return not self.avoided & {task.name, *task.wish.flows, *task.wish.intents}

    def _paths_of(self, story: Mapping[str, Any]) -> Iterator[tuple[Cue, ...]]:
        steps = [as_map(step) for step in as_list(story.get("steps"))]
        if not steps or _runs_within(story, None):
            return
        rest: list[Cue] = []
        for step in steps[1:]:
            if step.get("action") in self.project.domain.forms or "checkpoint" in step or "user" in step:
                break
            rest += _cues(step)[:1]
        yield from ((first, *rest) for first in _cues(steps[0]))


def _cues(step: Mapping[str, Any]) -> list[Cue]:
    choices = map(as_map, as_list(step.get("or")) or [step])
    return [Cue(str(each["intent"]), _entities(each.get("entities"))) for each in choices if "intent" in each]


def _entities(section: Any) -> frozenset[str]:
    return frozenset(names_in(section)) - {"role", "group", "value", "entity"}


def _runs_within(rule: Mapping[str, Any], flow: str | None) -> bool:
    """Whether the rule needs this form to be active, or with None any form."""
    loops = [as_map(each).get("active_loop") for each in as_list(rule.get("condition"))]
    return flow in loops if flow else any(loops)
