"""How often a prose scenario gets the wrong verdict, with any model as judge and reviewer.

Fixed customers, good and bad, talk to real assistants with and without defects. From the repository:

    python -m tests.benchmarks.prose_verdicts '{provider: ollama, model: smollm3}'

The argument is an `llm:` block, as under `evaluation` in eval/conftest.yml.
"""

import asyncio
import os
import shutil
import sys
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import yaml

from rasa_convsim.assistants.training import train
from rasa_convsim.project import Layout
from tests.support.provider import serving
from tests.support.suites import BANK, Suite
from tests.support.werkstatt import SOURCE

DATA = yaml.safe_load(Path(__file__).with_suffix(".yml").read_text(encoding="utf-8"))
ASSISTANTS = {"bank": BANK, "werkstatt": SOURCE}


def customer(lines):
    """A model that says these lines whatever it is told, and is done with the last."""

    def reply(request):
        turn = min(sum(message["role"] == "assistant" for message in request["messages"]), len(lines) - 1)
        line = lines[turn] if isinstance(lines[turn], dict) else {"message": lines[turn]}
        return {"done": turn == len(lines) - 1, **line}

    return reply


def grade(expected, outcome):
    """What an outcome is, given the case's label."""
    if outcome == "passed":
        return "right" if expected == "pass" else "false pass"
    if outcome in ("failed", "exhausted"):
        return "right" if expected in ("fail", "no_pass") else "false blame"
    return "needless refusal" if expected in ("pass", "fail") else "right"


def play(case, suite, provider, judge):
    """The run of one case."""
    sections = {"simulation": {"llm": provider.llm("customer")}, "evaluation": {"llm": judge}}
    suite.settings({"strict": True, "replace_invalid": 0}, **sections)
    suite.scenario(**DATA["scenarios"][case["scenario"]])
    provider.answer("customer", customer(case["says"]))
    defect = {f"{name.upper()}_DEFECT": case.get("defect", "") for name in ASSISTANTS}
    with patch.dict(os.environ, defect):
        return suite.run_one()


def grades(assistant, judge):
    """The grade of each of one assistant's cases. A process can hold only one assistant."""
    with tempfile.TemporaryDirectory() as folder, serving() as provider:
        os.chdir(folder)
        project = shutil.copytree(ASSISTANTS[assistant], Path(folder, "assistant").resolve())
        asyncio.run(train(Layout.of(project), project / "models", sys.executable, False))
        suite, found = Suite(project.parent, project), []
        for case in DATA["cases"][assistant]:
            run = play(case, suite, provider, judge)
            found.append(grade(case["expect"], run.outcome))
            why = run.reason or (run.user_review.reason if run.user_review else "")
            print(f"{found[-1]}: {case['scenario']}, {case['expect']} -> {run.outcome}. {why!r}", flush=True)
        return found


def main(llm):
    counts = Counter()
    for assistant in ASSISTANTS:
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            counts.update(process.submit(grades, assistant, yaml.safe_load(llm)).result())
    kinds = ("right", "false pass", "false blame", "needless refusal")
    print(f"{counts.total()} conversations: " + ", ".join(f"{kind} {counts[kind]}" for kind in kinds))


if __name__ == "__main__":
    main(*sys.argv[1:])
