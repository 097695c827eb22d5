"""Whether `explore` finds each fault of the untidy leisure centre under every seed, and nothing in the healthy one.

Run from the repository: python -m tests.benchmarks.explore_untidy [SEED ...]
"""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

from rasa_convsim.api.explore import ExploreOptions, explore
from tests.support.leisure import FAULTS, build, found_in, outcomes
from tests.support.suites import Suite


def explored(version, seed):
    began = time.process_time()
    found = explore(ExploreOptions(out=Path(f"{version}_{seed}"), seed=seed))
    effort = f"{found.conversations} conversations {found.duration_s:5.1f} s {time.process_time() - began:5.1f} CPU s"
    print(f"{version:8} seed {seed} {effort} {sorted(found_in(found))}", flush=True)
    return found_in(found)


def main(seeds):
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        centre = Path(folder).resolve() / "centre"
        build(centre, FAULTS)
        suite = Suite(centre.parent, centre)
        found = {seed: explored("faulty", seed) for seed in seeds}
        own = {
            (fault, seed): {name: file for name, file in found[seed].items() if name.startswith(FAULTS[fault])}
            for fault in FAULTS
            for seed in seeds
        }
        seen = {key: [*outcomes(suite, files).values()] for key, files in own.items()}
        build(centre, ())
        for key, files in own.items():
            seen[key] += outcomes(suite, files).values()
        wrong = {key: each for key, each in seen.items() if each != ["failed", "passed"]}
        extra = sum(map(len, found.values())) - sum(map(len, own.values()))
        false = sum(len(explored("healthy", seed)) for seed in seeds)
    print(f"{len(seen) - len(wrong)} of {len(seen)} right, {extra} further findings, {false} when healthy", wrong or "")
    return not (wrong or extra or false)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("seeds", type=int, nargs="*", default=range(5))
    sys.exit(0 if main(**vars(parser.parse_args())) else 1)
