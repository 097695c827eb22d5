"""The description of an assistant from which a model writes its scenarios."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from rasa_convsim.authoring.generating.catalog import spread
from rasa_convsim.project import Project
from rasa_convsim.scenario import Scenario

MOST_NAMES = 150
_MOST_VALUES = 8
_LONGEST_LINE = 300


def overview(project: Project, scenarios: Sequence[Scenario]) -> str:
    """The project's parts under headings, a line each. A long list is sampled evenly."""
    actions = (name for name in project.names("tool") or () if not name.startswith(("validate_", "action_ask_")))
    sections = {
        "Flows": _flows(project),
        "Intents, with examples": _intents(project),
        "Slots": (_slot(name, project, scenarios) for name in sorted(project.names("slot") or ())),
        "Actions": sorted(actions),
        "Rules and stories (what the customer means -> what runs)": dict.fromkeys(_rules(project)),
        "Responses": _responses(project),
    }
    described = "\n".join(filter(None, (_section(title, lines) for title, lines in sections.items())))
    return described or "Nothing is known of its parts, so write no assertions."


def _section(title: str, lines: Iterable[str]) -> str:
    shown = [f"- {' '.join(line.split())[:_LONGEST_LINE]}" for line in spread(list(lines), MOST_NAMES)]
    return "\n".join([f"{title}:", *shown]) if shown else ""


def _flows(project: Project) -> Iterator[str]:
    for flow in sorted(project.names("flow") or ()):
        yield flow + (f" asks for: {', '.join(slots)}" if (slots := project.domain.forms.get(flow)) else "")


def _intents(project: Project) -> Iterator[str]:
    for intent in sorted(project.domain.intents):
        yield f"{intent}: {_values(example.text() for example in spread(project.examples_of(intent), 3))}"


def _slot(name: str, project: Project, scenarios: Sequence[Scenario]) -> str:
    if (slot := project.domain.slots.get(name)) is None:
        return name
    entities = {mapping.entity for mapping in slot.mappings}
    mentioned = (each.value for example in project.examples for each in example.mentions if each.entity in entities)
    values = {
        "starts as": [] if slot.initial_value is None else [slot.initial_value],
        "is one of": slot.values or [mapping.value for mapping in slot.mappings if mapping.type == "from_intent"],
        "other scenarios give": [
            value for each in scenarios if each.user for value in each.user.fact_values.get(name, ())
        ],
        "training examples, valid or not, have": _commonest(mentioned),
    }
    return "; ".join([f"{name} ({slot.type})", *(f"{label} {_values(each)}" for label, each in values.items() if each)])


def _commonest(values: Iterable[Any]) -> list[str]:
    return [value for value, _ in Counter(map(str, values)).most_common(_MOST_VALUES)]


def _rules(project: Project) -> Iterator[str]:
    for story in project.stories.joined:
        slots = [f"{slot} is {'set' if value is ... else _values([value])}" for slot, value in story.slots.items()]
        for turn in story.turns:
            conditions = [*slots, *([f"{turn.active} is active"] if turn.active else [])]
            condition = f" (if {' and '.join(conditions)})" if conditions else ""
            if turn.actions:
                yield f"{' or '.join(turn.intents) or '(no message)'}{condition} -> {', '.join(turn.actions)}"


def _responses(project: Project) -> Iterator[str]:
    for name in sorted(project.names("response") or ()):
        yield f"{name}: {text}" if (text := project.domain.texts.get(name)) else name


def _values(values: Iterable[Any]) -> str:
    return ", ".join(dict.fromkeys(json.dumps(value, ensure_ascii=False, default=str) for value in values))
