"""Rules and stories as scripted steps: what the user says, and what must follow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import Any

from rasa_convsim.authoring.starting.drafts import Data, present
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.conversation import alike
from rasa_convsim.project import Example, Project, builtin
from rasa_convsim.project.routes import Stretch, Tale


def evidence(survey: Survey, actions: Iterable[str], topic: str = "") -> list[Data]:
    """That these actions ran, up to the first custom one, which may steer elsewhere. Of an FAQ, the topic's answer."""
    found: list[Data] = []
    for action in actions:
        if action in survey.custom_actions:
            return [*found, {"action_executed": action}]
        if action in survey.responses:
            answers_topic = f"utter_{topic}".startswith(f"{action}/") and f"utter_{topic}" in survey.responses
            found.append({"bot_uttered": {"utter_name": f"utter_{topic}" if answers_topic else action}})
    return found


def in_order(assertions: Sequence[Data]) -> list[Data]:
    """One after the other."""
    return [{"sequencing": list(assertions)}] if len(assertions) > 1 else list(assertions)


def example_for(project: Project, intent: str, entities: Sequence[str]) -> Example | None:
    """An example with just these entities, since they are part of what a story has learnt."""
    fitting = (each for each in project.examples_of(intent) if {m.entity for m in each.mentions} == set(entities))
    return next((each for each in fitting if each.text() and not each.text().startswith("/")), None)


def step_for(survey: Survey, stretch: Stretch) -> Data | None:
    """A story's turn as a step, if it has words and does not involve a form."""
    if stretch.active or any(action in survey.project.domain.forms for action in stretch.actions):
        return None
    # A message with no intent hides among the steps, and what follows it would be credited to this one.
    if any("user" in step for step in stretch.steps):
        return None
    examples = (example_for(survey.project, intent, stretch.entities) for intent in stretch.intents)
    if not (example := next(filter(None, examples), None)):
        return None
    return present(user=example.text(), assertions=in_order(evidence(survey, stretch.actions, example.intent)))


def reaction(stretch: Stretch) -> list[Data]:
    """The steps from the first action on. Slots that stand before it were set by the message."""
    return list(dropwhile(lambda step: "action" not in step, stretch.steps))


def depends_on_code(stretch: Stretch) -> bool:
    """Whether what follows rests on a slot that an action sets."""
    return any("slot_was_set" in step for step in reaction(stretch))


def falls_back(actions: Iterable[str]) -> bool:
    return not builtin.FALLBACKS.isdisjoint(actions)


def from_the_start(survey: Survey) -> Iterator[Tale]:
    """The rules, and then the stories, that a conversation can open with."""
    for tale in sorted(survey.project.routes.tales, key=lambda tale: not tale.is_rule):
        prelude = tale.stretches[0]
        waits = prelude.active or prelude.actions not in ([], ["action_session_start"])
        resumes = any("checkpoint" in step or "slot_was_set" in step for step in prelude.steps)
        if len(tale.stretches) > 1 and not (waits or resumes) and (tale.is_rule or survey.learns_stories):
            yield tale


def to_set_up(project: Project, tale: Tale) -> Data | None:
    """The initial slots that make a rule's condition hold; None where no value is known to."""
    needed = {slot: value for slot, value in tale.slots.items() if not holds(project, slot, value, {})}
    return None if any(value is ... or value is None for value in needed.values()) else needed


def holds(project: Project, name: str, wanted: Any, preset: Mapping[str, Any]) -> bool:
    """Whether a condition on a slot holds as the conversation begins. Of a text, Rasa sees only that there is one."""
    slot = project.domain.slots.get(name)
    held = preset.get(name, slot.initial_value if slot else None)
    if wanted is ... or (wanted is not None and slot and slot.type in ("text", "list")):
        return held is not None
    return alike(held, wanted)
