"""The judge's view of a run, beyond its rulings on criteria."""

from pydantic import Field

from rasa_convsim.judge.answers import ConversationFault, Summary
from rasa_convsim.scenario.metrics import Scale
from rasa_convsim.values import Record


class MetricScore(Record):
    """One metric's score. On the scale `yes/no`, 1 is yes."""

    name: str
    score: float
    scale: Scale
    reason: str = ""
    lower_is_better: bool = False
    threshold: float | None = None

    @property
    def shown(self) -> str:
        """The score with its scale."""
        if self.scale == "yes/no":
            return "yes" if self.score else "no"
        return f"{self.score:g}/{self.scale.partition('-')[2]}"


class ComparedAnswer(Record):
    """An expected answer beside what the assistant said."""

    step: int | None = None
    expected: str
    actual: str
    agrees: bool


class Assessment(Record):
    """What the judge made of the whole conversation."""

    task_completion: bool | None = None
    scale_metrics: dict[str, float] = Field(default_factory=dict)
    """Rasa's map from name to score: the metrics on its scale of 1 to 5."""
    bot_quality: float | None = None
    metrics: tuple[MetricScore, ...] = ()
    summary: Summary | None = None
    faults: tuple[ConversationFault, ...] = ()
    answers: tuple[ComparedAnswer, ...] = ()
    error: str | None = None
    """Why metrics that gate nothing are missing. It does not change the outcome."""
