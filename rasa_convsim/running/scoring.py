"""The judge's scores against thresholds, and as a run's assessment. All pure."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from rasa_convsim.judge import JudgeResponse, Score
from rasa_convsim.judge.answers import ConversationFault
from rasa_convsim.results import Assessment, CheckResult
from rasa_convsim.results.assessment import ComparedAnswer, MetricScore
from rasa_convsim.running.questions import fault_label
from rasa_convsim.scenario.metrics import BOT_QUALITY, BOUNDS, GROUPS, KNOWN, RASA_SCALES, Limits

_CLOSE = 0.05
"""As a share of the scale."""


def spelt_out(names: Iterable[str]) -> tuple[str, ...]:
    """Metrics, with each group's members in its place."""
    return tuple(dict.fromkeys(member for name in names for member in GROUPS.get(name, (name,))))


def with_bot_quality(scores: Mapping[str, Score]) -> dict[str, Score]:
    """The scores and, as in Rasa, the mean of those of its scales that are there."""
    parts = {name: scores[name].value for name in RASA_SCALES if name in scores and scores[name].scale == "1-5"}
    if not parts:
        return dict(scores)
    return {
        **scores,
        BOT_QUALITY.name: Score(round(fmean(parts.values()), 2), "1-5", f"the mean of {', '.join(parts)}"),
    }


def fits(name: str, limit: float | bool, score: Score | None) -> bool:
    """Whether there is a score on the scale for which the threshold was written."""
    if score is None:
        return False
    return score.scale == KNOWN[name].scale if name in KNOWN else (score.scale == "yes/no") == (limit is True)


def threshold_result(name: str, limit: float | bool, score: Score | None, *, reached: bool) -> CheckResult:
    """The check; with no score it is undecided."""
    label = name if limit is True else f"{name} {'<=' if _lower_is_better(name) else '>='} {limit:g}"
    if score is None or not fits(name, limit, score):
        return CheckResult(kind="threshold", label=label, status="not_judged" if reached else "not_reached")

    def passes(value: float) -> bool:
        return value <= limit if _lower_is_better(name) else value >= limit

    low, high = BOUNDS[score.scale]
    shown, caution = _metric(name, score, limit).shown, None
    if len(set(map(passes, score.votes))) > 1:
        caution = f"the votes fell on both sides of the threshold: {', '.join(f'{v:g}' for v in score.votes)}"
    elif limit is not True and round(abs(score.value - limit) / (high - low), 6) <= _CLOSE:
        caution = f"{shown} is close to the threshold"
    status = "holds" if passes(score.value) else "unmet"
    return CheckResult(
        kind="threshold", label=label, status=status, message=f"{shown}: {score.reason}", caution=caution
    )


def with_faults(checks: Sequence[CheckResult], faults: Sequence[ConversationFault]) -> list[CheckResult]:
    """The checks, and the faults that the judge listed: each is a warning, unless a threshold forbids it."""
    results = list(checks)
    for fault in faults:
        label = fault_label(fault.kind)
        ruled = next((check for check in results if (check.kind, check.label) == ("threshold", label)), None)
        listed = CheckResult(
            kind="threshold",
            label=label if ruled else fault.kind,
            status="unmet",
            message=fault.reason,
            turn=max(fault.turns, default=None),
            cited_turns=fault.turns,
            gates=ruled is not None,
        )
        if ruled is None:
            results.append(listed)
        elif ruled.status != "unmet":
            results[results.index(ruled)] = listed
    return results


def assessment_of(
    response: JudgeResponse, limits: Limits, answers: Sequence[ComparedAnswer], error: str | None
) -> Assessment | None:
    """The scores, summary and faults that a result keeps; None where there are none."""
    scores = response.scores
    done, quality = scores.get("task_completion"), scores.get(BOT_QUALITY.name)
    assessment = Assessment(
        task_completion=bool(done.value) if done and done.scale == "yes/no" else None,
        scale_metrics={
            name: each.value for name, each in scores.items() if each.scale == "1-5" and each is not quality
        },
        bot_quality=quality.value if quality else None,
        metrics=tuple(_metric(name, score, limits.get(name)) for name, score in scores.items()),
        summary=response.summary,
        faults=response.faults,
        answers=tuple(answers),
        error=error,
    )
    return None if assessment == Assessment() else assessment


def _metric(name: str, score: Score, limit: float | None) -> MetricScore:
    return MetricScore(
        name=name,
        score=score.value,
        scale=score.scale,
        reason=score.reason,
        lower_is_better=_lower_is_better(name),
        threshold=None if limit is None else float(limit),
    )


def _lower_is_better(name: str) -> bool:
    return name in KNOWN and KNOWN[name].lower_is_better
