"""2,000 runs beside 200: time after start-up, and peak memory, on the default pipeline with messages that differ.

Run from the repository: python -m tests.benchmarks.many_runs [THE SMALLER NUMBER]
"""

import resource
import sys

from tests.benchmarks.workloads import in_new_process, load, never_repeating, scratch_suite, script, timed

_PER_MB = 1024**2 if sys.platform == "darwin" else 1024


def measure(runs):
    """The assistant gets a host process, or Rasa's size would hide any growth of ours."""
    with scratch_suite("default") as suite, never_repeating():
        suite.scenario(steps=script(4, "default"))
        seconds = timed(runs=runs, rasa_python=sys.executable).seconds
    own, host = (resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return seconds, (own + host) / _PER_MB, own / _PER_MB


def shown(runs):
    figures = in_new_process(measure, runs)
    print("{} runs: {:.1f} s, {:.0f} MB, of which {:.0f} MB are the runner's".format(runs, *figures))
    return figures


def main(runs=200):
    few, many = shown(runs), shown(10 * runs)
    seconds, memory, own = (large / small for small, large in zip(few, many, strict=True))
    print(f"{seconds:.1f} times the time, {memory:.2f} times the memory.")
    print(f"The runner alone: {own:.2f} times the memory. {load()}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
