"""Assertions on generated answers. They choose the answers; the judge scores them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.verdict import Verdict, holds, unmet, weakly
from rasa_convsim.conversation import Conversation, Said, ToolCalled, show_fact
from rasa_convsim.conversation.facts import GENERATORS
from rasa_convsim.project import ResponseName
from rasa_convsim.values import Text


def _share(value: Any) -> Any:
    if isinstance(value, bool) or (isinstance(value, int | float) and not 0 <= value <= 1):
        raise ValueError("a threshold here is a number from 0 to 1, such as 0.8")
    return value


@dataclass(frozen=True)
class Answer:
    """The generated messages of one turn, and the user's message that they answer."""

    turn: int
    question: str
    messages: tuple[Said, ...]

    @property
    def text(self) -> str:
        return "\n".join(said.text or "" for said in self.messages)


@dataclass(frozen=True)
class Scored:
    """The judge's score for one answer, from 0 to 1."""

    turn: int
    score: float
    reason: str

    def __str__(self) -> str:
        return f"the answer in turn {self.turn} scored {self.score:.2f} ({self.reason})"


class Generative(Assertion):
    """The generated answers score at least `threshold`."""

    judged = True

    threshold: Annotated[float, BeforeValidator(_share), Field(allow_inf_nan=False, ge=0, le=1)]
    utter_name: ResponseName | None = None
    utter_source: Text | None = None

    @property
    def subject(self) -> str:
        return ", ".join(filter(None, [self.utter_name, self.utter_source, f"threshold={self.threshold:g}"]))

    def check(self, conversation: Conversation) -> Verdict:
        raise TypeError(f"{self.key} is decided by the judge")

    def answers(self, conversation: Conversation) -> list[Answer]:
        """Every turn's generated answer. A welcome answers nothing, so it is none."""
        asked = [(turn, turn.user) for turn in conversation.turns if turn.user]
        marked = any(said.source in GENERATORS for turn, _ in asked for said in turn.replies)
        return [
            Answer(turn.number, user.button or user.text, messages)
            for turn, user in asked
            if (messages := tuple(said for said in turn.replies if self._selects(said, marked)))
        ]

    def without_source(self, seen: Conversation, whole: Conversation) -> set[int]:
        """The turns whose answer cannot be scored, because there is nothing to compare it with."""
        return set()

    def verdict(self, scores: Sequence[Scored], conversation: Conversation) -> Verdict:
        """Rule on the scores of the answers that are more than small talk."""
        expected = f"a generated answer that scores at least {self.threshold:g}"
        if not scores:
            instead = "there was only small talk" if self.answers(conversation) else "no such message was generated"
            return unmet(expected, instead, conversation.last_turn)
        low = [each for each in scores if round(each.score, 6) < self.threshold]
        if not low:
            worst = min(scores, key=lambda each: each.score)
            return holds(str(worst), worst.turn)
        if low[0] is scores[0]:
            return unmet(expected, str(low[0]), low[0].turn)
        # Rasa scores the first answer only, and would pass.
        return weakly(f"the first answer passed, but {low[0]}", low[0].turn)

    def _selects(self, said: Said, marked: bool) -> bool:
        if not (said.text or "").strip() or self.utter_name not in (None, said.response):
            return False
        if self.utter_source:
            return said.source == self.utter_source
        if self.utter_name:
            return True
        # Mantle and custom actions mark nothing, so there any text that is not a domain's response counts.
        return said.source in GENERATORS if marked else said.response is None


class Relevant(Generative):
    """The answer addresses the message that it follows."""

    key = "generative_response_is_relevant"


class Grounded(Generative):
    """The answer's statements are supported by the truth."""

    key = "generative_response_is_grounded"

    ground_truth: Text | None = None

    def without_source(self, seen: Conversation, whole: Conversation) -> set[int]:
        return {answer.turn for answer in self.answers(seen) if not self.truth(answer, whole)}

    def truth(self, answer: Answer, whole: Conversation) -> str:
        """What was written as the truth, else what the answer was generated from, else what tools had returned."""
        carried = dict.fromkeys(said.grounding for said in answer.messages if said.grounding)
        calls = (call for turn, call in whole.facts(ToolCalled) if turn <= answer.turn and call.result is not None)
        return self.ground_truth or "\n".join(carried) or "\n".join(map(show_fact, calls))
