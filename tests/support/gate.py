"""The real gate, put to made-up runs."""

from functools import cache

from rasa_convsim.gate import BaselineGate
from rasa_convsim.results import Baseline, BriefRun, Manifest, Policy, RunId, Tally


@cache
def run_id(slug, variant, index):
    return RunId(slug=slug, variant=variant, index=index)


@cache
def brief(variant, index, check=None, message=""):
    """A run that failed this check, or else passed."""
    failures = {check: (message,)} if check else {}
    return BriefRun(variant=variant, index=index, outcome="failed" if check else "passed", failures=failures)


def gate_for(before, planned, notes, seed=0):
    """The gate of a suite with these planned runs. `before` has each slug's runs in the baseline, whose seed is 0."""
    passed = {slug: sum(run.passed for run in runs) for slug, runs in before.items()}
    tallies = {
        slug: Tally(passed=passed[slug], failed=len(runs) - passed[slug], runs=runs) for slug, runs in before.items()
    }
    baseline = Baseline(source="main", scenarios=tallies, seed=0)
    plain = {"created": "", "convsim_version": "", "settings_hash": "", "scenario_hashes": {}, "policy": Policy()}
    manifest = Manifest(seed=seed, runs=planned, scenarios=dict.fromkeys(before, notes), **plain)
    return BaselineGate(manifest, baseline)


def settle(gate, slug, runs, play, checks=4):
    """Make every further run that the gate asks for, as the runner does. The change, and how many runs it took."""
    runs = list(runs)
    while (comparison := gate.compare(slug, runs, checks)).next_runs:
        gate.add(comparison.next_runs)
        runs += [play(extra.run) for extra in comparison.next_runs]
    return comparison.change, len(runs)
