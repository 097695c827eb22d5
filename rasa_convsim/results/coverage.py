"""Which parts of an assistant some conversations reached."""

from collections.abc import Sequence

from rasa_convsim.values import Record


class Coverage(Record):
    """The parts of one kind: flows, steps, slots, actions, responses or intents."""

    kind: str
    reached: tuple[str, ...]
    missed: tuple[str, ...]
    unfinished: tuple[str, ...] = ()
    """The flows among `reached` that no conversation completed."""


def share_reached(coverage: Sequence[Coverage]) -> float | None:
    """Over all kinds together; None where the assistant's parts are not known."""
    reached = sum(len(each.reached) for each in coverage)
    return reached / parts if (parts := reached + sum(len(each.missed) for each in coverage)) else None
