"""100 simulated and judged conversations at once, beside LangWatch Scenario and DeepEval.

Run from the repository: python -m tests.benchmarks.peers PYTHON [CONVERSATIONS]
PYTHON is that of an environment with `langwatch-scenario` and `deepeval`.
"""

import sys

from tests.benchmarks.simulators.contest import sides
from tests.benchmarks.simulators.errand import EXCHANGES
from tests.benchmarks.workloads import load

WAIT_S = 0.2


def main(python, conversations="100"):
    ours, floor = None, (len(EXCHANGES) + 1) * WAIT_S
    for side in sides(python):
        # One conversation comes first, so that no side's imports are timed.
        figures, _ = side.run(WAIT_S, 1, int(conversations))
        seconds = figures["seconds"]
        ours = ours or seconds
        print(f"{side.name}: {seconds:.2f} s, {figures['cpu_s']:.2f} s of CPU, {seconds / ours:.2f} times ours")
    print("The target is 5 times for a peer as it comes, and above 1 for one that is tuned.")
    print(f"Waiting alone takes {floor:.1f} s; ours takes {ours / floor:.2f} times that, and the aim is 2. {load()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
