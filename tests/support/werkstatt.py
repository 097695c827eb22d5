"""Assistants of other shapes than the bank. Import a fixture into the test module that needs it."""

import asyncio
import shutil
import sys

import pytest
from filelock import FileLock

from rasa_convsim.assistants.training import train
from rasa_convsim.project import Layout
from tests.support.suites import REPOSITORY

FIXTURES = REPOSITORY / "tests" / "fixtures"
SOURCE = FIXTURES / "werkstatt"
# For a few epochs, tracing the training graphs takes several times as long as training without them.
_TRAINS_EAGERLY = f"""#!{sys.executable}
import sys, scipy.special, tensorflow
tensorflow.config.run_functions_eagerly(True)
_, _, code, *sys.argv[1:] = sys.argv
exec(code)
"""


@pytest.fixture(scope="session")
def werkstatt(tmp_path_factory, worker_id):
    """German, with free text, chained forms and a domain in several files."""
    return _trained("werkstatt", tmp_path_factory, worker_id)


@pytest.fixture(scope="session")
def library(tmp_path_factory, worker_id):
    """On Rasa's default pipeline, with retrieval intents, plain stories, and validators that refuse most values."""
    return _trained("library", tmp_path_factory, worker_id)


def _trained(name, tmp_path_factory, worker_id):
    """A trained copy, made once per test run. It needs a process of its own, so use `Suite.command`."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    project = shared / name
    with FileLock(shared / f"{name}.lock"):
        if not any(project.glob("models/*.tar.gz")):
            train_copy(FIXTURES / name, project)
    return project


def train_copy(source, project):
    """Copy an assistant to that folder, and train it there."""
    shutil.copytree(source, project, dirs_exist_ok=True)
    python = project.with_name(f"{project.name}-python")
    python.write_text(_TRAINS_EAGERLY)
    python.chmod(0o755)
    asyncio.run(train(Layout.of(project), project / "models", str(python)))
