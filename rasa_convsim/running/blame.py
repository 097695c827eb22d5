"""Whether a run that an LLM played says something about the assistant, or only about the simulated user."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from rasa_convsim.judge.customer_review import CustomerReview, read_review, review_request
from rasa_convsim.llm import Llm, LlmFailure, Meter, Request
from rasa_convsim.results import CheckResult
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.outcome import Decision
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.users.doubts import Doubt


async def reviewed(
    decision: Decision, played: PlayedConversation, checks: Sequence[CheckResult], context: RunContext, meter: Meter
) -> tuple[Decision, CustomerReview | None]:
    """The decision once the user's side has been reviewed. A pass that raised no doubt needs no call."""
    conduct, conversation = played.conduct, played.conversation
    if conduct is None or not conduct.turns:
        return decision, None
    passed, lost_in = decision.outcome == "passed", _turn_of_violation(played, checks)
    doubts = [each for each in conduct.doubts if each.turn <= lost_in and (each.spoils_a_pass or not passed)]
    charged = decision.outcome in ("failed", "exhausted") and not any(each.is_crash for each in decision.failures)
    if not (passed and doubts) and not (charged and conduct.turns[0] <= lost_in):
        return decision, None
    request = review_request(conduct.brief, conversation, [(each.turn, each.what) for each in doubts])
    # A run that passed when it was recorded has no review, and its user's side is still the one that passed.
    if meter.player and not meter.player.has(request.role, request.basis):
        return decision, None
    try:
        review = await _first_answer(context.reviewers, request, conduct.brief, conversation.last_turn, meter)
    except LlmFailure as failure:
        if doubts:
            return Decision("invalid", f"{_doubted(doubts)}, and no review cleared it: {failure}"), None
        found = decision.failures[0].message
        return Decision("error", f"{found}; that is no verdict until the user's side is reviewed: {failure}"), None
    why = _against_user(review, doubts, lost_in, passed=passed)
    return Decision("invalid", why) if why else decision, review


async def _first_answer(
    models: Sequence[Llm], request: Request, brief: str, last_turn: int, meter: Meter
) -> CustomerReview:
    *preferred, last = models
    read = partial(read_review, brief, last_turn)
    for llm in preferred:
        with suppress(LlmFailure):
            return await llm.ask(request, read, meter)
    return await last.ask(request, read, meter)


def _against_user(review: CustomerReview, doubts: Sequence[Doubt], lost_in: int, *, passed: bool) -> str | None:
    """Why the run is invalid, if it is."""
    if review.verdict == "provoked":
        # A customer who works round a fault hides it.
        return f"{_doubted(doubts)}, which the scenario did not ask for: {review.reason}" if passed else None
    if review.verdict == "kept_to_brief":
        unfounded = [each for each in doubts if each.needs_grounds] if review.brief_says is None else []
        return f"{_doubted(unfounded)}, and the review found no words in the brief for it" if unfounded else None
    if (review.turn or 0) > lost_in:
        return None
    place = f" in turn {review.turn}" if review.turn else ""
    fault = "left its brief" if review.verdict == "left_brief" else "lacked a fact that the scenario must give"
    return f"the simulated user {fault}{place}: {review.reason}" + (f" ({_doubted(doubts)})" if doubts else "")


def _doubted(doubts: Sequence[Doubt]) -> str:
    return f"in turn {doubts[0].turn} the simulated user {doubts[0].what}"


def _turn_of_violation(played: PlayedConversation, checks: Sequence[CheckResult]) -> int:
    """The first turn after which nothing that the user did could have saved the run; else the one after the last."""
    turns = [played.conversation.last_turn + 1]
    for check in (check for check in checks if check.gates and check.status == "violated"):
        if check.step is None and check.turn is not None:
            turns.append(check.turn)
        elif check.step and (seen := played.seen_by(check.step)):
            # A step also fails on what never happened, and its user may have left in place of the next turn.
            turns.append(seen.last_turn + bool(played.conduct and seen.last_turn in played.conduct.turns))
    return min(turns)
