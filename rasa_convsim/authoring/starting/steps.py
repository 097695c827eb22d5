"""Turns of stories and of conversations as scripted steps: what the user says, and what must follow."""

from collections.abc import Iterable, Sequence
from typing import Any

from rasa_convsim.authoring.draft import Data, Line, present
from rasa_convsim.authoring.traces import Exchange
from rasa_convsim.project import Project
from rasa_convsim.project.stories import StoryTurn
from rasa_convsim.values import Record


class Omission(Record):
    """A scenario that was not written."""

    subject: str
    reason: str


def in_words(name: str) -> str:
    """A name from the project, as it would stand in a sentence."""
    return " ".join(name.replace("_", " ").replace("-", " ").replace("/", ": ").split())


def evidence(project: Project, actions: Iterable[str], topic: str = "", *, seen: bool = False) -> list[Data]:
    """That these actions ran; unless they were `seen` to, up to the first custom one, which may steer elsewhere."""
    found: list[Data] = []
    responses = project.names("response") or ()
    for action in actions:
        if action in responses:
            answers_topic = f"utter_{topic}".startswith(f"{action}/") and f"utter_{topic}" in responses
            found.append({"bot_uttered": {"utter_name": f"utter_{topic}" if answers_topic else action}})
        elif action in project.domain.actions and not action.startswith(("validate_", "action_validate_slot")):
            found.append({"action_executed": action})
            if not seen:
                break
    return found


def in_order(assertions: Sequence[Data]) -> list[Data]:
    """One after the other."""
    return [{"sequencing": list(assertions)}] if len(assertions) > 1 else list(assertions)


def line_for(project: Project, turn: StoryTurn, intents: Sequence[str] = ()) -> Line | None:
    """A story's turn as a step, if it has words and does not involve a form."""
    # A message with no intent hides among the steps, and what follows it would be credited to this one.
    if turn.active or turn.forms or any("user" in step for step in turn.steps):
        return None
    examples = (project.nlu.example_with(intent, turn.entities) for intent in intents or turn.intents)
    if not (example := next(filter(None, examples), None)):
        return None
    return Line(example.text(), checks=present(assertions=in_order(evidence(project, turn.actions, example.intent))))


def line_seen(project: Project, exchange: Exchange) -> Line:
    """A turn that was played, as a step that expects the same actions."""
    topic = exchange.turn.understood.topic if exchange.turn.understood else None
    checks = in_order(evidence(project, exchange.turn.actions, topic or "", seen=True))
    return Line(exchange.act.text, checks=present(assertions=checks))


def to_set_up(project: Project, condition: Data) -> dict[str, Any] | None:
    """The initial slots that make a rule's condition hold; None where no value is known to."""
    needed = project.domain.unmet(condition)
    return None if any(value is ... or value is None for value in needed.values()) else needed
