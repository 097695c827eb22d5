"""Putting a played conversation to the judge."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from weakref import WeakKeyDictionary

from rasa_convsim.checks.generative import Relevant
from rasa_convsim.conversation import Conversation
from rasa_convsim.judge import Judge
from rasa_convsim.llm import Meter, Prompt
from rasa_convsim.results import Assessment, CheckResult
from rasa_convsim.running.hearing import Hearing
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.running.providers import Providers
from rasa_convsim.running.questions import Question, questions_of, standing_questions
from rasa_convsim.running.scoring import assessment_of, threshold_result
from rasa_convsim.scenario import Scenario, Step, Workspace
from rasa_convsim.scenario.judged import Judging
from rasa_convsim.users.language import language_of


@dataclass(frozen=True)
class Judgement:
    """The judge's part of a run's result."""

    checks: Sequence[CheckResult] = ()
    error: str | None = None
    """Why there is no usable answer."""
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
    """The judge, if there is one."""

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
            language=language_of(workspace.project, workspace.conftest.convsim.language),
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
        hearing = Hearing(self.judge, whole, meter)
        # The step's number is put in when the run is judged.
        questions = questions_of(step, seen, 1)
        ruled, _ = await hearing.ask(questions, (), {}, None)
        generative = await hearing.generative(step, seen, 1)
        if hearing.failure:
            raise hearing.failure
        review = _Review(step, seen.last_turn, list(zip(questions, ruled, strict=True)), generative)
        self._reviews.setdefault(meter, []).append(review)
        return all(check.status == "holds" for check in (*ruled, *generative))

    async def judge_run(self, scenario: Scenario, played: PlayedConversation, meter: Meter) -> Judgement:
        """Every judged check of a run, and its metrics."""
        whole = None if played.cut_short else played.conversation
        hearing = Hearing(self.judge if whole else None, played.conversation, meter)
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
                generative += await hearing.generative(step, whole and seen, number)
        goals = scenario.goals
        questions += [*questions_of(goals, whole, None), *standing_questions(self.settings, whole)]
        generative += await hearing.generative(goals, whole, None)

        limits = {**self.settings.thresholds, **goals.thresholds}
        results, opinion = await hearing.ask(questions, self.settings.metrics, limits, goals.reference)
        opinion = await hearing.add_own_metrics(opinion, limits)
        ruled = sorted([*ruled, *zip(questions, results, strict=True)], key=lambda each: each[0].step or float("inf"))
        thresholds = [
            threshold_result(name, limit, opinion.scores.get(name), reached=whole is not None)
            for name, limit in limits.items()
        ]
        answers = [answer for question, check in ruled if (answer := question.compared(check))]
        return Judgement(
            [*generative, *(check for _, check in ruled), *thresholds],
            f"the judge {hearing.failure}" if hearing.failure else None,
            assessment_of(opinion, limits, answers, "; ".join(hearing.lapses) or None),
        )


def _of_step(check: CheckResult, number: int) -> CheckResult:
    return check.model_copy(update={"step": number})


def _prompt(path: Path | None) -> Prompt | None:
    return Prompt(path) if path else None
