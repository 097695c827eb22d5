"""Several votes as one response, with their disagreement kept."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from rasa_convsim.judge.answers import JudgeResponse, Ruling, Score

T = TypeVar("T")


async def polled(ask: Callable[[int | None], Awaitable[T]], votes: int, ballot: int = 0) -> list[T]:
    """Every vote, each under its own seed. All are awaited before a failure goes up, so that all are paid for."""
    seeds = range(ballot * votes, (ballot + 1) * votes)
    answers = await asyncio.gather(*(ask(seed or None) for seed in seeds), return_exceptions=True)
    for answer in answers:
        if isinstance(answer, BaseException):
            raise answer
    return [answer for answer in answers if not isinstance(answer, BaseException)]


def counted(responses: Sequence[JudgeResponse]) -> JudgeResponse:
    """The majority's rulings and faults, and the median scores."""
    names = dict.fromkeys(name for response in responses for name in response.scores)
    kinds = [kind for response in responses for kind in {fault.kind for fault in response.faults}]
    agreed = dict.fromkeys(kind for kind in sorted(kinds) if 2 * kinds.count(kind) > len(responses))
    return JudgeResponse(
        rulings=tuple(map(_majority, zip(*(response.rulings for response in responses), strict=True))),
        scores={name: _median([each.scores[name] for each in responses if name in each.scores]) for name in names},
        summary=next((response.summary for response in responses if response.summary), None),
        faults=tuple(next(f for each in responses for f in each.faults if f.kind == kind) for kind in agreed),
    )


def _majority(rulings: Sequence[Ruling]) -> Ruling:
    [(verdict, count)] = Counter(ruling.verdict for ruling in rulings).most_common(1)
    if 2 * count <= len(rulings):
        return Ruling("cannot_tell", f"no verdict had a majority: {', '.join(ruling.verdict for ruling in rulings)}")
    won = [ruling for ruling in rulings if ruling.verdict == verdict]
    lost = [ruling for ruling in rulings if ruling.verdict != verdict]
    if not lost:
        return won[0]
    return replace(won[0], dissent=f"the votes split {len(won)} to {len(lost)}; against: {lost[0].reason}")


def _median(scores: Sequence[Score]) -> Score:
    ranked = sorted(scores, key=lambda score: score.value)
    return replace(ranked[(len(ranked) - 1) // 2], votes=tuple(score.value for score in ranked))
