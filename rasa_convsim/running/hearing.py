"""The calls about one conversation. One that fails leaves its checks undecided, and the others stand."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from rasa_convsim.checks.generative import Scored
from rasa_convsim.conversation import Conversation
from rasa_convsim.judge import Docket, Judge, Opinion
from rasa_convsim.judge.generated import score_answers
from rasa_convsim.llm import LlmFailure, Meter
from rasa_convsim.results import CheckResult
from rasa_convsim.running.questions import Question, generative_result
from rasa_convsim.running.scoring import Limits, fits, spelt_out, with_bot_quality
from rasa_convsim.scenario.judged import Judged
from rasa_convsim.scenario.metrics import GROUPS, METRICS

_OURS = METRICS.keys() - GROUPS["rasa"]


@dataclass
class Hearing:
    """Asks the judge, if there is one, and notes what went wrong."""

    judge: Judge | None
    whole: Conversation
    meter: Meter
    failure: LlmFailure | None = None
    """The first failure that left a check undecided."""
    lapses: list[str] = field(default_factory=list)
    """Why metrics that gate nothing are missing."""

    async def ask(
        self, questions: Sequence[Question], metrics: Sequence[str], limits: Limits, reference: str | None
    ) -> tuple[list[CheckResult], Opinion]:
        """The questions' results and the metrics' scores: in one call, unless the project has prompts of its own."""
        due = [question.criteria if question.seen else () for question in questions]
        criteria = tuple(criterion for own in due for criterion in own)
        opinion = await self._opinion(Docket(criteria, reference=reference), metrics, limits)
        rulings = iter(opinion.rulings)
        return [each.result(list(islice(rulings, len(own)))) for each, own in zip(questions, due, strict=True)], opinion

    async def add_own_metrics(self, opinion: Opinion, limits: Limits) -> Opinion:
        """The opinion with the scores of the project's prompt, which takes the place of Rasa's metrics."""
        if self.judge and self.judge.metrics_prompt:
            gated = [name for name in spelt_out(limits) if name not in _OURS]
            own = await self._tried(self.judge.score_own(gated, self.whole, self.meter), gates=bool(gated))
            opinion = replace(opinion, scores={**own.scores, **opinion.scores}, summary=own.summary or opinion.summary)
        scores = with_bot_quality(opinion.scores)
        unscored = [name for name, limit in limits.items() if not fits(name, limit, scores.get(name))]
        if self.judge and unscored and not self.failure:
            self.failure = LlmFailure(f'{self.judge.llm.name} gave no score for "{unscored[0]}" on its scale')
        return replace(opinion, scores=scores)

    async def generative(self, part: Judged, seen: Conversation | None, step: int | None) -> list[CheckResult]:
        """The results of a part's generative assertions."""
        results = []
        for assertion in part.generative:
            votes: list[list[Scored]] = []
            if self.judge and seen:
                try:
                    votes = await score_answers(self.judge, assertion, assertion.answers(seen), self.whole, self.meter)
                except LlmFailure as failure:
                    self.failure = self.failure or failure
            results.append(generative_result(assertion, votes, seen, step))
        return results

    async def _opinion(self, docket: Docket, metrics: Sequence[str], limits: Limits) -> Opinion:
        if (judge := self.judge) is None:
            return Opinion()
        names = tuple(name for name in spelt_out([*metrics, *limits]) if name in _OURS or not judge.metrics_prompt)
        ruled = Opinion()
        if docket.criteria and judge.criteria_prompt:
            ruled = await self._tried(judge.rule(docket, self.whole, self.meter), gates=True)
            docket = replace(docket, criteria=())
        docket = replace(docket, metrics=names, gated=frozenset(names) & frozenset(spelt_out(limits)))
        if not (docket.criteria or names):
            return ruled
        gates = bool(docket.criteria or docket.gated)
        opinion = await self._tried(judge.consider(docket, self.whole, self.meter), gates=gates)
        if opinion != Opinion() and (missing := [name for name in names if name not in opinion.scores]):
            self.lapses.append(f"the judge gave no usable score for {', '.join(missing)}")
        return replace(opinion, rulings=ruled.rulings or opinion.rulings)

    async def _tried(self, call: Awaitable[Opinion], *, gates: bool) -> Opinion:
        try:
            return await call
        except LlmFailure as failure:
            if gates:
                self.failure = self.failure or failure
            else:
                self.lapses.append(f"the judge {failure}")
            return Opinion()
