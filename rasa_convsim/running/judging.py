"""Putting a played conversation to the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from weakref import WeakKeyDictionary

from rasa_convsim.checks.generative import Relevant
from rasa_convsim.conversation import Conversation
from rasa_convsim.judge import Judge
from rasa_convsim.llm import Meter, Prompt
from rasa_convsim.results import Assessment, CheckResult
from rasa_convsim.running.judge_session import JudgeSession
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.running.providers import Providers
from rasa_convsim.running.questions import Question, fault_questions, questions_of, standing_questions
from rasa_convsim.running.scoring import assessment_of, threshold_result, with_faults
from rasa_convsim.scenario import Scenario, Step, Workspace
from rasa_convsim.scenario.judged import Judging
from rasa_convsim.scenario.metrics import scored_limits


@dataclass(frozen=True)
class Judgement:
    """The judge's part of a run's result."""

    checks: Sequence[CheckResult] = ()
    error: str | None = None
    """Why a check has no verdict: the judge gave no usable answer, or the evidence did not settle it."""
    assessment: Assessment | None = None


@dataclass(frozen=True)
class _Review:
    """What was ruled of one attempt at a step, while the conversation went on."""

    step: Step
    turn: int
    ruled: list[tuple[Question, CheckResult]]
    generative: list[CheckResult]


@dataclass(frozen=True)
class JudgeRunner:
    """Puts runs to the judge, if there is one."""

    judge: Judge | None
    settings: Judging = field(default_factory=Judging)
    _reviews: WeakKeyDictionary[Meter, list[_Review]] = field(default_factory=WeakKeyDictionary)
    """By the run's meter. An attempt is ruled on once, since a second ruling might go against the first."""

    @classmethod
    def of(
        cls, workspace: Workspace, scenarios: Sequence[Scenario], options: RunOptions, providers: Providers
    ) -> "JudgeRunner":
        """Set up a model only if these scenarios will call it, so that no other needs a key."""
        evaluation, settings = workspace.conftest.evaluation, workspace.conftest.convsim.judge
        idle = cls(None, settings)
        choice = None if options.assertions_only else providers.choice("evaluation")
        measures = bool(settings.metrics or evaluation.metrics_judge_prompt)
        if choice is None or not any(measures or idle.is_needed(scenario) for scenario in scenarios):
            return idle
        judge = Judge(
            providers.llm("evaluation", choice),
            votes=settings.votes,
            language=workspace.language,
            engine="mantle" if (workspace.project.layout.root / "skills").is_dir() else "calm",
            criteria_prompt=_prompt(workspace.prompt_file(evaluation.criteria_judge_prompt)),
            metrics_prompt=_prompt(workspace.prompt_file(evaluation.metrics_judge_prompt)),
        )
        asserted = (each for scenario in scenarios for part in scenario.checked_parts for each in part.generative)
        if settings.embeddings and any(isinstance(each, Relevant) for each in asserted):
            judge = replace(judge, embedder=providers.llm("evaluation", settings.embeddings.llm))
        return cls(judge, settings)

    def is_needed(self, scenario: Scenario) -> bool:
        """Whether the scenario has a check that only a judge can decide."""
        return self.settings.needs_judge or any(part.needs_judge for part in scenario.checked_parts)

    async def review(self, step: Step, seen: Conversation, whole: Conversation, meter: Meter) -> bool:
        """Whether one attempt at a generated step passes its judged checks. It may raise `LlmFailure`."""
        if self.judge is None or not step.needs_judge:
            return True
        session = JudgeSession(self.judge, whole, meter)
        # The step's number is put in when the run is judged.
        questions = questions_of(step, seen, 1)
        ruled, _ = await session.ask(questions, (), {}, None)
        generative = await session.generative(step, seen, 1)
        if session.failure:
            raise session.failure
        review = _Review(step, seen.last_turn, list(zip(questions, ruled, strict=True)), generative)
        self._reviews.setdefault(meter, []).append(review)
        return all(check.status == "holds" for check in (*ruled, *generative))

    async def judge_run(self, scenario: Scenario, played: PlayedConversation, meter: Meter) -> Judgement:
        """Every judged check of a run, and its metrics."""
        whole = None if played.cut_short else played.conversation
        judge = replace(self.judge, day=_day_of(played)) if self.judge and whole else None
        session = JudgeSession(judge, played.conversation, meter, self.settings.own_metrics)
        reviews = self._reviews.pop(meter, [])
        ruled: list[tuple[Question, CheckResult]] = []
        questions: list[Question] = []
        generative: list[CheckResult] = []
        for number, step in enumerate(scenario.steps, 1):
            seen = played.seen_by(number)
            if review := next((r for r in reviews if seen and (r.step, r.turn) == (step, seen.last_turn)), None):
                ruled += [(replace(asked, step=number), _of_step(check, number)) for asked, check in review.ruled]
                generative += [_of_step(check, number) for check in review.generative]
            else:
                questions += questions_of(step, whole and seen, number)
                generative += await session.generative(step, whole and seen, number)
        goals = scenario.goals
        thresholds = {**self.settings.thresholds, **goals.thresholds}
        questions += [*questions_of(goals, whole, None), *standing_questions(self.settings, whole)]
        questions += fault_questions(thresholds, whole)
        generative += await session.generative(goals, whole, None)

        limits = scored_limits(thresholds)
        results, response = await session.ask(questions, self.settings.metric_names, limits, goals.reference)
        response = await session.add_prompt_metrics(response, limits)
        ruled = sorted([*ruled, *zip(questions, results, strict=True)], key=lambda each: each[0].step or float("inf"))
        scored = [
            threshold_result(name, limit, response.scores.get(name), reached=whole is not None)
            for name, limit in limits.items()
        ]
        answers = [answer for question, check in ruled if (answer := question.compared(check))]
        checks = with_faults([*generative, *(check for _, check in ruled), *scored], response.faults)
        return Judgement(
            checks,
            f"the judge {session.failure}" if session.failure else _unsettled(checks),
            assessment_of(response, limits, answers, "; ".join(session.lapses) or None),
        )


def _unsettled(checks: Sequence[CheckResult]) -> str | None:
    reasons = [f'"{check.label}" cannot be settled: {check.message}' for check in checks if check.unsettled]
    return "; ".join(reasons) or None


def _day_of(played: PlayedConversation) -> date:
    """The day of the last event, which for a tracker that is checked later is not today."""
    try:
        return date.fromtimestamp(played.events[-1]["timestamp"])
    except (LookupError, TypeError, ValueError, OverflowError, OSError):
        return date.today()


def _of_step(check: CheckResult, number: int) -> CheckResult:
    return check.model_copy(update={"step": number})


def _prompt(path: Path | None) -> Prompt | None:
    return Prompt(path) if path else None
