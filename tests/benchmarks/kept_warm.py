"""One scenario again with `--keep-warm`, beside the same from cold. Each is a whole command.

Run from the repository: python -m tests.benchmarks.kept_warm [ROUNDS]
"""

import os
import sys
import time
from statistics import median

from tests.benchmarks.workloads import allow_bytecode, load, scratch_suite, script


def seconds(suite, *flags):
    began = time.perf_counter()
    done = suite.command("test", *flags)
    if done.returncode:
        raise SystemExit(done.stdout + done.stderr)
    return time.perf_counter() - began


def main(rounds=3):
    allow_bytecode()
    with scratch_suite() as suite:
        # A folder of its own, so that an assistant which the user keeps warm is neither used nor stopped.
        os.environ["CONVSIM_WARM_DIR"] = str(suite.root / "warm")
        suite.scenario(steps=script(10))
        try:
            seconds(suite, "--keep-warm")
            times = [(seconds(suite), seconds(suite, "--keep-warm")) for _ in range(rounds)]
        finally:
            suite.command("cool")
    cold, warm = map(median, zip(*times, strict=True))
    print(f"Cold {cold:.2f} s, warm {warm:.2f} s: {warm / cold:.3f} of the time. {load()}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
