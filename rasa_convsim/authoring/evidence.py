"""Which turns of a conversation may be the cause of its fault. All pure."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rasa_convsim.checks import Assertion
from rasa_convsim.checks.assertion import AllOf, Occurrence
from rasa_convsim.checks.flows import FlowCancelled, FlowCompleted
from rasa_convsim.checks.messages import BotUttered
from rasa_convsim.checks.sequencing import Sequencing
from rasa_convsim.checks.slots import SlotIs, SlotWasSet
from rasa_convsim.conversation import Conversation, FlowChanged, Said, SlotSet, Turn

_ASIDES = ("digresses", "repeats")
_CHANGES_OF_MIND = ("corrects", "cancels")


def crash_signatures(conversation: Conversation) -> set[tuple[str, ...]]:
    """Its crashes, without the ids, times and addresses in their messages."""
    crashes = (crash for turn in conversation.turns for crash in turn.crashes)
    return {(crash.action, crash.kind, re.sub(r"[\w-]*\d[\w-]*", "#", crash.error)) for crash in crashes}


def asides(transcript: Sequence[Turn]) -> set[int]:
    """The turns that are known to be digressions or repeats."""
    return {turn.number for turn in transcript if turn.user and turn.user.purpose in _ASIDES}


def possible_causes(transcript: Sequence[Turn]) -> set[int]:
    """The turns that may be why what happened in the last one is forbidden.

    A cancellation that was ignored leaves no mark, so dropping it would keep the evidence and lose the cause.
    """
    in_task = set()
    for before, turn in reversed(list(pairwise(transcript))):
        if before.question is None:
            break
        in_task.add(turn.number)
    return (in_task | {turn.number for turn in transcript if _may_be_unheard(turn)}) - asides(transcript)


def _may_be_unheard(turn: Turn) -> bool:
    if turn.user is None:
        return False
    writes = [fact for fact in turn.facts if isinstance(fact, SlotSet)]
    told_in_vain = bool(turn.understood and turn.understood.entities and not writes)
    overruled = any(fact.overruled is not None for fact in writes)
    return turn.user.purpose in _CHANGES_OF_MIND or told_in_vain or overruled or not turn.replies


def leaves(assertions: Sequence[Assertion]) -> Iterator[Assertion]:
    """The single things that the assertions ask for."""
    for each in assertions:
        inner = each.steps if isinstance(each, Sequencing) else each.items if isinstance(each, AllOf) else each.parts
        yield from leaves(inner) if inner else [each]


def need_no_aside(assertions: Sequence[Assertion], transcript: Sequence[Turn]) -> bool:
    """Whether all that they ask for happened, or nearly, in the other turns. If not, an aside may be their subject."""
    aside = asides(transcript)
    rest = Conversation(tuple(turn for turn in transcript if turn.number not in aside))
    return all(_is_near(leaf, rest) for leaf in leaves(assertions))


def _is_near(leaf: Assertion, conversation: Conversation) -> bool:
    if isinstance(leaf, Occurrence) and any(leaf.found(conversation)):
        return True
    if isinstance(leaf, SlotWasSet | SlotIs):
        asked = (turn.question.slot for turn in conversation.turns if turn.question)
        return bool(leaf.writes(conversation)) or leaf.name in asked
    if isinstance(leaf, FlowCompleted | FlowCancelled):
        return any(fact.flow == leaf.flow_id for _, fact in conversation.facts(FlowChanged))
    if isinstance(leaf, BotUttered) and (sought := _words(leaf.text or leaf.text_contains or leaf.text_matches)):
        return any(sought <= _words(said.text) for _, said in conversation.facts(Said))
    return False


def _words(text: str | None) -> set[str]:
    return set(re.findall(r"[^\W\d]{3,}", text or ""))
