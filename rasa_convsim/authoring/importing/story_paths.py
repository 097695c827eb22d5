"""Every way through a file of stories, which checkpoints join and `or` steps branch."""

from collections.abc import Iterator
from itertools import islice, product

from rasa_convsim.authoring.importing.sources import Node

MOST_PATHS = 32


def paths_through(story: Node, stories: list[Node]) -> list[list[Node]]:
    """The plain steps of each way, from the start of a conversation; at most one way more than `MOST_PATHS`."""
    branched = (list(path) for steps in _joined(story, stories, ()) for path in product(*map(_choices, steps)))
    return list(islice(branched, MOST_PATHS + 1))


def _joined(story: Node, stories: list[Node], below: tuple[Node, ...]) -> Iterator[list[Node]]:
    steps = story["steps"].items()
    own = [step for step in steps if "checkpoint" not in step.entries()]
    entrances = _checkpoints(steps) if own else set()
    if not entrances:
        yield own
    below = (*below, story)
    for earlier in stories if entrances else ():
        if all(earlier is not each for each in below) and entrances & _checkpoints(earlier["steps"].items()[::-1]):
            yield from ([*before, *own] for before in _joined(earlier, stories, below))


def _checkpoints(steps: list[Node]) -> set[str]:
    """The names of those with which the steps begin."""
    names = set()
    for step in steps:
        if "checkpoint" not in step.entries():
            break
        names.add(step["checkpoint"].text())
    return names


def _choices(step: Node) -> list[Node]:
    if "or" in step.entries() and not step["or"].items():
        raise step.refusal('"or" is empty; list the alternatives or remove it')
    return step["or"].items() or [step]
