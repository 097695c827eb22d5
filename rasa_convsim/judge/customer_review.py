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

_KEYS = {
    "user_did": {"type": "string"},
    "reasoning": {"type": "string"},
    "followed_brief": {"type": "boolean"},
    "doubt_is_in_brief": {"type": "boolean"},
    "brief_says": {"type": "string"},
    "verdict": {"type": "string", "enum": list(get_args(ReviewVerdict))},
    "turn": {"type": "integer"},
}
_SCHEMA = {"type": "object", "properties": _KEYS, "required": list(_KEYS), "additionalProperties": False}


class CustomerReview(Record):
    """A model's ruling on the simulated user's side of a conversation."""

    verdict: ReviewVerdict
    reason: str
    turn: int | None = None
    """Where the user left its brief, or lacked a fact."""
    brief_says: str | None = None
    """The words of the brief that ask for what was doubted, if the reviewer found any and they are really there."""


def review_request(brief: str, conversation: Conversation, doubts: Sequence[tuple[int, str]]) -> Request:
    """The prompt. `doubts` holds what the user did in certain turns that the reviewer must look at."""
    lines = []
    for turn in conversation.turns:
        said = [f"User: [{turn.user.button}]" if turn.user.button else f"User: {turn.user.text}"] if turn.user else []
        said += [f"Bot: {show_said(each)}" for each in turn.replies] or ["Bot: (no reply)"] * bool(turn.user)
        lines += [f"[T{turn.number}] {inert(line)}" for line in said]
    notes = [f"Doubt: in turn {turn} the User {inert(what)}." for turn, what in doubts]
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
    # A small model clears nearly every user, even one that it has just found at fault.
    if verdict == "kept_to_brief" and reply.get("followed_brief") is False:
        verdict = "left_brief"
    # A user who left too early did so in the turn after the last.
    placed = type(turn) is int and 1 <= turn <= last_turn + 1 and verdict in ("left_brief", "brief_lacks_fact")
    quoted = (
        reply.get("doubt_is_in_brief") is True and isinstance(quote, str) and quote.strip() and is_quoted(quote, brief)
    )
    return CustomerReview(
        verdict=verdict, reason=reason.strip(), turn=turn if placed else None, brief_says=quote if quoted else None
    )
