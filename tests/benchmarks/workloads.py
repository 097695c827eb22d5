"""The scripts that the speed benchmarks play on the sample bank, and how a suite of them is timed."""

import os
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path

import rasa_convsim
from rasa_convsim.running import Started
from tests.support.suites import BANK, Suite

_ROUND = [
    ("Good morning!", {"bot_uttered": {"utter_name": "utter_greet"}}),
    ("I want to send money", {"flow_started": "transfer_form"}),
    ("Bob", {"slot_was_set": [{"name": "recipient", "value": "Bob"}]}),
    ("5000 dollars", {"bot_uttered": {"utter_name": "utter_over_limit"}}),
    ("What are the fees?", {"bot_uttered": {"utter_name": "utter_fees"}}),
    ("let's say 900", {"slot_was_set": [{"name": "amount", "value": 900}]}),
    ("/affirm", {"action_executed": "action_transfer"}),
    ("What's my balance?", {"flow_started": "balance_form"}),
    ("savings", {"bot_uttered": {"text_matches": "savings account holds"}}),
    ("Thanks a lot", {"bot_uttered": {"utter_name": "utter_welcome"}}),
]


def script(turns):
    """Steps with one assertion each. Ten make a round: two forms, a refused value and a digression."""
    return [{"user": text, "assertions": [assertion]} for text, assertion in islice(cycle(_ROUND), turns)]


@contextmanager
def scratch_suite(project=BANK):
    """An empty suite in a new folder, which is the current one meanwhile."""
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            yield Suite(Path(folder).resolve(), project)
        finally:
            os.chdir(before)


@dataclass(frozen=True)
class Timed:
    """A suite, from its first run to its last report."""

    result: object
    seconds: float
    cpu_s: float
    runner_cpu_s: float
    """Of the thread that plays, translates, checks, saves and reports. Rasa and the actions have their own."""

    @property
    def turns(self):
        return sum(run.turns for scenario in self.result.scenarios for run in scenario.runs)


def timed(**options):
    """Run the current folder's suite. A figure counts only if every run passed."""
    began = []

    def note(progress):
        if isinstance(progress, Started):
            began.extend(_clocks())

    result = rasa_convsim.run(rasa_convsim.Options(**options), on_progress=note)
    spent = [now - then for now, then in zip(_clocks(), began, strict=True)]
    for run in (run for scenario in result.scenarios for run in scenario.runs):
        if run.outcome != "passed":
            raise SystemExit(f"a run did not pass, so nothing was measured: {run.outcome}: {run.reason}")
    return Timed(result, *spent)


def allow_bytecode():
    """Let child processes keep their compiled modules, as installed packages do. The first is then not timed."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def load():
    """To be printed with the figures, since other work on the machine distorts them."""
    return f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} over the last minute"


def _clocks():
    return time.perf_counter(), time.process_time(), time.thread_time()
