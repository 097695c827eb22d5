"""Which scenarios a project gets."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from rasa_convsim.authoring.draft import Line, ScenarioDraft
from rasa_convsim.authoring.starting.forms import form_scenarios
from rasa_convsim.authoring.starting.plans import plan_from_files
from rasa_convsim.authoring.starting.prose import opening_scenario, prose_scenarios
from rasa_convsim.authoring.starting.replies import reply_scenarios
from rasa_convsim.authoring.starting.steps import Omission, in_words
from rasa_convsim.authoring.writing import slugs_for
from rasa_convsim.project import Project
from rasa_convsim.project.skills import skill_purposes

Suite = list[ScenarioDraft | Omission]


def first_suite(project: Project, of_tasks: Iterable[ScenarioDraft | Omission] | None = None) -> Suite:
    """Every scenario that can be written, each one valid, and the reason for each that cannot.

    `of_tasks` takes the place of what the files suggest for forms.
    """
    found = [*(_of_forms(project) if of_tasks is None else of_tasks), *_of_skills(project), *reply_scenarios(project)]
    # Named as if the folder were empty, so that a second `init` comes to the same names.
    slugs = slugs_for(each.slug for each in found if isinstance(each, ScenarioDraft))
    suite: Suite = []
    for each in found:
        if isinstance(each, ScenarioDraft):
            each = replace(each, slug=next(slugs))
            if fault := each.fault(project):
                each = Omission(subject=each.slug, reason=f"it would not be valid: {fault}")
        suite.append(each)
    return suite


def _of_forms(project: Project) -> Iterator[ScenarioDraft | Omission]:
    forms = [form for form in project.domain.forms if not form.startswith("pattern_")]
    plans = {form: plan_from_files(project, project.tasks.task(form)) for form in forms}
    reached = set(project.tasks.onward(form for form, plan in plans.items() if plan))
    for form, plan in plans.items():
        if plan is None:
            reason = "no rule or story shows how a new conversation gets to it; init --play may find a way"
            if form in project.domain.flows:
                reason = 'its "if" guard may keep a new conversation from starting it'
            yield from [] if form in reached else [Omission(subject=form, reason=reason)]
            continue
        examples = sorted(project.examples_of(plan.intent), key=lambda each: len(each.mentions))
        opening = plan.opening or (examples[0].text() if examples else f"/{plan.intent}")
        yield from form_scenarios(plan) if examples else prose_scenarios(project, form, in_words(form))
        if (plan.unknown or not examples) and (plan.is_flow or form in project.tasks.started.get(plan.intent, ())):
            yield opening_scenario(project, form, (*plan.lead, Line(opening)), plan.preset)


def _of_skills(project: Project) -> Iterator[ScenarioDraft]:
    for skill, purpose in skill_purposes(project.layout.root):
        yield opening_scenario(project, skill, [Line(in_words(skill))])
        yield from prose_scenarios(project, skill, purpose or in_words(skill))
