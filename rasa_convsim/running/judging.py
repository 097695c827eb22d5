"""Putting a played conversation to the judge."""

from collections.abc import Sequence
from dataclasses import dataclass

from rasa_convsim.conversation import Conversation
from rasa_convsim.judge import Judge, Ruling
from rasa_convsim.llm import LlmFailure, Meter
from rasa_convsim.results import Assessment, CheckResult
from rasa_convsim.running.options import StageOptions
from rasa_convsim.running.play import Played
from rasa_convsim.running.providers import Providers
from rasa_convsim.scenario import Scenario, Workspace


@dataclass(frozen=True)
class Judgement:
    """The judge's part of a run's result."""

    checks: Sequence[CheckResult] = ()
    error: str | None = None
    """Why there is no usable answer."""
    assessment: Assessment | None = None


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


@dataclass(frozen=True)
class Bench:
    """The judge, if there is one."""

    judge: Judge | None

    @classmethod
    def of(
        cls, workspace: Workspace, scenarios: Sequence[Scenario], options: StageOptions, providers: Providers
    ) -> "Bench":
        """Set up a model only if these scenarios will call it, so that no other needs a key."""
        choice = None if options.assertions_only else providers.choice("evaluation")
        if choice is None or not any(map(cls(None).is_needed, scenarios)):
            return cls(None)
        prompt = workspace.prompt_file(workspace.conftest.evaluation.criteria_judge_prompt)
        return cls(Judge(providers.llm("evaluation", choice), prompt))

    def is_needed(self, scenario: Scenario) -> bool:
        """Whether the scenario has a check that only a judge can decide."""
        return any(part.needs_judge for part in scenario.checked_parts)

    async def judge_run(self, scenario: Scenario, played: Played, meter: Meter) -> Judgement:
        """Every criterion, judged in one call."""
        whole = not played.cut_short
        criteria = [
            _Criterion(text.strip(), number, played.seen_by(number) if whole else None)
            for number, step in enumerate(scenario.steps, 1)
            for text in step.criteria
        ]
        criteria += [
            _Criterion(text.strip(), None, played.conversation if whole else None) for text in scenario.goals.criteria
        ]
        due = {index: criterion.question for index, criterion in enumerate(criteria) if criterion.seen}
        rulings: dict[int, Ruling] = {}
        error = None
        if self.judge and due:
            try:
                rulings = dict(
                    zip(due, await self.judge.rule(list(due.values()), played.conversation, meter), strict=True)
                )
            except LlmFailure as failure:
                error = f"the judge {failure}"
        return Judgement([criterion.result(rulings.get(index)) for index, criterion in enumerate(criteria)], error)
