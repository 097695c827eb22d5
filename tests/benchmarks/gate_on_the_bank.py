"""Whether one run of each sample scenario, against a baseline of one run, blocks each defect and nothing else.

Run from the repository: python -m tests.benchmarks.gate_on_the_bank [UNCHANGED_SUITES]
"""

import os
import runpy
import sys
import tempfile
from pathlib import Path

from tests.support.suites import BANK, Suite


def exit_code(suite, baseline, defect):
    os.environ["BANK_DEFECT"] = defect
    return suite.run(baseline=baseline).exit_code


def main(unchanged=100):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["BANK_DEFECT"] = ""
        suite = Suite(Path(folder).resolve(), BANK)
        suite.samples()
        baseline = Path(suite.run().results_dir)
        defects = runpy.run_path(str(BANK / "actions" / "defects.py"))["DEFECTS"]
        codes = {defect: exit_code(suite, baseline, defect) for defect in defects}
        print("\n".join(f"{defect:20} exit {code}" for defect, code in codes.items()), flush=True)
        passed = sum(exit_code(suite, baseline, "") == 0 for _ in range(unchanged))
        print(f"{passed} of {unchanged} unchanged suites exit 0")
    return set(codes.values()) == {1} and passed == unchanged


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
