"""A turn as release 1 showed it to the judge. Recordings of format 1 are matched by these lines: never change them."""

from collections.abc import Iterator

from rasa_convsim.conversation import InnerAction, Said, Turn, show_fact, show_said_v1

_LONGEST_EVENT = 4000


def fact_lines_v1(turn: Turn) -> Iterator[str]:
    """A line for each of the turn's facts that release 1 knew."""
    for fact in turn.facts:
        if isinstance(fact, Said):
            yield f"Bot: {show_said_v1(fact)}"
        elif not isinstance(fact, InnerAction):
            yield f"Event: {_shortened(show_fact(fact))}"


def _shortened(event: str) -> str:
    if len(event) <= _LONGEST_EVENT:
        return event
    return f"{event[: _LONGEST_EVENT - 500]} ({len(event) - _LONGEST_EVENT} characters left out) {event[-500:]}"
