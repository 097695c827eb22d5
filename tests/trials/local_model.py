"""A real local model plays the sample bank's customers, and is measured as a judge.

From the repository's root, with an OpenAI-style server running (see docs/models.md):

    python -m tests.trials.local_model http://127.0.0.1:8000/v1
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.support.suites import BANK, Suite

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
SCENARIOS = ["transfer_corrected", "transfer_cancelled", "card_blocked", "small_talk"]


def main():
    asked = arguments()
    root = asked.out or Path(tempfile.mkdtemp(prefix="local-model-"))
    if (root / "eval").exists():
        sys.exit(f"{root} holds an eval folder already; choose another --out")
    suite = Suite(root.resolve(), BANK)
    suite.samples(*asked.scenarios)
    suite.settings(simulation=section(asked, max_tokens=80), evaluation=section(asked, max_tokens=200))
    print(f"{asked.model} at {asked.url}; results in {suite.root}")
    if asked.only != "judge":
        show_playing(command(suite, "test", "--user", "llm", "--runs", asked.runs))
    if asked.only != "user":
        show_judging(command(suite, "calibrate", *asked.calibrate))


def arguments():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0], epilog="Other flags go to calibrate.")
    parser.add_argument("url", help="the server's address, ending in /v1")
    parser.add_argument("--model", default=MODEL)
    parser.add_argument("--scenarios", nargs="+", default=SCENARIOS, metavar="SLUG")
    parser.add_argument("--runs", type=int, default=1)
    parser.add_argument("--only", choices=["user", "judge"], help="run one half of the trial")
    parser.add_argument("--out", type=Path, help="where the results go (default: a temporary folder)")
    asked, rest = parser.parse_known_args()
    asked.calibrate = rest
    return asked


def section(asked, max_tokens):
    # A small model seldom stops by itself, and a server on a CPU answers one call at a time.
    llm = {"provider": "self-hosted", "model": asked.model, "api_base": asked.url, "max_tokens": max_tokens}
    return {"llm": llm, "max_concurrent_llm_calls": 1}


def command(suite, *words):
    line, began = [*map(str, words), "--json"], time.monotonic()
    done = subprocess.run(
        [sys.executable, "-m", "rasa_convsim", *line], cwd=suite.root, stdout=subprocess.PIPE, text=True, check=False
    )
    print(f"\nrasa-convsim {' '.join(line)}: exit {done.returncode} after {time.monotonic() - began:.0f} s")
    if done.returncode == 2 or not done.stdout.strip():
        sys.exit(done.stdout or done.returncode)
    suite.write(f"{words[0]}.json", done.stdout)
    return json.loads(done.stdout)


def show_playing(result):
    runs = [(scenario["slug"], run) for scenario in result["scenarios"] for run in scenario["runs"]]
    for slug, run in runs:
        why = run["reason"] or "; ".join(failure["message"] for failure in run["failures"])
        print(f"  {slug} {run['index']}.{run['attempt']}: {run['outcome']} after {run['turns']} turns. {why[:200]!r}")
    for key in ("outcome", "ended"):
        print(f"  {key}: {dict(Counter(run[key] for _, run in runs).most_common())}")
    print(f"  usage: {result['usage']}")


def show_judging(result):
    for key, value in result.items():
        print(f"  {key}: {f'{len(value)} entries' if isinstance(value, list) and len(value) > 5 else value}")


if __name__ == "__main__":
    main()
