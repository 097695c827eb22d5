"""How surely and how fast `explore` finds the sample bank's defects.

Run from the repository: python -m tests.benchmarks.explore_defects [--runs N] [SEED ...]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from rasa_convsim.api.explore import ExploreOptions, explore
from tests.support.suites import BANK, Suite

KINDS = {
    "ignored_correction": "correction",
    "repeated_question": "asked_again",
    "crashing_action": "crash",
    "inescapable_form": "inescapable",
    "silent_action": "silence",
    "unfilled_response": "placeholder",
    "needless_fallback": "fallback",
}


def outcomes(suite, found, defect):
    """Those of the saved findings, under strict and with seeds of their own."""
    os.environ["BANK_DEFECT"] = defect
    result = suite.run(scenarios=[each.scenario_file for each in found.findings], runs=3, strict=True)
    return {run.outcome for scenario in result.scenarios for run in scenario.runs}


def measure(suite, defect, seed, runs):
    os.environ["BANK_DEFECT"] = defect
    began = time.process_time()
    found = explore(ExploreOptions(out=Path(f"{defect}_{seed}"), seed=seed, runs=runs))
    cpu_s = time.process_time() - began
    kinds = [each.kind for each in found.findings]
    right = kinds == ([KINDS[defect]] if defect else [])
    if right and defect:
        right = outcomes(suite, found, defect) == {"failed"} and outcomes(suite, found, "") == {"passed"}
    effort = f"{found.conversations:4} conversations {found.turns:5} turns {found.duration_s:5.1f} s {cpu_s:5.1f} CPU s"
    print(f"{defect or 'healthy':20} seed {seed} {effort}  {'ok' if right else 'WRONG'} {kinds}", flush=True)
    return right


def main(seeds, runs):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        suite = Suite(Path(folder).resolve(), BANK)
        explore(ExploreOptions(runs=1))  # Loads the model, which is not conversation.
        results = [measure(suite, defect, seed, runs) for seed in seeds for defect in ("", *KINDS)]
    return all(results)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("seeds", type=int, nargs="*", default=range(5))
    parser.add_argument("--runs", type=int)
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
