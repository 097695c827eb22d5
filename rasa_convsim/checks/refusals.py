"""That a value which the user gives is not accepted."""

import re
from itertools import pairwise
from typing import Any

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.slots import is_named
from rasa_convsim.checks.verdict import Verdict, holds, unmet, violated
from rasa_convsim.conversation import Conversation, SlotSet, Turn, alike, show_value
from rasa_convsim.project import SlotName
from rasa_convsim.values import as_written


class ValueRefused(Assertion):
    """The user gives this value when asked for the slot, and the slot takes nothing from that message."""

    key = "value_refused"
    name: SlotName
    value: Any

    @property
    def subject(self) -> str:
        return f"{self.name}={show_value(self.value)}"

    def check(self, conversation: Conversation) -> Verdict:
        expected = f"{show_value(self.value)} to be refused for {self.name}"
        asked = (turn for before, turn in pairwise(conversation.turns) if _asks_for(before, self.name))
        given = [turn for turn in asked if self._is_given_in(turn)]
        for turn in given:
            writes = [fact for fact in turn.facts if isinstance(fact, SlotSet) and is_named(fact.name, self.name)]
            kept = [f.value for f in writes if f.value is not None and f.overruled is None and not f.undone]
            if kept and not _asks_for(turn, self.name):
                return violated(expected, f"in turn {turn.number} the slot took {show_value(kept[0])}", turn.number)
        if given:
            return holds(f"{show_value(self.value)} was refused", given[0].number)
        return unmet(expected, "it was never given as the answer to that question", conversation.last_turn)

    def _is_given_in(self, turn: Turn) -> bool:
        written, entities = as_written(self.value), turn.understood.entities if turn.understood else ()
        typed = turn.user and re.search(rf"(?<![\w-]){re.escape(str(written))}(?!\w|[.,]\d)", turn.user.text, re.I)
        return bool(typed) or any(alike(each.value, written) for each in entities)


def _asks_for(turn: Turn, slot: str) -> bool:
    # Mantle's question is known only by its response, whose name has no scope.
    return turn.question is not None and is_named(slot, turn.question.slot)
