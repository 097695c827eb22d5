"""Every way through a file of stories, which checkpoints join and `or` steps branch."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any

from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.project.stories import Checkpoints, segments_of

MOST_PATHS = 32


def paths_through(stories: Sequence[Node], initial: Mapping[str, Any]) -> Callable[[int], list[list[Node]]]:
    """For a story's number, the plain steps of each way to its end; at most one way more than `MOST_PATHS`."""
    own = [story["steps"].items() for story in stories]
    for step in (step for steps in own for step in steps if "checkpoint" in step.entries()):
        step["checkpoint"].text()  # Refuses one without a name.
    segments = [segments_of(steps) for steps in own]
    joined = Checkpoints(chain.from_iterable(segments), _choices, partial(_admits, initial=initial))
    return lambda number: list(islice(joined.ways_to(segments[number][-1], sys.maxsize), MOST_PATHS + 1))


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
