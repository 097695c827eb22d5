"""What the rules and stories say of a form: how it starts and ends, and what it does when the user strays."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import takewhile

from rasa_convsim.authoring.starting.drafts import Data
from rasa_convsim.authoring.starting.exchanges import (
    depends_on_code,
    falls_back,
    from_the_start,
    holds,
    step_for,
    to_set_up,
)
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.project import Project
from rasa_convsim.project.routes import Stretch, Tale
from rasa_convsim.project.sections import as_list, as_map

_NO_WAY_TO_SAY_STOP = ("deny", "out_of_scope", "nlu_fallback")


@dataclass(frozen=True)
class Start:
    """A way to get a form going."""

    intent: str
    entities: tuple[str, ...]
    lead: tuple[Data, ...]
    """The scripted steps that must come first."""
    preset: Data


@dataclass(frozen=True)
class WayOut:
    """A way to leave a form."""

    intents: tuple[str, ...]
    actions: tuple[str, ...]
    by_rule: bool


def start_of(survey: Survey, form: str) -> Start | None:
    """The plainest way that the project shows; a rule's if there is one."""
    project = survey.project
    found = [start for tale in from_the_start(survey) for start in _starts(survey, tale, form)]
    return min(found, key=lambda s: (not project.examples_of(s.intent), len(s.lead), len(s.preset)), default=None)


def _starts(survey: Survey, tale: Tale, form: str) -> Iterator[Start]:
    preset, lead = to_set_up(survey.project, tale), list[Data]()
    for stretch in tale.stretches[1:] if preset is not None else ():
        if [action for action in stretch.actions if action in survey.project.domain.forms][:1] == [form]:
            yield from (Start(intent, stretch.entities, tuple(lead), preset or {}) for intent in stretch.intents)
        if not (step := step_for(survey, stretch)) or depends_on_code(stretch):
            return
        lead.append(step)


def ending_of(project: Project, form: str, affirmed: Collection[str]) -> list[str]:
    """The actions that surely follow once the form is filled, with these slots true, up to and with the next form."""
    tales = [tale for tale in project.routes.tales if not _denies(tale, affirmed)]
    endings = [(tale, end) for tale in tales for each in tale.stretches if (end := _ending(each, form))]
    rows = [end for tale, end in endings if tale.is_rule] or [end for _, end in endings]
    agreed = [same[0] for same in takewhile(lambda same: len(set(same)) == 1, zip(*rows, strict=False))]
    return agreed[: len(list(takewhile(lambda action: action not in project.domain.forms, agreed))) + 1]


def _denies(tale: Tale, slots: Collection[str]) -> bool:
    steps = (step for stretch in tale.stretches for step in stretch.steps)
    settings = [tale.slots, *(as_map(each) for step in steps for each in as_list(step.get("slot_was_set")))]
    return any(each.get(slot) is False for each in settings for slot in slots)


def _ending(stretch: Stretch, form: str) -> list[str]:
    last = None
    for index, step in enumerate(stretch.steps):
        if last == form and step.get("active_loop", form) is None:
            return [str(later["action"]) for later in stretch.steps[index:] if "action" in later]
        last = step.get("action", last)
    return []


def way_out_of(survey: Survey, form: str) -> WayOut | None:
    """The words that end this form early, if the project has any."""
    project = survey.project
    ways = [
        WayOut(way, tuple(stretch.actions), tale.is_rule)
        for tale, stretch in _during(survey, form)
        if _ends_form(project, stretch)
        for way in stretch.ways_here()
        if all(map(project.examples_of, way))
    ]
    return min(ways, key=lambda way: (way.intents[0] in _NO_WAY_TO_SAY_STOP, not way.by_rule), default=None)


def _ends_form(project: Project, stretch: Stretch) -> bool:
    ends = stretch.cancels or any(step.get("active_loop", "") is None for step in stretch.steps)
    return ends and project.domain.forms.keys().isdisjoint(stretch.actions)


def side_replies(survey: Survey, form: str) -> dict[str, Sequence[str]]:
    """The intents that get a reply while the form is active, after which it goes on; with the reply's actions."""
    project = survey.project
    offers = {each.after for each in project.routes.prompts if each.mid_form and each.form == form}
    replies: dict[str, Sequence[str]] = {}
    for tale, stretch in _during(survey, form):
        actions = list(takewhile(lambda action: action != form, stretch.actions))
        # After a rule that does not mention it, Rasa returns to the form by itself.
        returns = form in stretch.actions or (tale.is_rule and not stretch.active) or tuple(stretch.intents) in offers
        stays = not (_ends_form(project, stretch) or falls_back(actions) or project.domain.forms.keys() & actions)
        answers = stretch.previous is not None and stretch.previous.strays
        for intent in stretch.intents:
            replies.setdefault(intent, actions if returns and stays and not (answers or stretch.entities) else ())
    return {intent: actions for intent, actions in replies.items() if actions}


def _during(survey: Survey, form: str) -> list[tuple[Tale, Stretch]]:
    """What may meet a message while the form is active, in the order in which Rasa prefers it."""
    project = survey.project
    tales = [
        tale
        for tale in project.routes.tales
        if (tale.is_rule or survey.learns_stories) and all(holds(project, *each, {}) for each in tale.slots.items())
    ]
    own = [(tale, each) for tale in tales for each in tale.stretches[1:] if each.active == form]
    general = [
        (tale, tale.stretches[1])
        for tale in tales
        if tale.is_rule and not tale.outside_forms and len(tale.stretches) == 2
        if not (tale.stretches[0].active or tale.stretches[0].steps)
    ]
    return sorted([*own, *general], key=lambda found: not found[0].is_rule)
