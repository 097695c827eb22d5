"""The calls about one conversation. One that fails leaves its checks undecided, and the others stand."""

from collections.abc import Awaitable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rasa_convsim.checks.generative import Generative
from rasa_convsim.conversation import Conversation
from rasa_convsim.judge import Judge, JudgeRequest, JudgeResponse
from rasa_convsim.judge.generated import score_answers
from rasa_convsim.llm import LlmFailure, Meter
from rasa_convsim.results import CheckResult
from rasa_convsim.running.questions import Question, generative_result, no_source_result
from rasa_convsim.running.scoring import fits, spelt_out, with_bot_quality
from rasa_convsim.scenario.judged import Judged
from rasa_convsim.scenario.metrics import GROUPS, METRICS, Limits, Metric


@dataclass
class JudgeSession:
    """Asks the judge, if there is one, and notes what went wrong."""

    judge: Judge | None
    whole: Conversation
    meter: Meter
    own_metrics: Mapping[str, Metric] = field(default_factory=dict)
    """Those that the settings define."""
    failure: LlmFailure | None = None
    """The first failure that left a check undecided."""
    lapses: list[str] = field(default_factory=list)
    """Why metrics that gate nothing are missing."""

    @property
    def _metrics(self) -> dict[str, Metric]:
        """What the built-in prompt may score. A project's prompt for metrics takes the place of Rasa's five."""
        replaced = GROUPS["rasa"] if self.judge and self.judge.metrics_prompt else ()
        return {name: metric for name, metric in {**METRICS, **self.own_metrics}.items() if name not in replaced}

    async def ask(
        self, questions: Sequence[Question], metrics: Sequence[str], limits: Limits, reference: str | None
    ) -> tuple[list[CheckResult], JudgeResponse]:
        """The questions' results and the metrics' scores: in one call, unless the project has prompts of its own."""
        due = [question.criteria if question.seen else () for question in questions]
        criteria = tuple(criterion for own in due for criterion in own)
        response = await self._response(JudgeRequest(criteria, reference=reference), metrics, limits)
        rulings = iter(response.rulings)
        return [
            each.result(list(islice(rulings, len(own)))) for each, own in zip(questions, due, strict=True)
        ], response

    async def add_prompt_metrics(self, response: JudgeResponse, limits: Limits) -> JudgeResponse:
        """The response with the scores of the project's prompt for metrics."""
        if self.judge and self.judge.metrics_prompt:
            gated = [name for name in spelt_out(limits) if name not in self._metrics]
            own = await self._tried(self.judge.score_own(gated, self.whole, self.meter), gates=bool(gated))
            response = replace(
                response, scores={**own.scores, **response.scores}, summary=own.summary or response.summary
            )
        scores = with_bot_quality(response.scores)
        unscored = [name for name, limit in limits.items() if not fits(name, limit, scores.get(name))]
        if self.judge and unscored and not self.failure:
            self.failure = LlmFailure(f'{self.judge.llm.name} gave no score for "{unscored[0]}" on its scale')
        return replace(response, scores=scores)

    async def generative(self, part: Judged, seen: Conversation | None, step: int | None) -> list[CheckResult]:
        """The results of a part's generative assertions."""
        return [await self._generative(assertion, seen, step) for assertion in part.generative]

    async def _generative(self, assertion: Generative, seen: Conversation | None, step: int | None) -> CheckResult:
        if self.judge is None or seen is None:
            return generative_result(assertion, [], seen, step)
        answers, sourceless = assertion.answers(seen), assertion.without_source(seen, self.whole)
        if answers and len(sourceless) == len(answers):
            return no_source_result(assertion, min(sourceless), step)
        try:
            votes = await score_answers(self.judge, assertion, answers, self.whole, self.meter)
        except LlmFailure as failure:
            self.failure = self.failure or failure
            return generative_result(assertion, [], seen, step)
        # Small talk has no score, and needs no source.
        unsettled = sourceless & {score.turn for scores in votes for score in scores}
        sourced = [[score for score in scores if score.turn not in sourceless] for scores in votes]
        result = generative_result(assertion, sourced, seen, step)
        if unsettled and not (result.status == "unmet" and all(sourced)):
            return no_source_result(assertion, min(unsettled), step)
        return result

    async def _response(self, request: JudgeRequest, metrics: Sequence[str], limits: Limits) -> JudgeResponse:
        if (judge := self.judge) is None:
            return JudgeResponse()
        names = tuple(name for name in spelt_out([*metrics, *limits]) if name in self._metrics)
        ruled = JudgeResponse()
        if request.criteria and judge.criteria_prompt:
            ruled = await self._tried(judge.rule(request, self.whole, self.meter), gates=True)
            request = replace(request, criteria=())
        gated = frozenset(names) & frozenset(spelt_out(limits))
        request = replace(request, metrics=tuple(self._metrics[name] for name in names), gated=gated)
        if not (request.criteria or names):
            return ruled
        gates = bool(request.criteria or request.gated)
        response = await self._tried(judge.consider(request, self.whole, self.meter), gates=gates)
        if response != JudgeResponse() and (missing := [name for name in names if name not in response.scores]):
            self.lapses.append(f"the judge gave no usable score for {', '.join(missing)}")
        return replace(response, rulings=ruled.rulings or response.rulings)

    async def _tried(self, call: Awaitable[JudgeResponse], *, gates: bool) -> JudgeResponse:
        try:
            return await call
        except LlmFailure as failure:
            if gates:
                self.failure = self.failure or failure
            else:
                self.lapses.append(f"the judge {failure}")
            return JudgeResponse()
