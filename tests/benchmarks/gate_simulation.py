"""How often the baseline gate blocks an unchanged suite, how often it catches a real fall, and with how many runs.

Run with: uv run python -m tests.benchmarks.gate_simulation
"""

from dataclasses import dataclass
from random import Random
from statistics import fmean

from rasa_convsim.results import ScenarioNotes
from tests.support.gate import brief, gate_for, run_id, settle

SLUGS = [f"scenario_{number}" for number in range(50)]
HEALTHY, FALLEN = 0.9, 0.5
CHECKS = ["a", "b", "c", "d"]


@dataclass(frozen=True)
class Figures:
    false_alarms: float
    no_verdict: float
    runs: float
    """On the branch, in an unchanged suite."""
    caught: float
    passed: float
    """The share of falls that get through. The rest have no verdict."""
    runs_with_a_fall: float


def measure(baseline_runs, runs, suites, falls, seed=0):
    """Play `suites` unchanged suites, and `falls` times the one scenario of a suite that has fallen."""
    random = Random(seed)
    planned = [run_id(slug, "", index) for slug in SLUGS for index in range(1, runs + 1)]

    def play(index, pass_rate):
        return brief("", index, None if random.random() < pass_rate else random.choice(CHECKS))

    def suite(pass_rate):
        """Each scenario's kind of change and its runs. Scenarios do not bear on each other, so all may fall at once."""
        before = {slug: [play(index, HEALTHY) for index in range(1, baseline_runs + 1)] for slug in SLUGS}
        gate = gate_for(before, planned, ScenarioNotes(extendable=True))
        for slug in SLUGS:
            first = [play(index, pass_rate) for index in range(1, runs + 1)]
            change, made = settle(gate, slug, first, lambda run: play(run.index, pass_rate), len(CHECKS))
            yield "blocks" if change.blocks else change.kind, made

    unchanged = [list(suite(HEALTHY)) for _ in range(suites)]
    kinds = [{kind for kind, _ in each} for each in unchanged]
    fallen = [each for _ in range(falls // len(SLUGS)) for each in suite(FALLEN)]
    total = fmean(sum(made for _, made in each) for each in unchanged)
    return Figures(
        false_alarms=fmean("blocks" in each for each in kinds),
        no_verdict=fmean("undecided" in each and "blocks" not in each for each in kinds),
        runs=total,
        caught=fmean(kind == "blocks" for kind, _ in fallen),
        passed=fmean(kind not in ("blocks", "undecided") for kind, _ in fallen),
        runs_with_a_fall=total - total / len(SLUGS) + fmean(made for _, made in fallen),
    )


if __name__ == "__main__":
    print("| Baseline runs | `--runs` | False alarms | No verdict | Falls caught | Falls that pass | Runs in all |")
    print("|---|---|---|---|---|---|---|")
    for baseline_runs, runs in ((10, 8), (20, 8), (30, 8), (50, 8)):
        got = measure(baseline_runs, runs, suites=1000, falls=5000)
        shares = f"{got.false_alarms:.1%} | {got.no_verdict:.1%} | {got.caught:.0%} | {got.passed:.0%}"
        print(f"| {baseline_runs} | {runs} | {shares} | {got.runs_with_a_fall:.0f} |", flush=True)
