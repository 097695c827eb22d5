"""A German assistant of other shapes than the bank. Import the fixture into the test module that needs it."""

import asyncio
import shutil
import sys

import pytest
from filelock import FileLock

from rasa_convsim.assistants.training import train
from rasa_convsim.project import Layout
from tests.support.suites import REPOSITORY

SOURCE = REPOSITORY / "tests" / "fixtures" / "werkstatt"


@pytest.fixture(scope="session")
def werkstatt(tmp_path_factory, worker_id):
    """A trained copy, made once per test run. It needs a process of its own, so use `Suite.command`."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    project = shared / "werkstatt"
    with FileLock(shared / "werkstatt.lock"):
        if not any(project.glob("models/*.tar.gz")):
            shutil.copytree(SOURCE, project, dirs_exist_ok=True)
            asyncio.run(train(Layout.of(project), project / "models", sys.executable, False))
    return project
