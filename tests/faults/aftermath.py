"""Running the command, and looking at what it has left."""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from click.testing import CliRunner

from rasa_convsim.cli import main
from tests.assistants.processes import ends

COMMAND = [sys.executable, "-m", "rasa_convsim"]


def saying(text, expected=None):
    """The keys of a scenario of one step, which the parrot passes unless something else is expected."""
    return {"steps": [{"user": text, "assertions": [{"bot_uttered": {"text_matches": expected or text}}]}]}


def invoke(*arguments):
    """The command, in this process."""
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


@contextmanager
def started(*arguments, cwd=None):
    """The command in a process of its own, which heeds Ctrl-C even where the tests were started to ignore it."""
    heeding = signal.signal(signal.SIGINT, signal.default_int_handler)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    try:
        process = subprocess.Popen([*COMMAND, *map(str, arguments)], cwd=cwd, **pipes)
    finally:
        signal.signal(signal.SIGINT, heeding)
    with process:
        try:
            yield process
        finally:
            process.kill()


def kept(folder):
    """The outcomes in the runs' own files, by slug."""
    outcomes = {}
    for path in sorted(Path(folder).glob("*/run_*.json")):
        outcomes.setdefault(path.parent.name, []).append(json.loads(path.read_text(encoding="utf-8"))["outcome"])
    return outcomes


def left_behind(root):
    """The other processes that work in this folder and are not about to end."""
    if not Path("/proc").is_dir():
        pytest.skip("processes are found through /proc")
    found = []
    for link in Path("/proc").glob("[0-9]*/cwd"):
        with suppress(OSError):
            found += [int(link.parent.name)] if link.readlink().is_relative_to(root) else []
    return [pid for pid in found if pid != os.getpid() and not ends(pid)]


def doing(deed, expected=None, **setup):
    """The keys of a scenario in which the mischievous bank does a deed."""
    return {**saying("Can I talk to a person?", expected or deed), "setup": {"metadata": {"deed": deed}, **setup}}
