"""Every way through a file of stories, which checkpoints join and `or` steps branch."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, product
from typing import Any

from rasa_convsim.authoring.importing.sources import Node

MOST_PATHS = 32


@dataclass(eq=False)
class Stretch:
    """The steps of a story from one group of checkpoints to the next."""

    entrances: list[Node]
    steps: list[Node] = field(default_factory=list)
    exits: list[Node] = field(default_factory=list)


def stretches_of(story: Node) -> list[Stretch]:
    """A checkpoint in the middle is both a way out of the story and a way into it."""
    stretches = [Stretch([])]
    for step in story["steps"].items():
        last = stretches[-1]
        if "checkpoint" in step.entries():
            (last.exits if last.steps else last.entrances).append(step)
        elif last.exits:
            stretches.append(Stretch(last.exits, [step]))
        else:
            last.steps.append(step)
    return stretches


def paths_to(end: Stretch, stretches: Sequence[Stretch], initial: Mapping[str, Any]) -> list[list[Node]]:
    """The plain steps of each way, from the start of a conversation; at most one way more than `MOST_PATHS`."""

    def ways(stretch: Stretch, below: tuple[Stretch, ...]) -> Iterator[list[Node]]:
        for before in ways_in(stretch, (*below, stretch)) if stretch.entrances else [[]]:
            yield from ([*before, *own] for own in product(*_choices(before, stretch.steps)))

    def ways_in(stretch: Stretch, below: tuple[Stretch, ...]) -> Iterator[list[Node]]:
        for earlier in stretches:
            names = {each["checkpoint"].text() for each in earlier.exits}
            doors = [each for each in stretch.entrances if each["checkpoint"].text() in names] if names else []
            if doors and earlier not in below:
                yield from (way for way in ways(earlier, below) if any(_admits(door, way, initial) for door in doors))

    return list(islice(ways(end, ()), MOST_PATHS + 1))


def is_message(step: Node) -> bool:
    """Whether the user speaks in this step."""
    return bool(step.entries().keys() & {"user", "intent"})


def slots_of(step: Node) -> list[tuple[Node, dict[str, Any]]]:
    """Those that the step sets, or that a checkpoint requires."""
    return step["slot_was_set"].slots() if "slot_was_set" in step.entries() else []


def _admits(checkpoint: Node, way: list[Node], initial: Mapping[str, Any]) -> bool:
    if not (required := slots_of(checkpoint)):
        return True
    held = {**initial, **{slot["name"]: slot.get("value") for step in way for _, slot in slots_of(step)}}
    return all(held.get(slot["name"]) == slot.get("value") for _, slot in required)


def _choices(before: list[Node], steps: list[Node]) -> Iterator[list[Node]]:
    """Each step's alternatives. After a message it is the assistant that chooses among slots, so that `or` stays."""
    begun = any(map(is_message, before))
    for step in steps:
        options = step["or"].items()
        if "or" in step.entries() and not options:
            raise step.refusal('"or" is empty; list the alternatives or remove it')
        speaks = any(map(is_message, options or [step]))
        yield options if options and (speaks or not begun or len(options) == 1) else [step]
        begun = begun or speaks
