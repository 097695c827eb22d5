"""What a project's files say that the assistant can do, for an agent that writes scenarios."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar

from rasa_convsim.integrations.mcp.replies import Reply
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import SKILL_PREFIXES
from rasa_convsim.project.tasks import Task
from rasa_convsim.reports.words import shortened
from rasa_convsim.running.sources import read_sources
from rasa_convsim.values import Record

_MOST_OF_A_KIND = 100
_EXAMPLES = 3
_LONGEST_TEXT = 160


class Part(Record):
    """Something that the project defines."""

    name: str
    place: str | None = None
    """Its file and line."""


class DescribedTask(Part):
    """Something that a customer can want. Its name serves as `user.wants`."""

    intents: tuple[str, ...]
    examples: tuple[str, ...]
    flows: tuple[str, ...]
    slots: tuple[str, ...]
    """Those that it asks for, which `user.facts` should hold."""


class DescribedSlot(Record):
    """A slot, or a field of Mantle's memory."""

    name: str
    type: str | None = None
    values: tuple[Any, ...] = ()
    initial_value: Any = None


class DescribedResponse(Part):
    """A response of the domain."""

    text: str
    """Of its first variation."""


class Description(Reply):
    """The assistant, as its files have it."""

    tasks: tuple[DescribedTask, ...]
    slots: tuple[DescribedSlot, ...]
    responses: tuple[DescribedResponse, ...]
    actions: tuple[Part, ...]
    intents: tuple[str, ...]
    warnings: tuple[str, ...]


P = TypeVar("P", bound=Record)


def describe(project: Project, matching: str = "") -> Description:
    """The parts in whose description this text occurs, or all."""
    sources, warnings = read_sources(project), []
    places = {name: f"{Path(sources.root, file).as_posix()}:{line}" for name, (file, line) in sources.places.items()}

    def chosen(kind: str, parts: Iterable[P]) -> tuple[P, ...]:
        found = [part for part in parts if matching.casefold() in str([*part.model_dump().values()]).casefold()]
        if rest := len(found[_MOST_OF_A_KIND:]):
            warnings.append(f'Left out: {rest} more {kind}. Narrow them down with "matching".')
        return tuple(found[:_MOST_OF_A_KIND])

    def names(kind: str) -> list[str]:
        return sorted(project.names(kind) or ())

    # CALM's flows and Mantle's skills need no intent to start them.
    flows = (name for name in names("flow") if name in project.domain.forms or not name.startswith(SKILL_PREFIXES))
    tasks = {name: project.tasks.task(name) for name in flows} | {each.name: each for each in project.tasks.all}
    responses = (
        DescribedResponse(name=name, place=places.get(name), text=shortened(variations[0].template, _LONGEST_TEXT))
        for name, variations in sources.responses.items()
        if variations
    )
    return Description(
        tasks=chosen("tasks", (_task(project, task, places.get(name)) for name, task in tasks.items())),
        slots=chosen("slots", (_slot(project, name) for name in names("slot"))),
        responses=chosen("responses", responses),
        actions=chosen("actions", (Part(name=name, place=places.get(name)) for name in names("tool"))),
        intents=tuple(each.name for each in chosen("intents", (Part(name=name) for name in names("intent")))),
        warnings=tuple(warnings),
    )


def _task(project: Project, task: Task, place: str | None) -> DescribedTask:
    intents = tuple(intent for intent in task.intents if intent in project.domain.intents)
    said = [each.text() for intent in intents for each in project.examples_of(intent)][:_EXAMPLES]
    examples = tuple(shortened(text, _LONGEST_TEXT) for text in said)
    return DescribedTask(
        name=task.name, place=place, intents=intents, examples=examples, flows=task.flows, slots=task.slots
    )


def _slot(project: Project, name: str) -> DescribedSlot:
    if (slot := project.domain.slots.get(name)) is None:
        return DescribedSlot(name=name)
    return DescribedSlot(name=name, type=slot.type, values=slot.values, initial_value=slot.initial_value)
