"""`goals.expected_tools`: scores for the tools that were called, which gate only where an entry says so."""

from dataclasses import dataclass
from typing import Any

from pydantic import model_validator

from rasa_convsim.checks.tools import CallLike, calls_of, other_calls, paired, show_calls
from rasa_convsim.checks.verdict import Verdict, holds, unmet
from rasa_convsim.conversation import Conversation, ToolCalled, Turn
from rasa_convsim.values import UserInput


@dataclass(frozen=True)
class Scored:
    """An entry's verdict, which holds where its accuracy is 1."""

    verdict: Verdict
    precision: float | None
    recall: float


class _Member(UserInput):
    tool_called: CallLike | None = None
    ordered: bool = False
    gate: bool = False


class ExpectedTool(UserInput):
    """One call in any turn, or a group that makes up all the calls of one turn."""

    tool_called: CallLike | None = None
    gate: bool = False
    tool_group: tuple[_Member, ...] = ()

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        return {"tool_called": data} if isinstance(data, str) else data

    @model_validator(mode="after")
    def _one_kind(self) -> "ExpectedTool":
        if not self.likes or (self.tool_called and self.tool_group):
            raise ValueError(
                'give either "tool_called", or a "tool_group" that lists at least one "- tool_called: ..."'
            )
        return self

    @property
    def likes(self) -> list[CallLike]:
        return [like for like in (self.tool_called, *(each.tool_called for each in self.tool_group)) if like]

    @property
    def gates(self) -> bool:
        return self.gate or any(each.gate for each in self.tool_group)

    @property
    def ordered(self) -> bool:
        return any(each.ordered for each in self.tool_group)

    @property
    def label(self) -> str:
        return f"{'tool_called' if self.tool_called else 'tool_group'}({', '.join(e.subject for e in self.likes)})"

    def score(self, conversation: Conversation) -> Scored:
        """How well the conversation's calls agree with this entry."""
        if self.tool_called:
            return _score_call(self.tool_called, conversation)
        scores = [self._score_turn(turn) for turn in conversation.turns]
        return max(scores, key=lambda each: (each.verdict.status == "holds", each.recall, each.precision is not None))

    def _score_turn(self, turn: Turn) -> Scored:
        calls, likes = calls_of(turn), self.likes
        used = paired([like.fits_soundly for like in likes], calls, ordered=self.ordered)
        extra = [index for index in range(len(calls)) if index not in used and not self._is_retried(index, calls, used)]
        verdict = holds(show_calls(calls), turn.number)
        if extra or len(used) < len(likes):
            listed = ", ".join(like.described for like in likes) + (" in that order" if self.ordered else "")
            verdict = unmet(f"one turn with just {listed}", f"the nearest has {show_calls(calls)}", turn.number)
        return Scored(verdict, len(used) / len(calls) if calls else None, len(used) / len(likes))

    def _is_retried(self, index: int, calls: list[ToolCalled], used: list[int]) -> bool:
        """A failed try at a listed tool is forgiven; in an ordered group, only just ahead of its success."""
        successes = [later for later in used if later > index][:1] if self.ordered else used
        return calls[index].is_error and any(calls[each].name == calls[index].name for each in successes)


def _score_call(like: CallLike, conversation: Conversation) -> Scored:
    calls = [(turn.number, call) for turn in conversation.turns for call in calls_of(turn)]
    if hits := [(turn, call) for turn, call in calls if like.fits_soundly(call)]:
        return Scored(holds(show_calls([hits[0][1]]), hits[0][0]), len(hits) / len(calls), 1)
    verdict = unmet(
        f"a successful call of {like.described}",
        *other_calls(conversation, like.tool_name, results=like.result is not None),
    )
    return Scored(verdict, 0 if calls else None, 0)
