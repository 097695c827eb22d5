"""Several opinions as one, with their disagreement kept."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from rasa_convsim.judge.answers import Opinion, Ruling, Score

T = TypeVar("T")


async def polled(ask: Callable[[int | None], Awaitable[T]], votes: int, ballot: int = 0) -> list[T]:
    """Every vote, each under its own seed. All are awaited before a failure goes up, so that all are paid for."""
    seeds = range(ballot * votes, (ballot + 1) * votes)
    answers = await asyncio.gather(*(ask(seed or None) for seed in seeds), return_exceptions=True)
    for answer in answers:
        if isinstance(answer, BaseException):
            raise answer
    return [answer for answer in answers if not isinstance(answer, BaseException)]


def counted(opinions: Sequence[Opinion]) -> Opinion:
    """The majority's rulings and faults, and the median scores."""
    names = dict.fromkeys(name for opinion in opinions for name in opinion.scores)
    kinds = [kind for opinion in opinions for kind in {fault.kind for fault in opinion.faults}]
    agreed = dict.fromkeys(kind for kind in sorted(kinds) if 2 * kinds.count(kind) > len(opinions))
    return Opinion(
        rulings=tuple(map(_majority, zip(*(opinion.rulings for opinion in opinions), strict=True))),
        scores={name: _median([each.scores[name] for each in opinions if name in each.scores]) for name in names},
        summary=next((opinion.summary for opinion in opinions if opinion.summary), None),
        faults=tuple(next(f for each in opinions for f in each.faults if f.kind == kind) for kind in agreed),
    )


def _majority(rulings: Sequence[Ruling]) -> Ruling:
    passed = 2 * sum(ruling.passed for ruling in rulings) > len(rulings)
    won = [ruling for ruling in rulings if ruling.passed == passed]
    lost = [ruling for ruling in rulings if ruling.passed != passed]
    if not lost:
        return won[0]
    return replace(won[0], dissent=f"the votes split {len(won)} to {len(lost)}; against: {lost[0].reason}")


def _median(scores: Sequence[Score]) -> Score:
    ranked = sorted(scores, key=lambda score: score.value)
    return replace(ranked[(len(ranked) - 1) // 2], votes=tuple(score.value for score in ranked))
