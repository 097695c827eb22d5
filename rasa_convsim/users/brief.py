"""A scenario's customer as prose, for an LLM. The goals stay out of it: a user who knows the checks can game them."""

from collections.abc import Iterator

from rasa_convsim.project import Project
from rasa_convsim.scenario import Behaviour, Customer, Scenario
from rasa_convsim.users.wish import Wish
from rasa_convsim.values import as_written


def brief(scenario: Scenario, project: Project) -> str:
    """Who the customer is, what they want and know, and when they stop."""
    lines = [scenario.simulation_context.strip()] if scenario.simulation_context else []
    if scenario.persona:
        lines.append(f"What you are like: {scenario.persona.strip()}")
    if scenario.user:
        lines += _customer(scenario.user, project)
    lines += [f"Stop when: {condition}" for condition in scenario.stop_when]
    return "\n".join(lines)


def _customer(customer: Customer, project: Project) -> Iterator[str]:
    if customer.wants:
        intents = Wish.of(customer.wants, project).intents
        yield f"What you want: {_described(intents[0] if intents else customer.wants, project)}"
    yield from (f"Your {slot}: {as_written(value)}" for slot, value in customer.facts.items())
    for behaviour in customer.behaviours:
        yield from _behaviour(behaviour, project)


def _behaviour(behaviour: Behaviour, project: Project) -> Iterator[str]:
    for slot, value in (behaviour.corrects or {}).items():
        yield f"Give {as_written(value)} as your {slot} at first, and correct it later."
    if behaviour.volunteers is not None:
        yield f"Give your {', '.join(behaviour.volunteers) or 'details'} in your first message, unasked."
    if behaviour.digresses:
        yield f"Once, mid-task, do not answer but bring up: {_described(behaviour.digresses, project)}. Then carry on."
    if behaviour.repeats:
        yield f"Mid-task, send your previous message again instead of answering ({behaviour.repeats}x in all)."
    if behaviour.cancels is not None:
        yield "Before the task is finished, call it off."


def _described(intent_or_text: str, project: Project) -> str:
    plain = [example.text() for example in project.examples_of(intent_or_text) if not example.mentions]
    return f'{intent_or_text.replace("_", " ")} (as in "{plain[0]}")' if plain else intent_or_text
