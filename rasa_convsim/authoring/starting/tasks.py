"""A form, and those that it leads to, as one errand of a customer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rasa_convsim.authoring.starting.conduct import Start, ending_of
from rasa_convsim.authoring.starting.exchanges import example_for
from rasa_convsim.authoring.starting.facts import Supply, supply
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.project import Example, Mention, Project
from rasa_convsim.users.hearing import Hearing
from rasa_convsim.users.wish import Wish


@dataclass(frozen=True)
class Question:
    """A slot that may be asked for."""

    slot: str
    form: str
    supply: Supply
    sure: bool
    """Neither code nor a branch in the rules can pass it over."""


@dataclass(frozen=True)
class Task:
    """What the customer wants, says and can expect."""

    form: str
    wants: str
    start: Start
    hearing: Hearing
    endings: Mapping[str, Sequence[str]]
    """The forms that are sure to run, in order, each with the actions that follow it."""
    questions: tuple[Question, ...]
    facts: Mapping[str, Any]
    opening: str | None = None
    told: tuple[str, ...] = ()
    """The slots that the opening fills."""

    @property
    def asked(self) -> list[Question]:
        return [each for each in self.questions if each.slot not in self.told]

    @property
    def guessed(self) -> list[str]:
        """The slots for which no value can be relied on."""
        return [each.slot for each in self.asked if not each.supply.trusted]

    def swallows(self, intent: str) -> bool:
        """Whether this intent fills a slot whichever question is open, so that the form never lets go of it."""
        project, name = self.hearing.project, intent.partition("/")[0]
        return any(
            m.type in ("from_text", "from_intent") and m.allows(name) and not any(asked for _, asked in m.conditions)
            for each in self.questions
            if each.form == self.form and name not in project.domain.ignored_intents.get(each.form, ())
            for m in self.hearing.wish.mappings(each.slot, project)
        )

    def surely_reaches(self, moments: Sequence[Question]) -> bool:
        """Whether the last of these will come: the offline user may wait for it, if the domain lists it."""
        return [each.sure for each in moments if each.slot in self.hearing.wish.slots][-1:] == [True]

    def opened_with(self, example: Example) -> "Task":
        """The same errand, begun with these very words and so with their values."""
        given = {slot: value for mention in example.mentions for slot, value in self._filled_by(mention)}
        return replace(self, opening=example.text(), told=tuple(given), facts=_facts(self.questions, given))

    def fullest_opening(self, project: Project) -> "Task | None":
        """Begun with the example that gives the most, of those whose every value is known to do."""
        supplies = {each.slot: each.supply for each in self.questions}
        rated = []
        for example in project.examples_of(self.start.intent):
            task = self.opened_with(example)
            ranks = [rank for slot in task.told if (rank := supplies[slot].rank(task.facts[slot])) is not None]
            if 0 < len(ranks) == len(example.mentions):
                rated.append(((-len(ranks), sum(ranks)), task))
        return min(rated, key=lambda each: each[0])[1] if rated else None

    def _filled_by(self, mention: Mention) -> list[tuple[str, Any]]:
        hearing, kind = self.hearing, (mention.entity, mention.role)
        slots = [
            each.slot
            for each in self.questions
            if any((m.entity, m.role) == kind for m in hearing.wish.mappings(each.slot, hearing.project))
        ]
        # Rasa gives an entity that two slots share to neither, unless one of them was asked for.
        return [(slots[0], mention.value)] if len(slots) == 1 and hearing.takes_up_front(slots[0]) else []


def task_for(survey: Survey, form: str, start: Start) -> Task:
    """The errand that begins with this form. The start's intent must have examples."""
    project = survey.project
    plain = not (start.lead or start.entities) and project.routes.starts.get(start.intent) == (form,)
    wants = start.intent if plain else form
    wish = Wish.of(wants, project)
    hearing = Hearing(project, replace(wish, intents=(start.intent,)))
    endings = _endings(survey, form)
    questions = {
        question.slot: question
        for flow in reversed(wish.flows)
        for question in _questions(survey, hearing, flow, sure=flow in endings)
        if question.slot not in start.preset
    }
    ordered = tuple(questions[slot] for slot in dict.fromkeys((*wish.slots, *sorted(questions))) if slot in questions)
    task = Task(form, wants, start, hearing, endings, ordered, _facts(ordered, {}))
    example = example_for(project, start.intent, start.entities)
    if example and not example.mentions:
        return task if plain else task.opened_with(example)
    fullest = None if start.entities else task.fullest_opening(project)
    return fullest or task.opened_with(example or project.examples_of(start.intent)[0])


def _facts(questions: Sequence[Question], given: Mapping[str, Any]) -> dict[str, Any]:
    facts = dict(given)
    for each in questions:
        if each.slot not in facts and each.supply.values:
            facts[each.slot] = each.supply.first_beside(facts.values())
    return {each.slot: facts[each.slot] for each in questions if each.slot in facts}


def _endings(survey: Survey, form: str) -> dict[str, list[str]]:
    forms = survey.project.domain.forms
    endings: dict[str, list[str]] = {}
    while form in forms and form not in endings:
        agreed = [slot for slot in forms[form] if next(iter(supply(survey, form, slot).values), None) is True]
        endings[form] = ending_of(survey.project, form, agreed)
        form = next(reversed(endings[form]), "")
    return endings


def _questions(survey: Survey, hearing: Hearing, form: str, *, sure: bool) -> list[Question]:
    domain = survey.project.domain
    steered = survey.code.steered(f"validate_{form}", domain.slots)
    askable = survey.responses | domain.actions
    found = []
    for slot in dict.fromkeys((*domain.forms[form], *steered)):
        names = {f"{kind}_ask_{name}" for kind in ("utter", "action") for name in (slot, f"{form}_{slot}")}
        declared = domain.slots.get(slot)
        coded = not declared or all(each.type == "custom" for each in declared.mappings)
        if (declared and declared.initial_value is not None) or hearing.fills_itself(slot):
            continue
        if names.isdisjoint(askable) and (coded or slot not in domain.forms[form]):
            continue
        # Free text that is tied to no question is filled by whatever was said before.
        mappings = hearing.wish.mappings(slot, survey.project)
        greedy = any(m.type == "from_text" and not any(asked for _, asked in m.conditions) for m in mappings)
        found.append(
            Question(slot, form, supply(survey, form, slot), sure and not (slot in steered or greedy or coded))
        )
    return found
