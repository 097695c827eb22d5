"""The cost of a turn in a conversation of 300, beside that in ten of 30.

Run from the repository: python -m tests.benchmarks.long_conversation [THE SMALLER NUMBER]
"""

import sys

from tests.benchmarks.workloads import load, scratch_suite, script, timed


def cost(suite, turns, runs):
    """Milliseconds of CPU for each turn: the runner's, and that of the threads where Rasa and the actions run."""
    suite.scenario(steps=script(turns), max_turns=turns)
    spent = timed(runs=runs, parallel=1)
    return 1000 * spent.runner_cpu_s / spent.turns, 1000 * (spent.cpu_s - spent.runner_cpu_s) / spent.turns


def main(turns=30):
    with scratch_suite() as suite:
        cost(suite, 10, runs=1)
        short, long = cost(suite, turns, runs=10), cost(suite, 10 * turns, runs=1)
    for whose, few, many in zip(("Ours", "Rasa's and the actions'"), short, long, strict=True):
        print(f"{whose}: {few:.2f} ms a turn at {turns} turns, {many:.2f} ms at {10 * turns}: {many / few:.2f} times")
    print(f"{load()}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
