"""Which scenarios a project gets."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rasa_convsim.authoring.starting.conduct import start_of
from rasa_convsim.authoring.starting.drafts import Draft, Omission, in_words
from rasa_convsim.authoring.starting.forms import form_scenarios
from rasa_convsim.authoring.starting.prose import Errand, flows_of, opening_scenario, prose_scenarios, skills_of
from rasa_convsim.authoring.starting.replies import reply_scenarios
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.authoring.starting.tasks import task_for
from rasa_convsim.authoring.writing import drafted
from rasa_convsim.errors import InvalidFiles


def first_suite(survey: Survey) -> list[Draft | Omission]:
    """Every scenario that can be written, each one valid, and the reason for each that cannot."""
    found = [*_of_forms(survey), *_of_flows(survey), *reply_scenarios(survey)]
    return [_validated(survey, each) if isinstance(each, Draft) else each for each in found]


def _of_forms(survey: Survey) -> Iterator[Draft | Omission]:
    project = survey.project
    starts = {form: start_of(survey, form) for form in project.domain.forms if form not in project.domain.flows}
    reached = project.routes.onward(form for form, start in starts.items() if start)
    for form, start in starts.items():
        errand = Errand(form, in_words(form), "", project.domain.forms[form])
        if start and project.examples_of(start.intent):
            task = task_for(survey, form, start)
            yield from form_scenarios(survey, task)
            if task.guessed:
                opening = task.opening or min(project.examples_of(start.intent), key=lambda e: len(e.mentions)).text()
                yield opening_scenario(replace(errand, opening=opening), start.lead, start.preset)
        elif start:
            yield opening_scenario(replace(errand, opening=f"/{start.intent}"), start.lead, start.preset)
            yield from prose_scenarios(errand)
        elif form not in reached:
            yield Omission(subject=form, reason="no rule or story shows how a new conversation gets to it")


def _of_flows(survey: Survey) -> Iterator[Draft | Omission]:
    for errand, guarded in (*flows_of(survey), *((skill, False) for skill in skills_of(survey))):
        if guarded:
            yield Omission(subject=errand.name, reason='its "if" guard may keep a new conversation from starting it')
        else:
            yield opening_scenario(errand)
            yield from prose_scenarios(errand)


def _validated(survey: Survey, draft: Draft) -> Draft | Omission:
    try:
        drafted(Path("draft.yml"), draft.scenario, survey.project)
    except InvalidFiles as invalid:
        return Omission(subject=draft.title, reason=f"it would not be valid: {invalid.faults[0].message}")
    return draft
