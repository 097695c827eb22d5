"""The metrics and faults of a whole conversation, and thresholds on them."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from pydantic import PlainValidator, ValidationError

from rasa_convsim.errors import nearest, suggestion
from rasa_convsim.values import problem

Scale = Literal["0-100", "1-5", "yes/no"]
FaultKind = Literal["context_loss", "contradiction", "drift", "failure_to_converge"]
Limits = Mapping[str, float | bool]

BOUNDS: dict[Scale, tuple[int, int]] = {"0-100": (0, 100), "1-5": (1, 5), "yes/no": (0, 1)}


@dataclass(frozen=True)
class Metric:
    """Something that is scored."""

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
COUNTED = {
    metric.name: metric
    for metric in (
        Metric("efficiency", "0-100", "of 100 turns, those that were not wasted"),
        Metric("retention", "0-100", "of 100 values that the customer gave, those that were not asked for again"),
    )
}
"""Counted from the tracker, with no judge."""
FAULTS: dict[FaultKind, str] = {
    "context_loss": "forgot what it was told",
    "contradiction": "went against what it had said",
    "drift": "strayed from the customer's goal, or let a rule or constraint loosen as the conversation went on",
    "failure_to_converge": "circled with no progress",
}
_BUILT_IN: tuple[str, ...] = (*KNOWN, *COUNTED, *FAULTS)


def counted_limits(limits: Limits) -> dict[str, float]:
    """The thresholds on efficiency and retention. One from 1 to 5 is on a project prompt's metric of that name."""
    return {name: limit for name, limit in limits.items() if name in COUNTED and not 1 <= limit <= 5}


def forbidden_faults(limits: Limits) -> list[FaultKind]:
    """The faults whose threshold is `false`."""
    return [kind for kind in FAULTS if limits.get(kind) is False]


def scored_limits(limits: Limits) -> dict[str, float | bool]:
    """The thresholds on scores that the judge gives."""
    others = {*counted_limits(limits), *forbidden_faults(limits)}
    return {name: limit for name, limit in limits.items() if name not in others}


def threshold_errors(limits: Limits, own: Collection[str], *, has_prompt: bool) -> dict[str, str]:
    """What is wrong with each threshold, given the team's own metrics and whether it has a prompt for metrics."""
    names = (name for name in scored_limits(limits) if name not in KNOWN)
    errors = {name: _other_threshold_error(name, limits[name], own, has_prompt) for name in names}
    return {name: error for name, error in errors.items() if error}


def _other_threshold_error(name: str, limit: float | bool, own: Collection[str], has_prompt: bool) -> str | None:
    if name in own:
        return _scale_error(name, "0-100", limit)
    # A project's prompt chooses its own names, and has Rasa's two kinds of metric.
    if has_prompt and not nearest(name, KNOWN, likeness=0.8):
        return _scale_error(name, "yes/no" if isinstance(limit, bool) else "1-5", limit)
    if name in FAULTS:
        return f'"{name}" is a fault; write false to forbid it, or remove it'
    if name in COUNTED:
        return f'"{name}" is counted from 0 to 100; write a number above 5, such as 80'
    return f'no metric "{name}"; {suggestion(name, [*_BUILT_IN, *own])}'


def _scale_error(name: str, scale: Scale, value: Any) -> str | None:
    if scale == "yes/no":
        return None if value is True else f'"{name}" is yes or no; write true to require it, or remove it'
    low, high = BOUNDS[scale]
    if isinstance(value, bool) or not isinstance(value, int | float) or not low <= value <= high:
        return f'the threshold of "{name}" must be a number from {low} to {high}'
    if scale == "0-100" and 0 < value < 1:
        return f'"{name}" is scored from 0 to 100; write {value * 100:g}, not {value:g}'
    return None


def _written_error(name: str, value: Any) -> str | None:
    """What can be told without the settings; `threshold_errors` tells the rest."""
    if name in KNOWN:
        return _scale_error(name, KNOWN[name].scale, value)
    if name in COUNTED and value is not True:
        return _scale_error(name, "0-100", value)
    return None if isinstance(value, int | float) else f'the threshold of "{name}" must be a number, true or false'


def parse_thresholds(data: Any) -> dict[str, float | bool]:
    if not isinstance(data, dict):
        raise ValueError('thresholds are a map from metric to score, such as "empathy: 75"')
    if errors := [problem(error, name) for name, value in data.items() if (error := _written_error(str(name), value))]:
        raise ValidationError.from_exception_data("thresholds", errors)
    limits = {str(name): value if isinstance(value, bool) else float(value) for name, value in data.items()}
    return limits | {kind: False for kind in FAULTS if limits.get(kind) == 0}


def parse_chosen_metric(data: Any) -> str | dict[str, str]:
    if isinstance(data, dict):
        return {str(name): _own_meaning(str(name), meaning) for name, meaning in data.items()}
    name = str(data)
    if name in (*COUNTED, *FAULTS):
        raise ValueError(f'"{name}" is not a score that the judge gives; put it under "thresholds"')
    if name not in METRICS and name not in GROUPS:
        own = f'to define it, write "{name}: what it means"'
        raise ValueError(f'no metric "{name}"; {suggestion(name, [*METRICS, *GROUPS])} ({own})')
    return name


def _own_meaning(name: str, meaning: Any) -> str:
    if name in (*_BUILT_IN, *GROUPS):
        raise ValueError(f'"{name}" is built in; give your own metric another name, or put a limit under "thresholds"')
    if not re.fullmatch(r"[\w-]{1,64}", name):
        raise ValueError(f'"{name}" cannot name a metric; use up to 64 letters, digits, "_" and "-"')
    if not isinstance(meaning, str) or not meaning.strip():
        raise ValueError(f'say in words what a high score for "{name}" means')
    return meaning.strip()


ChosenMetric = Annotated[str | dict[str, str], PlainValidator(parse_chosen_metric)]
"""The name of a built-in metric or group, or a map from the names of a team's own to their meanings."""
Thresholds = Annotated[dict[str, float | bool], PlainValidator(parse_thresholds)]
