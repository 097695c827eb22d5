"""The keys that say what the judge is asked."""

from typing import Annotated

from pydantic import AfterValidator, Field

from rasa_convsim.checks.generative import Generative
from rasa_convsim.llm import ModelChoice
from rasa_convsim.scenario.metrics import ChosenMetric, Metric, Thresholds, counted_limits
from rasa_convsim.values import Count, Many, Text, UserInput


class Judged(UserInput):
    """What the judge decides of a step or a scenario."""

    criteria: Many[Text] = ()
    expected_answer: Text | None = None
    """What the assistant should say, in substance."""
    reference: Text | None = None
    """Text that the judge takes as true."""

    @property
    def generative(self) -> list[Generative]:
        """The assertions, which stand beside these keys, that need the judge's scores."""
        return [each for each in getattr(self, "assertions", ()) if isinstance(each, Generative)]

    @property
    def needs_judge(self) -> bool:
        """Whether something here can be decided only by a judge."""
        return bool(self.criteria or self.expected_answer or self.generative)


class JudgedGoals(Judged):
    """What can be judged only of a whole conversation."""

    thresholds: Thresholds = Field(default_factory=dict)

    @property
    def needs_judge(self) -> bool:
        return _any_judged(self.thresholds) or super().needs_judge


def _any_judged(thresholds: Thresholds) -> bool:
    return bool(thresholds.keys() - counted_limits(thresholds).keys())


def _odd(votes: int) -> int:
    if votes % 2 == 0:
        raise ValueError(f"{votes} votes can tie; make it {votes + 1}")
    return votes


class Embeddings(UserInput):
    """The model that measures relevance."""

    llm: ModelChoice


class Judging(UserInput):
    """What is judged of every scenario, and how."""

    rules: Many[Text] = ()
    reply_rules: Many[Text] = ()
    """Asked of each turn's reply by itself."""
    metrics: Many[ChosenMetric] = ()
    """Built-in names, or `name: what it means` for a metric of your own, scored from 0 to 100."""
    thresholds: Thresholds = Field(default_factory=dict)
    votes: Annotated[Count, Field(le=99), AfterValidator(_odd)] = 1
    embeddings: Embeddings | None = None

    @property
    def needs_judge(self) -> bool:
        """Whether these settings give every scenario a check that only a judge can decide."""
        return bool(self.rules or self.reply_rules or _any_judged(self.thresholds))

    @property
    def own_metrics(self) -> dict[str, Metric]:
        """The team's own metrics, by name."""
        defined = (pair for each in self.metrics if isinstance(each, dict) for pair in each.items())
        return {name: Metric(name, "0-100", meaning) for name, meaning in defined}

    @property
    def metric_names(self) -> list[str]:
        """The metrics and groups that are scored in every run."""
        return [*(each for each in self.metrics if isinstance(each, str)), *self.own_metrics]


class JudgeSettings(UserInput):
    """The judge's part of our settings."""

    judge: Judging = Field(default_factory=Judging)
