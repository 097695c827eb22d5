"""Putting a played conversation to the checks that need no LLM."""

from dataclasses import dataclass

from rasa_convsim.checks import Assertion
from rasa_convsim.conversation import Conversation
from rasa_convsim.results import CheckResult, Measures
from rasa_convsim.running.play import Played
from rasa_convsim.scenario import Scenario, Workspace


@dataclass(frozen=True)
class Checker:
    """Applies a scenario's checks, and those that the settings ask of every scenario."""

    workspace: Workspace

    def has_checks(self, scenario: Scenario) -> bool:
        """Whether the scenario has a check of its own that needs no judge."""
        return any(not assertion.judged for part in scenario.checked_parts for assertion in part.assertions)

    async def check(self, scenario: Scenario, played: Played) -> tuple[list[CheckResult], Measures]:
        """The steps' checks in order, then the goals', and what can be counted."""
        results = [
            _checked(assertion, played.seen_by(number), number)
            for number, step in enumerate(scenario.steps, 1)
            for assertion in step.assertions
            if not assertion.judged
        ]
        for assertion in (each for each in scenario.goals.assertions if not each.judged):
            result = _checked(assertion, played.conversation if played.conversation.turns else None, None)
            results.append(_checked(assertion, None, None) if played.cut_short and result.status == "unmet" else result)
        return results, Measures(turns=played.conversation.last_turn)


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
