"""The metrics that a judge can be asked for, and thresholds on them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, PlainValidator, ValidationError

from rasa_convsim.errors import nearest, suggestion
from rasa_convsim.values import Text, problem

Scale = Literal["0-100", "1-5", "yes/no"]

BOUNDS: dict[Scale, tuple[int, int]] = {"0-100": (0, 100), "1-5": (1, 5), "yes/no": (0, 1)}


@dataclass(frozen=True)
class Metric:
    """Something that the judge scores."""

    name: str
    scale: Scale
    meaning: str
    lower_is_better: bool = False


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "0-100", "what the assistant said agrees with the events and any reference"),
        Metric("empathy", "0-100", "it noticed the customer's situation and feelings, and answered them fittingly"),
        Metric("clear_communication", "0-100", "its messages are easy to understand and to act on"),
        Metric("hallucination", "0-100", "how much it stated that nothing supports; 0 is nothing", True),
        Metric("follow_up_handling", "0-100", "it understood messages that build on earlier ones"),
        Metric("goal_achievement", "0-100", "how much of what the customer wanted was really done"),
        Metric("consistency", "0-100", "it never went against what it had said or done"),
        Metric("helpfulness", "1-5", "it moved the customer towards their goal"),
        Metric("repair_quality", "1-5", "it recovered from misunderstandings; 5 if there were none"),
        Metric("coherence", "1-5", "each reply follows from what came before"),
        Metric("tone", "1-5", "it was polite and suited to the situation"),
        Metric("task_completion", "yes/no", "the customer's task was really completed"),
    )
}
RASA_SCALES = ("helpfulness", "repair_quality", "coherence", "tone")
BOT_QUALITY = Metric("bot_quality", "1-5", "the mean of Rasa's four scales")
KNOWN = {**METRICS, BOT_QUALITY.name: BOT_QUALITY}
GROUPS = {"all": tuple(METRICS), "rasa": (*RASA_SCALES, "task_completion"), BOT_QUALITY.name: RASA_SCALES}


def unknown_metrics(names: Iterable[str]) -> dict[str, str]:
    """The fault of each name that the built-in prompt cannot score."""
    return {name: f'no metric "{name}"; {suggestion(name, KNOWN)}' for name in names if name not in KNOWN}


def _metric_name(name: str) -> str:
    if name not in METRICS and name not in GROUPS:
        raise ValueError(f'no metric "{name}"; {suggestion(name, [*METRICS, *GROUPS])}')
    return name


def _threshold_fault(name: str, value: Any) -> str | None:
    metric = KNOWN.get(name)
    if metric is None and (meant := nearest(name, KNOWN, likeness=0.8)):
        return f'no metric "{name}"; did you mean "{meant}"?'
    # Any other name may come from the project's own prompt, which has Rasa's two kinds of metric.
    scale = metric.scale if metric else "yes/no" if isinstance(value, bool) else "1-5"
    if scale == "yes/no":
        return None if value is True else f'"{name}" is yes or no; write true to require it, or remove it'
    low, high = BOUNDS[scale]
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        wrong = f'the threshold of "{name}" must be a number from {low} to {high}'
        return wrong if metric else f'no metric "{name}"; {suggestion(name, KNOWN)}'
    if scale == "0-100" and 0 < value < 1:
        return f'"{name}" is scored from 0 to 100; write {value * 100:g}, not {value:g}'
    return None


def _thresholds(data: Any) -> dict[str, float | bool]:
    if not isinstance(data, dict):
        raise ValueError('thresholds are a map from metric to score, such as "empathy: 75"')
    if faults := [
        problem(fault, name) for name, value in data.items() if (fault := _threshold_fault(str(name), value))
    ]:
        raise ValidationError.from_exception_data("thresholds", faults)
    return {str(name): value if value is True else float(value) for name, value in data.items()}


MetricName = Annotated[Text, AfterValidator(_metric_name)]
Thresholds = Annotated[dict[str, float | bool], PlainValidator(_thresholds)]
