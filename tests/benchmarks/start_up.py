"""The commands that need no assistant, beside importing Rasa.

Run from the repository: python -m tests.benchmarks.start_up [ROUNDS]
"""

import json
import os
import subprocess
import sys
import time
from statistics import median

from tests.benchmarks.workloads import allow_bytecode, load, scratch_suite

RASA = ["-c", "import rasa.core.agent"]
COMMANDS = {
    "--help": ["--help"],
    "validate": ["validate"],
    "check": ["check", "greeting", "tracker.json"],
}
EVENTS = [
    {"event": "action", "name": "action_listen"},
    {"event": "user", "text": "Good morning!", "parse_data": {"intent": {"name": "greet", "confidence": 1}}},
    {"event": "action", "name": "utter_greet"},
    {"event": "bot", "text": "Hello!", "metadata": {"utter_action": "utter_greet"}},
    {"event": "action", "name": "action_listen"},
]


def python(*arguments):
    variables = {**os.environ, "RASA_TELEMETRY_ENABLED": "false"}
    return subprocess.run([sys.executable, *arguments], env=variables, capture_output=True, text=True, check=True)


def seconds(arguments):
    began = time.perf_counter()
    python(*arguments)
    return time.perf_counter() - began


def heavy_imports(arguments):
    lines = python("-X", "importtime", *arguments).stderr.splitlines()
    return sorted({line.rpartition("|")[2].strip() for line in lines} & {"rasa", "rasa_sdk", "litellm"})


def main(rounds=5):
    allow_bytecode()
    lines = {name: ["-m", "rasa_convsim", *arguments] for name, arguments in COMMANDS.items()}
    with scratch_suite() as suite:
        suite.samples()
        suite.scenario(
            "greeting", steps=[{"user": "Good morning!", "assertions": [{"action_executed": "utter_greet"}]}]
        )
        suite.write("tracker.json", json.dumps({"events": EVENTS}))
        imported = {name: heavy_imports(line) for name, line in lines.items()}
        python(*RASA)
        times = [[seconds(line) for line in (RASA, *lines.values())] for _ in range(rounds)]
    rasa, *own = map(median, zip(*times, strict=True))
    print(f"import rasa.core.agent: {rasa:.2f} s")
    for name, each in zip(lines, own, strict=True):
        print(
            f"{name}: {each:.2f} s, {each / rasa:.3f} of that; imports {imported[name] or 'neither Rasa nor litellm'}"
        )
    print(f"{load()}.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
