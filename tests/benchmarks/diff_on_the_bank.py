"""Whether the behaviour diff's first entry names what is at fault, and is empty when nothing has changed.

Run from the repository: python -m tests.benchmarks.diff_on_the_bank [UNCHANGED_SUITES]
"""

import json
import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

from tests.support.suites import BANK, Suite

AT_FAULT = {
    "ignored_correction": "validate_transfer_form",
    "repeated_question": "validate_transfer_form",
    "crashing_action": "action_transfer",
    "inescapable_form": "action_cancel",
    "silent_action": "action_tell_balance",
    "unfilled_response": "action_tell_balance",
    "needless_fallback": "action_contact",
    "double_debit": "action_transfer",
}


def diff_with(suite, baseline, defect="", **options):
    os.environ["BANK_DEFECT"] = defect
    return suite.run(baseline=baseline, **options).diff


def named(what, change, expected):
    print(f"{what:20} {change['summary']} ({change['file']}:{change['line']})", flush=True)
    return list(change["causes"]) == [expected]


def reworded_hours(suite, baseline):
    """A copy of the bank with other opening hours is trained and tested, in a process of its own."""
    bank = shutil.copytree(BANK, suite.root / "bank", ignore=shutil.ignore_patterns("models", ".rasa"))
    domain = bank / "domain.yml"
    domain.write_text(domain.read_text().replace("from 9 am to 5 pm", "from 9 am to 11 am"))
    done = suite.command("test", "--project", bank, "--baseline", baseline, "--json")
    [change] = json.loads(done.stdout)["diff"]["changes"]
    return named("reworded hours", change, "utter_hours") and change["file_changed"] and done.returncode == 0


def main(unchanged=20):
    assert set(AT_FAULT) == set(runpy.run_path(str(BANK / "actions" / "defects.py"))["DEFECTS"])
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["BANK_DEFECT"] = ""
        suite = Suite(Path(folder).resolve(), BANK)
        suite.samples()
        suite.scenario(
            "hours", steps=[{"user": "When are you open?", "assertions": [{"action_executed": "utter_hours"}]}]
        )
        baseline = Path(suite.run().results_dir)
        right = [
            named(defect, diff_with(suite, baseline, defect).changes[0].model_dump(), action)
            for defect, action in AT_FAULT.items()
        ]
        # Each has another seed, and so other variations of the responses and other words from the customer.
        diffs = [diff_with(suite, baseline, seed=seed) for seed in range(unchanged)]
        empty = sum(bool(diff.compared and not diff.not_compared and not diff.changes) for diff in diffs)
        right.append(reworded_hours(suite, baseline))
        print(f"{sum(right)} of {len(right)} faults are named first; {empty} of {unchanged} unchanged diffs are empty")
    return all(right) and empty == unchanged


if __name__ == "__main__":
    sys.exit(0 if main(*map(int, sys.argv[1:])) else 1)
