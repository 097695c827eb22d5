"""The call that asks whether an LLM-played customer kept to its brief. The reviewer never sees the goals."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from rasa_convsim.conversation import Conversation, show_said
from rasa_convsim.judge.evidence import inert
from rasa_convsim.judge.judge import built_in
from rasa_convsim.judge.quotations import is_quoted
from rasa_convsim.llm import Request, UnusableReply
from rasa_convsim.values import Record

ReviewVerdict = Literal["kept_to_brief", "provoked", "left_brief", "brief_lacks_fact"]

_SCHEMA = {
    "type": "object",
    "properties": {
        "reasoning": {"type": "string"},
        "verdict": {"type": "string", "enum": list(get_args(ReviewVerdict))},
        "turn": {"type": "integer"},
        "brief_says": {"type": "string"},
    },
    "required": ["reasoning", "verdict", "turn", "brief_says"],
    "additionalProperties": False,
}


class CustomerReview(Record):
    """A model's ruling on the simulated user's side of a conversation."""

    verdict: ReviewVerdict
    reason: str
    turn: int | None = None
    """Where the user left its brief, or lacked a fact."""
    brief_says: str | None = None
    """The words of the brief that the reviewer quoted, if they are really there."""


def review_request(brief: str, conversation: Conversation, doubts: Sequence[tuple[int, str]]) -> Request:
    """The prompt. `doubts` holds what the user did in certain turns that the reviewer must look at."""
    lines = []
    for turn in conversation.turns:
        said = [f"User: [{turn.user.button}]" if turn.user.button else f"User: {turn.user.text}"] if turn.user else []
        said += [f"Bot: {show_said(each)}" for each in turn.replies] or ["Bot: (no reply)"] * bool(turn.user)
        lines += [f"[T{turn.number}] {inert(line)}" for line in said]
    notes = [f"In turn {turn} the User {inert(what)}. Does the brief ask for that?" for turn, what in doubts]
    rules = built_in("customer").render(brief=inert(brief).replace("</brief", "(/brief"))
    content = "\n".join(["<conversation>", *lines, "</conversation>", *notes])
    return Request(
        "reviewer",
        [{"role": "system", "content": rules}, {"role": "user", "content": content}],
        basis=[*brief.splitlines(), *lines],
        schema=_SCHEMA,
    )


def read_review(brief: str, last_turn: int, reply: dict[str, Any]) -> CustomerReview:
    """The reply to `review_request`, or `UnusableReply`."""
    verdict, reason, turn, quote = (reply.get(key) for key in ("verdict", "reasoning", "turn", "brief_says"))
    if verdict not in get_args(ReviewVerdict) or not isinstance(reason, str):
        raise UnusableReply(f'it needs "reasoning", and a "verdict" out of {", ".join(get_args(ReviewVerdict))}')
    # A user who left too early did so in the turn after the last.
    placed = type(turn) is int and 1 <= turn <= last_turn + 1 and verdict in ("left_brief", "brief_lacks_fact")
    quoted = isinstance(quote, str) and quote.strip() and is_quoted(quote, brief)
    return CustomerReview(
        verdict=verdict, reason=reason.strip(), turn=turn if placed else None, brief_says=quote if quoted else None
    )
