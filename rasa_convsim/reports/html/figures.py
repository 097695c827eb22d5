"""Reply times and metrics over all runs, kept as counts of each value."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from itertools import accumulate

from rasa_convsim.reports.html.embedding import View
from rasa_convsim.results import RunResult

_EDGES_MS = (0, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000)


class ReplyTimes:
    """How long the assistant took over each user message."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self._slowest: View = {"ms": -1}

    def add(self, run: RunResult, link: str) -> None:
        for turn in run.transcript:
            if turn.user and turn.latency_ms is not None:
                ms = max(0, round(turn.latency_ms))
                self._counts[ms] += 1
                if ms > self._slowest["ms"]:
                    self._slowest = {"ms": ms, "link": link, "turn": turn.number}

    def view(self) -> View | None:
        if not self._counts:
            return None
        bins = Counter(bisect_right(_EDGES_MS, ms) - 1 for ms in self._counts.elements())
        return {
            "median": self._percentile(50),
            "p95": self._percentile(95),
            "slowest": self._slowest,
            "bins": [(_EDGES_MS[index], bins[index]) for index in range(min(bins), max(bins) + 1)],
        }

    def _percentile(self, percent: int) -> int:
        rank, times = math.ceil(self._counts.total() * percent / 100), sorted(self._counts)
        reached = accumulate(self._counts[ms] for ms in times)
        return next(ms for ms, count in zip(times, reached, strict=True) if count >= rank)


class Metrics:
    """Judged and counted scores. Scenarios that hold one metric to different thresholds are kept apart."""

    def __init__(self) -> None:
        self._scores: dict[tuple[str, str, bool, float | None], Counter[float]] = defaultdict(Counter)

    def add(self, run: RunResult) -> None:
        for each in run.assessment.metrics if run.assessment else ():
            self._scores[each.name, each.scale, each.lower_is_better, each.threshold][each.score] += 1
        tools = {f"tool_{name}": None if share is None else share * 100 for name, share in run.measures.tools or ()}
        for name, score in {
            "efficiency": run.measures.efficiency,
            "retention": run.measures.retention,
            **tools,
        }.items():
            if score is not None:
                self._scores[name, "0-100", False, None][score] += 1

    def view(self) -> list[View]:
        views = [_metric(*key, scores) for key, scores in self._scores.items()]
        return sorted(views, key=lambda view: (-view["missed"], view["threshold"] is None))


def _metric(name: str, scale: str, lower_is_better: bool, threshold: float | None, scores: Counter[float]) -> View:
    def misses(score: float) -> bool:
        return threshold is not None and (score > threshold if lower_is_better else score < threshold)

    return {
        "name": name,
        "scale": scale,
        "lower_is_better": lower_is_better,
        "threshold": threshold,
        "score": sum(scores.elements()) / scores.total(),
        "range": (min(scores), max(scores)),
        "runs": scores.total(),
        "missed": sum(map(misses, scores.elements())),
    }
