"""A scenario's customer as prose, for an LLM. The goals stay out of it: a user who knows the checks can game them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from rasa_convsim.conversation import Conversation, FlowChanged, Question
from rasa_convsim.project import Project
from rasa_convsim.project.tasks import Task
from rasa_convsim.scenario import Behaviour, Customer, Scenario
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.users.filling import SlotFilling
from rasa_convsim.values import as_written


@dataclass(frozen=True)
class Briefing:
    """All that whoever words a customer's turns is told."""

    scenario: Scenario
    project: Project
    persona: Persona | None = None
    rules: tuple[str, ...] = ()
    language: str | None = None

    @cached_property
    def customer(self) -> Customer:
        """The scenario's `user`, which is blank where there is only prose."""
        return self.scenario.user or Customer.model_construct()

    @cached_property
    def task(self) -> Task:
        return self.project.tasks.task(self.customer.wants)

    @cached_property
    def character(self) -> str:
        """How the customer behaves, whatever the errand."""
        lines = [f"Write in {self.language}, unless told otherwise."] if self.language else []
        lines += [rule.strip() for rule in self.rules]
        if self.persona:
            lines += _persona(self.persona)
        return "\n".join(lines)

    @cached_property
    def text(self) -> str:
        """Who the customer is, what they want and know, and when they stop."""
        scenario = self.scenario
        errand = [scenario.simulation_context.strip()] if scenario.simulation_context else []
        errand += _customer(self.customer, self.project)
        errand = errand or ["Carry on with the errand that you have begun, making up any details that it needs."]
        stops = (f"Stop when: {condition}" for condition in scenario.stop_when)
        return "\n".join(filter(None, [self.character, *errand, *stops]))

    def with_glossary(self) -> str:
        """The text, and the project's words for each value in it that is a code which nobody says."""
        wrong = [value for each in self.customer.behaviours for value in (each.corrects or {}).values()]
        lines = [self.text]
        for value in sorted({str(as_written(each)) for each in (*self.customer.facts.values(), *wrong)}):
            words = [m.words for example in self.project.examples for m in example.mentions if m.value == value]
            if words and value.casefold() not in map(str.casefold, words):
                lines.append(f'For {value}, say "{words[0]}".')
        return "\n".join(lines)

    def must_only_answer(self, question: Question) -> bool:
        """Whether a flow's question would take one of the behaviours for its answer, by the project's design."""
        filling, asked = SlotFilling(self.project, self.task), question.slot
        return bool(question.flow) and any(
            (each.digresses and filling.mistakes_digression(asked, each.digresses))
            or (each.cancels is not None and any(filling.mistakes(asked, words) for words in each.cancels or [""]))
            or any(slot != asked and not filling.takes_correction(slot, asked) for slot in each.corrects or ())
            for each in self.customer.behaviours
        )

    def is_served(self, conversation: Conversation) -> bool:
        """Whether the wanted flow is complete, and nothing is asked that the customer has a fact for."""
        question = conversation.turns[-1].question
        if question and (question.flow or question.slot in self.customer.facts):
            return False
        completed = (fact.flow for _, fact in conversation.facts(FlowChanged) if fact.change == "completed")
        return any(flow in self.task.flows for flow in completed)


def _persona(persona: Persona) -> Iterator[str]:
    if persona.description:
        yield f"What you are like: {persona.description.strip()}"
    habits = {
        f"Your messages are {persona.wording}.": persona.wording != "plain",
        "You make typos, but never in your facts.": persona.typos,
        "You sometimes pass over a question.": persona.skips,
    }
    yield from (habit for habit, has in habits.items() if has)
    yield from (f"Your {name}: {', '.join(values)}" for name, values in persona.attributes.items())


def _customer(customer: Customer, project: Project) -> Iterator[str]:
    if customer.wants:
        yield f"What you want: {_described(_request(customer.wants, project), project)}"
    yield from (f"Your {slot}: {as_written(value)}" for slot, value in customer.facts.items())
    if customer.chooses:
        yield f"You may choose your {', '.join(customer.chooses)}: if one is refused, give another that fits."
    for key, words in customer.answers.items():
        yield f'When asked {project.domain.texts.get(key) or "for " + key}, say "{words}".'
    for behaviour in customer.behaviours:
        yield from _behaviour(behaviour, project)


def _request(wants: str, project: Project) -> str:
    """The intent that names a wanted form. Recordings match on the brief, so this choice must never change."""
    turns = [turn for story in project.stories.written for turn in story.turns if turn.forms or turn.cancels]
    starting = dict.fromkeys(intent for turn in turns if turn.started for intent in turn.intents)
    own = {intent for turn in turns if turn.started == wants for intent in turn.intents}
    direct = [intent for intent in starting if intent in own]
    prompted = [(t.previous, t) for t in turns if t.previous and "".join(t.previous.actions[-1:]).startswith("utter_")]
    mappings = (m for slot in project.domain.slots.values() for m in slot.mappings if isinstance(m.value, bool))
    closed = {"affirm", "deny", *(intent for m in mappings if m.type == "from_intent" for intent in m.intents)}
    answers = {"inform", *closed - (starting.keys() - {intent for _, turn in prompted for intent in turn.intents})}
    offers = (b for b, turn in prompted if turn.forms[:1] == [wants] and not b.strays and answers & set(turn.intents))
    offered = [intent for before in offers for intent in before.intents]
    found = [intent for intent in direct if intent not in answers] or offered or direct
    return found[0] if found and wants in project.domain.forms else wants


def _behaviour(behaviour: Behaviour, project: Project) -> Iterator[str]:
    for slot, value in (behaviour.refused or {}).items():
        yield f"When first asked for your {slot}, give {as_written(value)}. Give the true one once that is refused."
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
