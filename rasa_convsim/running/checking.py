"""Putting a played conversation to its assertions and criteria."""

from dataclasses import dataclass

from rasa_convsim.checks import Assertion
from rasa_convsim.conversation import Conversation
from rasa_convsim.judge import Judge, Ruling
from rasa_convsim.llm import LlmFailure, Meter
from rasa_convsim.results import CheckResult
from rasa_convsim.running.play import Played
from rasa_convsim.scenario import Scenario

_CUT_SHORT = ("no_user", "no_judge", "step_failed", "crash", "broken_role", "outage", "provider_error")
"""Endings after which what has not happened yet never had its chance."""


def check_assertions(scenario: Scenario, played: Played) -> list[CheckResult]:
    """Every assertion: the steps' in order, then the goals'."""
    results = [
        _checked(assertion, _seen_by(number, played), number)
        for number, step in enumerate(scenario.steps, 1)
        for assertion in step.assertions
    ]
    for assertion in scenario.goals.assertions:
        result = _checked(assertion, played.conversation if played.conversation.turns else None, None)
        premature = played.ending.reason in _CUT_SHORT and result.status == "unmet"
        results.append(_checked(assertion, None, None) if premature else result)
    return results


def _checked(assertion: Assertion, seen: Conversation | None, step: int | None) -> CheckResult:
    if seen is None:
        return CheckResult(kind="assertion", label=assertion.label, status="not_reached", step=step)
    verdict = assertion.check(seen)
    return CheckResult(
        kind="assertion",
        label=assertion.label,
        # No later turn can mend a step.
        status="violated" if step and verdict.status == "unmet" else verdict.status,
        message=verdict.message,
        turn=verdict.turn,
        step=step,
        weak=verdict.weak,
    )


def _seen_by(step: int, played: Played) -> Conversation | None:
    return played.steps[step - 1] if step <= len(played.steps) else None


@dataclass(frozen=True)
class _Criterion:
    text: str
    step: int | None
    seen: Conversation | None
    """None where the conversation did not get far enough for it to be judged."""

    @property
    def question(self) -> str:
        if self.step is None or self.seen is None:
            return self.text
        first, last = max(self.seen.turns[0].number, 1), self.seen.last_turn
        return f"In {f'turn {last}' if first == last else f'turns {first} to {last}'} only: {self.text}"

    def result(self, ruling: Ruling | None) -> CheckResult:
        status = "not_reached" if self.seen is None else "not_judged"
        return CheckResult(
            kind="criterion",
            label=self.text,
            status=status if ruling is None else "holds" if ruling.passed else "unmet",
            message=ruling.reason if ruling else "",
            turn=self.seen.last_turn if self.step and self.seen else None,
            step=self.step,
        )


async def check_criteria(
    scenario: Scenario, played: Played, judge: Judge | None, meter: Meter
) -> tuple[list[CheckResult], str | None]:
    """Every criterion, judged in one call, and the judge's failure if it gave no usable answer."""
    whole = played.ending.reason not in _CUT_SHORT
    criteria = [
        _Criterion(text.strip(), number, _seen_by(number, played) if whole else None)
        for number, step in enumerate(scenario.steps, 1)
        for text in step.criteria
    ]
    criteria += [
        _Criterion(text.strip(), None, played.conversation if whole else None) for text in scenario.goals.criteria
    ]
    due = {index: criterion.question for index, criterion in enumerate(criteria) if criterion.seen}
    rulings: dict[int, Ruling] = {}
    error = None
    if judge and due:
        try:
            rulings = dict(zip(due, await judge.rule(list(due.values()), played.conversation, meter), strict=True))
        except LlmFailure as failure:
            error = f"the judge {failure}"
    return [criterion.result(rulings.get(index)) for index, criterion in enumerate(criteria)], error
