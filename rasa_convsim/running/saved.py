"""A saved conversation, laid over a scenario as if that had been played."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Conversation, Turn, show_crash, show_value
from rasa_convsim.conversation.trackers import InvalidEvents, translate
from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files.json_values import read_json_values
from rasa_convsim.results import Ending, RunResult, read_result
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.scenario import Scenario, Step

_OVER = Ending(reason="user_done", detail="the saved conversation ends here")


@dataclass(frozen=True)
class Saved:
    """A conversation from a file."""

    played: PlayedConversation
    conversation_id: str
    variant: str | None = None
    """Known only of our own runs."""


def read_saved(path: Path, may_fail: Collection[str] = ()) -> Saved:
    """A tracker, a bare list of its events, or one of our runs."""
    data = _json(path)
    if isinstance(data, dict) and "scenario_slug" in data:
        return _of_run(path, data)
    events = data.get("events") if isinstance(data, dict) else data
    if not isinstance(events, list) or not events:
        raise _fault(path, "there are no events here; save GET /conversations/ID/tracker?include_events=ALL")
    try:
        conversation = translate(events, may_fail)
    except InvalidEvents as error:
        raise _fault(path, str(error)) from None
    # Every prohibition would hold of it, and Rasa answers an unknown id with just such a tracker.
    if conversation.last_turn == 0:
        raise _fault(path, "the user says nothing in this tracker; check the conversation's id")
    sender = data.get("sender_id") if isinstance(data, dict) else None
    return Saved(replace(_until_failure(conversation.turns), events=tuple(events)), str(sender or path.stem))


def _until_failure(turns: tuple[Turn, ...]) -> PlayedConversation:
    """The conversation as far as a run would have gone: to its first crash or outage."""
    for turn in turns:
        if turn.outage:
            ending = Ending(reason="outage", detail=turn.outage)
            return PlayedConversation(ending, Conversation(turns[: turn.number]), transcript=turns)
        if turn.crashes:
            ending = Ending(reason="crash", detail=show_crash(turn.crashes[0]))
            return PlayedConversation(ending, Conversation(turns[: turn.number + 1]), transcript=turns)
    return PlayedConversation(_OVER, Conversation(turns))


def with_steps(played: PlayedConversation, scenario: Scenario) -> PlayedConversation:
    """Give each step its turns, in order. Where they run out first, there can be no pass."""
    steps = tuple(_seen_by_steps(scenario.steps, played.conversation.turns))
    ending = played.ending
    if (
        len(steps) < len(scenario.steps)
        and not played.cut_short
        and ending.reason not in ("session_ended", "turn_budget")
    ):
        ending = Ending(reason="outage", detail=f"the saved conversation ends before step {len(steps) + 1}")
    return replace(played, steps=steps, ending=ending)


def mismatches(played: PlayedConversation, scenario: Scenario) -> Iterator[str]:
    """Signs that the conversation followed another script."""
    for number, (step, seen) in enumerate(zip(scenario.steps, played.steps, strict=False), 1):
        said = seen.turns[-1].user
        if step.user and said and step.user.strip() not in (said.text.strip(), said.button):
            yield f"Step {number} says {show_value(step.user)}, but was checked on {show_value(said.text)}."


def _seen_by_steps(steps: Sequence[Step], turns: tuple[Turn, ...]) -> Iterator[Conversation]:
    start = 1
    for index, step in enumerate(steps if turns else ()):
        left = turns[start:]
        if step.simulate:
            needed_later = sum(not later.simulate for later in steps[index + 1 :])
            own = left[: max(0, min(step.simulate, len(left) - needed_later))]
            start += len(own)
        elif left:
            tries = _attempts(left)
            own, start = tries[-1:], start + len(tries)
        else:
            return
        yield Conversation((turns[0], *own) if index == 0 else own or (turns[start - 1].without_facts(),))


def _attempts(turns: tuple[Turn, ...]) -> tuple[Turn, ...]:
    """The first turn, and those that word the same generated step anew; the last is the one that counts."""
    step = turns[0].user.step if turns[0].user else None
    return turns[:1] if step is None else tuple(takewhile(lambda turn: turn.user and turn.user.step == step, turns))


def _of_run(path: Path, data: dict[str, Any]) -> Saved:
    run = read_result(path, RunResult) if "transcript" in data else None
    if run is None or not run.transcript:
        raise _fault(path, "this run holds no conversation; give one that was played here, or a tracker")
    ending, turns = run.ending, run.transcript
    if ending.reason == "outage":
        turns = turns[:-1] or (turns[0].without_facts(),)
    elif crashes := [crash for turn in turns for crash in turn.crashes]:
        ending = Ending(reason="crash", detail=show_crash(crashes[0]))
    elif ending.reason == "step_failed":
        # That was the verdict of the scenario as it then stood.
        ending = _OVER
    played = PlayedConversation(
        ending, replace(run.conversation, turns=turns), transcript=run.transcript, events=run.events
    )
    return Saved(played, run.conversation_id, run.variant)


def _json(path: Path) -> Any:
    values = list(islice(read_json_values(path), 2))
    if len(values) > 1:
        message = "a second JSON value begins here; give one tracker, as the REST API returns it"
        raise InvalidFiles([FileError(path, values[1][0], message)])
    return values[0][1] if values else None


def _fault(path: Path, message: str) -> InvalidFiles:
    return InvalidFiles([FileError(path, None, message)])
