"""Signs that an LLM-played customer has left its brief. Each is put to a reviewer, since the brief may ask for it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from rasa_convsim.conversation import Conversation, Turn, show_value
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import OWN_FLOW_PREFIXES
from rasa_convsim.project.words import has_words
from rasa_convsim.users.protocol import Observation

_QUESTION_MARK = re.compile("[?\uff1f\u061f]")
_TOO_OFTEN = 3


@dataclass(frozen=True)
class Doubt:
    """One thing that the customer did and may not have been meant to."""

    turn: int
    """The turn in which it did this, or would have spoken."""
    what: str
    """Completes "the simulated user ..."."""
    spoils_a_pass: bool = True
    """False for what matters only if the run fails, such as calling a task off."""
    needs_grounds: bool = True
    """False for what a customer may do unasked, such as leaving at "anything else?"."""


@dataclass(frozen=True)
class Conduct:
    """An LLM's part in one conversation."""

    brief: str
    turns: tuple[int, ...]
    """Those that the model worded."""
    doubts: tuple[Doubt, ...]


def open_question(now: Observation) -> str | None:
    """What the assistant is waiting to hear, in its own words."""
    last = now.replies[-1].text or "" if now.replies else ""
    return last or now.heard if now.question or now.buttons or _QUESTION_MARK.search(last) else None


def in_task(now: Observation) -> bool:
    """Whether one of the project's own flows is waiting for an answer."""
    return bool(now.question and now.question.flow and not now.question.flow.startswith(OWN_FLOW_PREFIXES))


def provoked(seen: Sequence[Observation]) -> bool:
    """Whether the assistant has fallen back, said nothing, or is asking what it asked before."""
    *earlier, now = seen
    responses = [said.response or "" for turn in seen[1:] for said in turn.replies]
    fell_back = any(re.search("default|fallback|rephrase", name) for name in responses)
    asked_before = any(
        turn.question == now.question if now.question else turn.heard == now.heard for turn in earlier[1:]
    )
    return fell_back or asked_before or any(not turn.replies for turn in seen[1:])


def had_trouble(seen: Sequence[Observation]) -> bool:
    """Whether the assistant has done anything but ask one new question after another."""
    questions = [turn.question for turn in seen[1:]]
    return provoked(seen) or None in questions or len(set(questions)) < len(questions)


def repetitions(turns: Iterable[Turn]) -> Iterator[Doubt]:
    """Each message that was typed for the third time."""
    times: Counter[str] = Counter()
    for turn in turns:
        if turn.user and turn.user.button is None:
            times[turn.user.text.casefold()] += 1
            if times[turn.user.text.casefold()] == _TOO_OFTEN:
                yield Doubt(turn.number, f"said {show_value(turn.user.text)} for the third time", spoils_a_pass=False)


def other_values(turns: Iterable[Turn], brief: str, project: Project) -> Iterator[Doubt]:
    """Each value out of the project's NLU data that was given where the brief names another of the same entity."""
    mentions = [each for example in project.examples for each in example.mentions if not each.words[0].isdigit()]
    briefed = {(each.entity, str(each.value).casefold()) for each in mentions if has_words(brief, each.words)}
    rivals = [each for each in mentions if (each.entity, str(each.value).casefold()) not in briefed]
    for turn in turns:
        if turn.user and turn.understood:
            entities = {each.name for each in turn.understood.entities} & {entity for entity, _ in briefed}
            said = turn.user.button or turn.user.text
            if found := [each.words for each in rivals if each.entity in entities and has_words(said, each.words)]:
                yield Doubt(turn.number, f'said "{min(found)}", which is not in its brief', spoils_a_pass=False)


def flow_doubts(conversation: Conversation) -> Iterator[Doubt]:
    """Each task that was called off, or begun for a second time."""
    ended: dict[str, int] = {}
    for turn, fact in ((each.number, fact) for each in conversation.turns for fact in each.flows):
        if fact.change in ("completed", "cancelled"):
            ended[fact.flow] = turn
        if fact.change == "started" and ended.get(fact.flow, turn) < turn:
            yield Doubt(turn, f"started {fact.flow} a second time")
        elif fact.change == "cancelled" and (question := conversation.turns[turn - 1].question):
            yield Doubt(turn, f'called {fact.flow} off when it was asked for "{question.slot}"', spoils_a_pass=False)
