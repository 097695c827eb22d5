"""100 simulated and judged conversations at once, beside LangWatch Scenario and DeepEval.

Run from the repository: python -m tests.benchmarks.peers PYTHON [CONVERSATIONS [SIDE ...]]
PYTHON is that of an environment with `langwatch-scenario` and `deepeval`.
"""

import sys

from tests.benchmarks.simulators.contest import sides
from tests.benchmarks.simulators.errand import EXCHANGES
from tests.benchmarks.workloads import load

WAIT_S = 0.2


def main(python, conversations="100", *names):
    ours, our_cpu, floor = None, None, (len(EXCHANGES) + 1) * WAIT_S
    for side in (side for side in sides(python) if not names or side.name in names):
        # One conversation comes first, so that no side's imports are timed.
        figures, _ = side.run(WAIT_S, 1, int(conversations))
        seconds, cpu = figures["seconds"], figures["cpu_s"]
        ours, our_cpu = ours or seconds, our_cpu or cpu
        print(f"{side.name}: {seconds:.2f} s, {seconds / ours:.2f} times ours; {cpu:.2f} s of CPU, {cpu / our_cpu:.2f}")
    print(f"Waiting alone takes {floor:.1f} s; ours takes {ours / floor:.2f} times that. {load()}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
