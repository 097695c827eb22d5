"""The assistants and scripts of the speed benchmarks, and how they are timed."""

import os
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import count, cycle, islice
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import rasa_convsim
from rasa_convsim.assistants.driven import DrivenAssistant
from rasa_convsim.assistants.models import model_name
from rasa_convsim.project import Layout
from rasa_convsim.running import Started
from tests.support.suites import BANK, REPOSITORY, Suite

PIPELINES = {"default": REPOSITORY / "tests" / "fixtures" / "library", "fast": BANK}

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
_LIBRARY_ROUND = [
    ("I want to book a room", {"flow_started": "room_form"}),
    ("Old Town", {"slot_was_set": [{"name": "branch", "value": "OT-7"}]}),
    ("we are 2", {"flow_completed": {"flow_id": "room_form"}}),
    ("my card is LC123456", {"bot_uttered": {"utter_name": "utter_ask_purpose"}}),
    ("study", {"action_executed": "action_book_room"}),
]


def script(turns, pipeline="fast"):
    """Steps with one assertion each. The bank's round has ten: two forms, a refused value and a digression."""
    steps = cycle(_ROUND if pipeline == "fast" else _LIBRARY_ROUND)
    return [{"user": text, "assertions": [assertion]} for text, assertion in islice(steps, turns)]


def never_repeating():
    """Meanwhile each message but a payload ends in punctuation of its own, which the tokenizer drops."""
    send, numbers = DrivenAssistant.send, count()

    def marked(assistant, conversation, text, metadata):
        mark = f" {next(numbers):b}".replace("0", "!").replace("1", ".")
        return send(assistant, conversation, text if text.startswith("/") else text + mark, metadata)

    return patch.object(DrivenAssistant, "send", marked)


def trained(pipeline):
    """A copy of the assistant with its model, which is kept among the temporary files for the next benchmark."""
    from tests.support.werkstatt import train_copy  # It needs pytest, which the environment for `peers` lacks.

    source, kept = PIPELINES[pipeline], Path(tempfile.gettempdir(), f"rasa-convsim-benchmarks-{os.getuid()}", pipeline)
    shutil.copytree(source, kept, dirs_exist_ok=True)
    if not (kept / "models" / model_name(Layout.of(kept))).exists():
        train_copy(source, kept)
    return kept


@contextmanager
def scratch_suite(pipeline="fast"):
    """An empty suite and a copy of the assistant in a new folder, which is the current one meanwhile."""
    before = Path.cwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            root = Path(folder).resolve()
            yield Suite(root, shutil.copytree(trained(pipeline), root / "bot", ignore=shutil.ignore_patterns(".rasa")))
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


def clocks():
    """The clock, and the CPU time of this process, its ended children and all that work in the current folder."""
    seconds = time.process_time() + os.times().children_user + os.times().children_system
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):
            if int(process.name) != os.getpid() and (process / "cwd").readlink().is_relative_to(Path.cwd()):
                ticks = (process / "stat").read_text().rpartition(")")[2].split()[11:15]
                seconds += sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
    return time.perf_counter(), seconds


def since(began):
    return [now - then for now, then in zip(clocks(), began, strict=True)]


def in_new_process(function, *arguments):
    """A process holds one assistant, and a new one has empty caches."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def allow_bytecode():
    """Let child processes keep their compiled modules, as installed packages do. The first is then not timed."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def load():
    """To be printed with the figures, since other work on the machine distorts them."""
    return f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} over the last minute"


def _clocks():
    return time.perf_counter(), time.process_time(), time.thread_time()
