"""The suite as the overview shows it, gathered while the runs stream past."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from urllib.parse import quote

from rasa_convsim.gate.intervals import wilson
from rasa_convsim.reports.html.figures import Metrics, ReplyTimes
from rasa_convsim.reports.html.turns import View
from rasa_convsim.reports.words import VERDICTS, caveats, tally
from rasa_convsim.results import Manifest, RunResult, ScenarioResult, SuiteResult


@dataclass
class Overview:
    """Keeps a line about each run, and the figures that no summary holds."""

    name: str
    suite: SuiteResult
    manifest: Manifest
    _runs: list[View] = field(default_factory=list)
    _tags: dict[str, list[str]] = field(default_factory=dict)
    _metrics: Metrics = field(default_factory=Metrics)
    _times: ReplyTimes = field(default_factory=ReplyTimes)

    def add(self, run: RunResult) -> None:
        """Note a run. The page finds its details by the order of these calls."""
        link = quote(run.anchor, errors="replace")
        first = run.failures[0] if run.failures else None
        self._runs.append(
            {
                "link": link,
                "slug": run.scenario_slug,
                "variant": run.variant,
                "labels": list(run.variant_labels.items()),
                "index": run.run_index,
                "attempt": run.attempt,
                "replaced": run.replaced or None,
                "outcome": run.outcome,
                "reason": run.reason,
                "check": first.key if first else None,
                "warnings": list(dict.fromkeys(each.key for each in run.warnings)),
            }
        )
        tags = run.scenario.get("tags")
        self._tags[run.scenario_slug] = list(map(str, tags)) if isinstance(tags, list) else []
        if not run.replaced:
            self._metrics.add(run)
            self._times.add(run, link)

    def view(self) -> View:
        """What the page needs at its start; ask once all runs are added."""
        suite, usage = self.suite, self.suite.usage
        shares = [{"role": role, **share.model_dump()} for role, share in usage.by_role.items()]
        return {
            "name": self.name,
            "exitCode": suite.exit_code,
            "tally": tally(suite),
            "about": self._about(),
            "warnings": suite.warnings,
            "notes": caveats(suite, bill=False),
            "notMade": len(self.manifest.runs) - sum(len(each.runs) + len(each.repeats) for each in suite.scenarios),
            "causes": [cause.model_dump(exclude={"inspector_url"}) for cause in suite.causes],
            "scenarios": [self._scenario(scenario) for scenario in suite.scenarios],
            "runs": self._runs,
            "baseline": suite.baseline and PureWindowsPath(suite.baseline).name,  # It splits on either slash.
            "changes": [change.model_dump() for change in suite.changes],
            "breakdown": _breakdown(suite),
            "metrics": self._metrics.view(),
            "replyTimes": self._times.view(),
            "bill": usage.model_dump(exclude={"by_role"}) | {"shares": shares},
            "coverage": [each.model_dump() for each in suite.coverage],
        }

    def _about(self) -> list[str]:
        manifest = self.manifest
        parts = (
            manifest.created.replace("T", " ").replace("Z", " UTC"),
            manifest.rasa_version and f"Rasa {manifest.rasa_version}",
            f"seed\N{NO-BREAK SPACE}{manifest.seed}",
            "strict" if manifest.policy.strict else None,
        )
        return [part for part in parts if part]

    def _scenario(self, scenario: ScenarioResult) -> View:
        return {
            **scenario.model_dump(include={"slug", "name", "verdict", "reason", "interval", "flaky"}),
            "word": VERDICTS[scenario.verdict],
            "tags": self._tags.get(scenario.slug, []),
            "passed": scenario.count("passed"),
            "counted": scenario.count("passed", "failed", "exhausted"),
            "inARow": max(scenario.pass_hat_k.items(), default=None),
        }


def _breakdown(suite: SuiteResult) -> list[View]:
    """Pass rates over all scenarios by each thing that varies, such as the persona; the worst value first."""
    passed: dict[str, Counter[str]] = defaultdict(Counter)
    counted: dict[str, Counter[str]] = defaultdict(Counter)
    for scenario in suite.scenarios:
        for name, rates in scenario.breakdown.items():
            passed[name].update({value: rate.passed for value, rate in rates.items()})
            counted[name].update({value: rate.counted for value, rate in rates.items()})
    return [{"name": name, "rates": _rates(passed[name], counted[name])} for name in counted]


def _rates(passed: Counter[str], counted: Counter[str]) -> list[View]:
    return [
        {"value": value, "passed": passed[value], "counted": runs, "interval": wilson(passed[value], runs)}
        for value, runs in sorted(counted.items(), key=lambda each: passed[each[0]] / each[1])
    ]
