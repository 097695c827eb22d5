"""Whether a draft's `user:` data leads to what its assertions expect."""

from collections.abc import Iterable, Iterator

from rasa_convsim.checks.assertion import Assertion, Occurrence
from rasa_convsim.checks.messages import BotUttered
from rasa_convsim.project import Project
from rasa_convsim.scenario import Customer


def missing_detours(customer: Customer, assertions: Iterable[Assertion], project: Project) -> Iterator[str]:
    """A line for each assertion that the offline user would never bring about, as far as rules and stories show."""
    leaves_flow = any(each.digresses or each.cancels is not None for each in customer.behaviours)
    said = _intents_said(customer, project)
    for assertion in (each for each in assertions if isinstance(each, Occurrence)):
        key, name = assertion.key, assertion.utter_name if isinstance(assertion, BotUttered) else assertion.subject
        if key == "flow_cancelled" and not leaves_flow:
            yield f"{key} needs a customer who cancels"
        elif key == "flow_resumed" and not customer.behaviours:
            yield f"{key} needs a customer who digresses"
        elif said and name and (intent := _unsaid_intent(name, said, customer, project)):
            yield f"{key}({name}) needs the intent {intent}, which this customer never says"


def _intents_said(customer: Customer, project: Project) -> set[str] | None:
    """Every intent that the customer may utter, or None where only playing shows what a digression is taken for."""
    digressions = {each.digresses for each in customer.behaviours if each.digresses}
    if not digressions <= project.domain.intents:
        return None
    tasks = project.tasks
    said = {*tasks.task(customer.wants).intents, *digressions, *tasks.closed, "inform", "nlu_fallback"}
    openings = {text.casefold() for text in customer.opening}
    said.update(example.intent for example in project.examples if example.text().casefold() in openings)
    for cancels in (each.cancels for each in customer.behaviours if each.cancels is not None):
        said.update(cancels, *(way.intents for way in tasks.ways_out()))
    return said


def _unsaid_intent(name: str, said: set[str], customer: Customer, project: Project) -> str | None:
    """An intent that leads to this flow, action or response, if nothing that the customer says does."""
    tasks, task = project.tasks, project.tasks.task(customer.wants)
    reached = tasks.onward([*task.flows, *(flow for intent in said for flow in tasks.started.get(intent, ()))])
    turns = [turn for story in project.stories.joined for turn in story.turns if name in turn.actions]
    if name in reached or any(said.intersection(turn.intents) for turn in turns):
        return None
    # A step that follows no message, or an answer in the middle of a story, may come without being asked for.
    if name not in project.domain.forms and any(not turn.previous or turn.previous.intents for turn in turns):
        return None
    return next((intent for turn in turns for intent in turn.intents), None)
