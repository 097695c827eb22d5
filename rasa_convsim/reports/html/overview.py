"""The suite as the overview shows it, gathered while the runs stream past."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

from rasa_convsim.conversation import show_value
from rasa_convsim.gate.intervals import wilson
from rasa_convsim.reports.behaviour import change_place, change_title, diff_headline
from rasa_convsim.reports.exploration import exploration_verdict
from rasa_convsim.reports.html.embedding import View
from rasa_convsim.reports.html.exploration import exploration_view
from rasa_convsim.reports.html.figures import Metrics, ReplyTimes
from rasa_convsim.reports.words import VERDICTS, caveats, gate_word, tally
from rasa_convsim.results import BehaviourDiff, Manifest, RunResult, ScenarioResult, SuiteResult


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

    def add(self, run: RunResult, line: View) -> None:
        """Note a run. The page finds its details by the order of these calls."""
        self._runs.append(line)
        tags = run.scenario.get("tags")
        self._tags[run.scenario_slug] = list(map(str, tags)) if isinstance(tags, list) else []
        if not (run.replaced or line["repeat"]):
            self._metrics.add(run)
            self._times.add(run, line["link"])

    def view(self) -> View:
        """What the page needs at its start; ask once all runs are added."""
        suite, usage, found = self.suite, self.suite.usage, self.suite.exploration
        shares = [{"role": role, **share.model_dump()} for role, share in usage.by_role.items()]
        return {
            "name": self.name,
            "exitCode": suite.exit_code,
            "verdict": exploration_verdict(found) if found else gate_word(suite).capitalize(),
            "shard": suite.shard,
            "exploration": found and exploration_view(found),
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
            "diff": suite.diff and _diff(suite.diff),
            "initialValues": [(name, show_value(value)) for name, value in self.manifest.initial_values.items()],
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
            "inARow": scenario.in_a_row,
        }


def _diff(diff: BehaviourDiff) -> View:
    """Each change with its first conversation as the example, and the way to the others."""
    changes = [
        {
            "title": change_title(change),
            "place": change_place(change),
            "example": change.runs[0].model_dump(include={"user", "difference"}),
            "runs": [
                {
                    "link": "/".join(filter(None, (run.slug, run.variant, str(run.index)))),
                    "beside": "replay" if run.replayed else "baseline",
                    "turn": run.difference.turn,
                }
                for run in change.runs
            ],
        }
        for change in diff.changes
    ]
    return {"headline": diff_headline(diff), "changes": changes, "changedFiles": diff.changed_files}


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
