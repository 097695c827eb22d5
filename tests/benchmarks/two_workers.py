"""Two workers beside one, on scripted turns.

Run from the repository: python -m tests.benchmarks.two_workers [CONVERSATIONS]
"""

import sys

from tests.benchmarks.workloads import load, scratch_suite, script, timed


def turns_per_second(workers, conversations):
    spent = timed(runs=conversations, workers=workers, parallel=8)
    rate, runner_ms = spent.turns / spent.seconds, 1000 * spent.runner_cpu_s / spent.turns
    print(f"--workers {workers}: {rate:.1f} turns/s; the runner takes {runner_ms:.2f} ms of CPU a turn")
    return rate


def main(conversations=200):
    with scratch_suite() as suite:
        suite.scenario(steps=script(10))
        one, two = (turns_per_second(workers, conversations) for workers in (1, 2))
    print(f"{two / one:.2f} times. {load()}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
