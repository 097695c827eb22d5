"""What importing the package costs and changes."""

import subprocess
import sys
from pathlib import Path

import rasa_convsim

_PROBE = """
import logging, os, sys
before = dict(os.environ), list(logging.root.handlers), logging.root.level, list(sys.path)
import rasa_convsim.api.suites, rasa_convsim.cli, structlog
assert before == (dict(os.environ), logging.root.handlers, logging.root.level, sys.path)
assert not structlog.is_configured()
print(sorted({"rasa", "rasa_sdk", "litellm"} & set(sys.modules)))
"""


def test_importing_loads_neither_rasa_nor_litellm_and_changes_no_global():
    done = subprocess.run([sys.executable, "-c", _PROBE], capture_output=True, text=True, check=False)

    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_every_public_name_can_be_imported():
    assert [getattr(rasa_convsim, name).__name__ for name in rasa_convsim.__all__] == rasa_convsim.__all__


def test_the_manual_lists_every_public_name():
    page = (Path(__file__).parents[1] / "docs/reference/python.md").read_text()

    assert [name for name in rasa_convsim.__all__ if f"`{name}`" not in page and f"`{name}(" not in page] == []
