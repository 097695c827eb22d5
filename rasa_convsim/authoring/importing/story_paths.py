"""Every way through a file of stories, which checkpoints join and `or` steps branch."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.project.stories import Checkpoints, Segment, segments_of

_MOST_TRIES = 10_000


def paths_through(stories: Sequence[Node], initial: Mapping[str, Any]) -> list[Iterator[list[Node]]]:
    """For each story, the plain steps of each way to its end."""
    for step in (step for story in stories for step in story["steps"].items()):
        step.text_of("checkpoint")  # Refuses one without a name.
    segments = [segments_of(story["steps"].items()) for story in stories]
    joined = Checkpoints(chain.from_iterable(segments), _choices, partial(_admits, initial=initial))
    return [_ways_or_refusal(story, own[-1], joined) for story, own in zip(stories, segments, strict=True)]


def _ways_or_refusal(story: Node, end: Segment[Node], joined: Checkpoints[Node]) -> Iterator[list[Node]]:
    tries = iter(range(_MOST_TRIES))
    with suppress(RecursionError):
        yield from joined.ways_to(end, tries)
        if next(tries, None) is not None:
            return
    raise story.refusal("too many checkpoints lead to this story to follow them all; write out the steps before it")


def is_message(step: Node) -> bool:
    """Whether the user speaks in this step."""
    return "user" in step or "intent" in step


def _admits(checkpoint: Node, way: list[Node], initial: Mapping[str, Any]) -> bool:
    if not (required := checkpoint.slots()):
        return True
    held = {**initial, **{slot["name"]: slot.get("value") for step in way for slot in step.slots()}}
    return all(held.get(slot["name"]) == slot.get("value") for slot in required)


def _choices(before: list[Node], steps: list[Node]) -> Iterator[list[Node]]:
    """Each step's alternatives. After a message it is the assistant that chooses among slots, so that `or` stays."""
    begun = any(map(is_message, before))
    for step in steps:
        options = step["or"].items()
        if "or" in step and not options:
            raise step.refusal('"or" is empty; list the alternatives or remove it')
        speaks = any(map(is_message, options or [step]))
        yield options if options and (speaks or not begun or len(options) == 1) else [step]
        begun = begun or speaks
