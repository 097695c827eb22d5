"""What repeated runs show, beyond the verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from rasa_convsim.gate.intervals import pass_hat_k, wilson
from rasa_convsim.results import Cause, Rate, RunSummary, ScenarioResult

_KS = (1, 3, 5, 10)


def figures(runs: Sequence[RunSummary]) -> dict[str, Any]:
    """A scenario's statistics, by their names in its result."""
    counted = [run for run in runs if run.outcome in ("passed", "failed", "exhausted")]
    if not counted:
        return {"pass_rate": None}
    rate = _rate(counted)
    by_variant = _grouped([(run.variant, run) for run in counted])
    by_label = _grouped([(name, run) for run in counted for name in run.variant_labels])
    return {
        "pass_rate": rate.passed / rate.counted,
        "interval": tuple(round(bound, 4) for bound in wilson(rate.passed, rate.counted)),
        "pass_hat_k": {k: round(pass_hat_k(rate.passed, rate.counted, k), 4) for k in _KS if k <= rate.counted},
        # One persona that always fails beside one that always passes is a fault, not flakiness.
        "flaky": any(0 < each.passed < each.counted for each in by_variant.values()),
        "mean_turns": round(fmean(run.turns for run in counted), 1),
        "goals": Counter(run.goal for run in counted if run.goal),
        "metrics": {
            name: round(fmean(run.metrics[name] for run in counted if name in run.metrics), 2)
            for name in dict.fromkeys(name for run in counted for name in run.metrics)
        },
        "breakdown": {
            name: _grouped([(run.variant_labels[name], run) for run in counted if name in run.variant_labels])
            for name in by_label
        },
    }


def causes(scenarios: Sequence[ScenarioResult]) -> list[Cause]:
    """Failed runs grouped by their first failure, from which most others follow; new, then common ones first."""
    groups: dict[str, list[tuple[str, RunSummary]]] = defaultdict(list)
    for scenario in scenarios:
        for run in scenario.runs:
            if run.failures:
                first = run.failures[0]
                # A crash is one fault wherever it shows. Two scenarios may fail one check for two reasons.
                groups[first.key if first.is_crash else f"{scenario.slug}/{first.key}"].append((scenario.slug, run))
    return [
        Cause(
            check=group[0][1].failures[0].key,
            message=group[0][1].failures[0].message,
            runs=len(group),
            scenarios=tuple(dict.fromkeys(slug for slug, _ in group)),
            inspector_url=group[0][1].inspector_url,
        )
        for group in sorted(groups.values(), key=lambda runs: (not any(run.newly_fails for _, run in runs), -len(runs)))
    ]


def _grouped(keyed: Sequence[tuple[str, RunSummary]]) -> dict[str, Rate]:
    groups: dict[str, list[RunSummary]] = defaultdict(list)
    for key, run in keyed:
        groups[key].append(run)
    return {key: _rate(runs) for key, runs in groups.items()}


def _rate(counted: Sequence[RunSummary]) -> Rate:
    return Rate(passed=sum(run.outcome == "passed" for run in counted), counted=len(counted))
