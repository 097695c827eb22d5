"""A real model plays and judges prose scenarios on the sample bank, with and without defects.

From the repository: python -m tests.trials.local_model '{provider: ollama, model: smollm3}'
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from tests.benchmarks.prose_verdicts import DATA, grade
from tests.support.suites import BANK, Suite

SUITES = {
    "": {"transfer": "pass", "corrected": "pass", "declined": "pass", "balance": "pass", "no_amount": "invalid"},
    "ignored_correction": {"corrected": "fail"},
    "unfilled_response": {"balance": "fail"},
    "crashing_action": {"transfer": "fail"},
}


def main(llm):
    suite, counts = Suite(Path(tempfile.mkdtemp(prefix="local-model-")), BANK), Counter()
    section = {"llm": yaml.safe_load(llm), "max_concurrent_llm_calls": 1}
    settings = {"strict": True, "parallel": 1, "max_turns": 7, "replace_invalid": 0}
    suite.settings(settings, simulation=section, evaluation=section)
    for defect, expected in SUITES.items():
        for slug in expected:
            suite.scenario(slug, **DATA["scenarios"][slug])
        line = [sys.executable, "-m", "rasa_convsim", "test", *expected, "--json"]
        done = subprocess.run(line, cwd=suite.root, env={**os.environ, "BANK_DEFECT": defect}, stdout=subprocess.PIPE)
        for scenario in json.loads(done.stdout)["scenarios"]:
            [run] = scenario["runs"]
            # Here the model is the customer too, so a refusal may well be needed.
            found = grade(expected[scenario["slug"]], run["outcome"]).replace("needless refusal", "no verdict")
            counts[found] += 1
            print(f"{found}: {scenario['slug']}, {defect or 'healthy'} -> {run['outcome']}", flush=True)
    print(f"{dict(counts)}. Read the runs in {suite.root}: a label assumes a customer who keeps to the brief.")


if __name__ == "__main__":
    main(*sys.argv[1:])
