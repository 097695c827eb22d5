"""How often the baseline gate blocks an unchanged suite, and how often it catches a real fall.

Run with: uv run python -m tests.benchmarks.gate_simulation
"""

from collections import Counter
from random import Random

from rasa_convsim.gate import compare
from rasa_convsim.results import Tally

SCENARIOS = 50
HEALTHY, FALLEN = 0.9, 0.5
CHECKS = ["a", "b", "c", "d"]


def tally(random, runs, pass_rate):
    """Each failed run fails one of the scenario's checks."""
    failures = Counter(random.choice(CHECKS) for _ in range(runs) if random.random() >= pass_rate)
    return Tally(passed=runs - failures.total(), failed=failures.total(), by_check=failures, checks=len(CHECKS))


def change(random, runs, pass_rate):
    return compare("any", tally(random, runs, HEALTHY), tally(random, runs, pass_rate), SCENARIOS).kind


def blocked(runs, suites, seed=0):
    """The shares of unchanged suites that are called regressed, and that get no verdict."""
    random = Random(seed)
    kinds = [{change(random, runs, HEALTHY) for _ in range(SCENARIOS)} for _ in range(suites)]
    regressed = sum("regressed" in each for each in kinds)
    return regressed / suites, sum("undecided" in each and "regressed" not in each for each in kinds) / suites


def caught(runs, trials, seed=0):
    """The share of falls in one scenario that are called regressed."""
    random = Random(seed)
    return sum(change(random, runs, FALLEN) == "regressed" for _ in range(trials)) / trials


if __name__ == "__main__":
    print("| Runs | False alarms | No verdict | Falls caught |\n|---|---|---|---|")
    for runs in (5, 7, 10, 20, 30, 40, 50, 60, 80):
        alarms, undecided = blocked(runs, suites=1000)
        print(f"| {runs} | {alarms:.1%} | {undecided:.1%} | {caught(runs, trials=5000):.0%} |")
