"""A suite's result, derived from its saved files alone."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rasa_convsim.errors import UsageError, shown
from rasa_convsim.gate.behaviour import DiffBuilder
from rasa_convsim.gate.coverage import Part, coverage_of, parts_reached, shortfall
from rasa_convsim.gate.failures import newly_failed
from rasa_convsim.gate.regressions import BaselineGate
from rasa_convsim.gate.stats import causes, figures
from rasa_convsim.gate.verdicts import Standing, exit_code
from rasa_convsim.llm import Usage
from rasa_convsim.results import (
    Baseline,
    BehaviourDiff,
    BriefRun,
    Change,
    Manifest,
    ResultsFolder,
    RunId,
    RunSummary,
    ScenarioResult,
    SuiteResult,
    Twin,
)
from rasa_convsim.results.exploration import Exploration

INTERRUPTED = 130
CHANGED = "The assistant's behaviour has changed, and --fail-on-change is given."


def summarise(
    folder: ResultsFolder,
    wall_clock_s: float,
    *,
    interrupted: bool = False,
    manifest: Manifest | None = None,
    warnings: Sequence[str] = (),
    twins: Callable[[RunId], Twin | None] | None = None,
) -> SuiteResult:
    """Put the folder's runs to the gate that its manifest, or the one given, describes. `twins` replaces its own."""
    manifest = manifest or folder.manifest()
    saved = _read(folder, manifest, twins or folder.twin)
    attempts, names = saved.attempts, saved.names
    standings = _standings(manifest, attempts)
    changes = _changes(manifest, standings, saved.brief)
    before = manifest.baseline.scenarios if manifest.baseline else {}
    scenarios = []
    for slug, standing in standings.items():
        verdict, reason = standing.verdict(changes.get(slug), before.get(slug))
        result = ScenarioResult(
            slug=slug,
            name=names.get(slug) or standing.notes.name or slug,
            file=standing.notes.file,
            passed=verdict == "passed",
            verdict=verdict,
            reason=reason,
            runs=tuple(standing.runs),
            replaced_runs=tuple(run for run in attempts[slug] if run.replaced),
            repeats=tuple(standing.repeats),
            **figures(standing.runs),
        )
        scenarios.append(result)
    code = INTERRUPTED if interrupted else exit_code(scenario.verdict for scenario in scenarios)
    coverage = coverage_of(manifest.inventory, saved.reached)
    # Runs that erred, or that belong to another shard, might have reached the rest.
    if code == 0 and manifest.shard is None and (too_little := shortfall(coverage, manifest.policy.min_coverage)):
        code, warnings = 1, [*warnings, too_little]
    if code in (0, 3) and manifest.policy.fail_on_change and saved.diff:
        code, warnings = _on_change(saved.diff, code, warnings, is_shard=manifest.shard is not None)
    suite = SuiteResult(
        passed=code == 0,
        exit_code=code,
        results_dir=shown(folder.path),
        report_url=folder.report.as_uri(),
        seed=manifest.seed,
        usage=sum((run.usage for runs in attempts.values() for run in runs), Usage()),
        unjudged_criteria=sum(run.unjudged_criteria for scenario in scenarios for run in scenario.runs),
        warnings=(*manifest.warnings, *warnings),
        wall_clock_s=round(wall_clock_s, 3),
        coverage=coverage,
        filtered=manifest.filtered or manifest.shard is not None,
        shard=(manifest.shard.index, manifest.shard.count) if manifest.shard else None,
        causes=tuple(causes(scenarios)),
        baseline=manifest.baseline.source if manifest.baseline else None,
        changes=tuple(changes.values()),
        diff=saved.diff,
        scenarios=tuple(scenarios),
    )
    return _as_explored(suite, manifest.exploration) if manifest.exploration else suite


def _as_explored(suite: SuiteResult, found: Exploration) -> SuiteResult:
    """The suite with the verdict of `explore`. Its other conversations only show coverage, and nothing has a rate."""
    no_rate: dict[str, object] = {"pass_rate": None, "interval": None, "pass_hat_k": {}}
    findings = tuple(scenario.model_copy(update=no_rate) for scenario in suite.scenarios if scenario.file)
    explored = {
        "passed": found.passed,
        "exit_code": found.exit_code,
        "exploration": found.model_copy(update={"results_dir": suite.results_dir}),
        "warnings": (*suite.warnings, *filter(None, [found.coverage_shortfall])),
        "causes": tuple(causes(findings)),
        "scenarios": findings,
    }
    return suite.model_copy(update=explored)


def _on_change(diff: BehaviourDiff, code: int, warnings: Sequence[str], *, is_shard: bool) -> tuple[int, Sequence[str]]:
    """The exit code under `--fail-on-change`, and the warnings with its reason."""
    if diff.changes:
        return 1, [*warnings, CHANGED]
    if code == 0 and (diff.not_compared or not (diff.compared or is_shard)):
        return 3, [*warnings, "--fail-on-change has no verdict, since conversations could not be compared."]
    return code, warnings


def read_baseline(path: Path) -> Baseline:
    """An earlier suite's counted runs, in brief."""
    folder = ResultsFolder(path.resolve())
    manifest = folder.manifest()
    # Extra runs were made because of bad results, so they are no fair sample.
    manifest = manifest.model_copy(update={"runs": manifest.planned_runs, "baseline": None})
    saved = _read(folder, manifest, folder.twin)
    tallies = {
        slug: standing.tally.model_copy(update={"runs": tuple(run for run in saved.brief[slug] if run.counts)})
        for slug, standing in _standings(manifest, saved.attempts).items()
    }
    if not any(tally.counted for tally in tallies.values()):
        raise UsageError(f"{shown(folder.path)} holds no run that passed or failed, so it cannot be a baseline")
    return Baseline(source=shown(folder.path), scenarios=tallies, seed=manifest.seed, sources=manifest.sources)


@dataclass
class _Saved:
    """What is kept of the runs, which are too many to hold whole."""

    attempts: dict[str, list[RunSummary]] = field(default_factory=lambda: defaultdict(list))
    brief: dict[str, list[BriefRun]] = field(default_factory=lambda: defaultdict(list))
    names: dict[str, str] = field(default_factory=dict)
    reached: set[Part] = field(default_factory=set)
    diff: BehaviourDiff | None = None


def _read(folder: ResultsFolder, manifest: Manifest, twins: Callable[[RunId], Twin | None]) -> _Saved:
    saved, baseline = _Saved(), manifest.baseline
    # The first release kept too little of a baseline to say which runs have twins.
    diff = DiffBuilder(manifest, baseline) if baseline and baseline.seed is not None else None
    extra = {(each.run.slug, each.run.variant, each.run.index) for each in manifest.extra_runs}
    for run in folder.runs(manifest):
        summary, brief = folder.summary_of(run), BriefRun.of(run)
        if baseline and (new := newly_failed(baseline.runs_of(run.id), brief)):
            new_first = tuple(sorted(run.failures, key=lambda each: each.key not in new))
            summary = summary.model_copy(update={"newly_fails": True, "failures": new_first})
        saved.attempts[run.scenario_slug].append(summary)
        if not run.replaced:
            saved.brief[run.scenario_slug].append(brief)
            if diff and baseline and baseline.has(run.id) and (run.id.slug, run.variant, run.run_index) not in extra:
                diff.add(run, summary, twins(run.id))
        saved.names[run.scenario_slug] = run.name
        saved.reached.update(parts_reached(run.conversation))
    saved.diff = diff.result() if diff else None
    return saved


def _standings(manifest: Manifest, attempts: Mapping[str, list[RunSummary]]) -> dict[str, Standing]:
    # Runs that stopped early may have stopped at an old failure, short of a new one.
    policy = manifest.policy.model_copy(update={"stop_early": False}) if manifest.baseline else manifest.policy
    repeats = {(each.run.slug, each.run.variant, each.run.index) for each in manifest.extra_runs if each.repeats}
    planned = Counter(run.slug for run in manifest.runs if (run.slug, run.variant, run.index) not in repeats)
    final = {slug: [run for run in attempts[slug] if not run.replaced] for slug in planned}
    return {
        slug: Standing(
            runs=[run for run in runs if (slug, run.variant, run.index) not in repeats],
            repeats=[run for run in runs if (slug, run.variant, run.index) in repeats],
            planned=planned[slug],
            policy=policy,
            notes=manifest.notes(slug),
            scenario_hash=manifest.scenario_hashes.get(slug, ""),
        )
        for slug, runs in final.items()
    }


def _changes(
    manifest: Manifest, standings: Mapping[str, Standing], runs: Mapping[str, list[BriefRun]]
) -> dict[str, Change]:
    if manifest.baseline is None:
        return {}
    gate = BaselineGate(manifest, manifest.baseline)
    changes = [gate.compare(slug, runs[slug], each.tally.checks).change for slug, each in standings.items()]
    return {change.slug: change for change in (*changes, *gate.gone())}
