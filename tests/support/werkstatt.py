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


@pytest.fixture(scope="session")
def werkstatt(tmp_path_factory, worker_id):
    """German, with free text, chained forms and a domain in several files."""
    return _trained("werkstatt", tmp_path_factory, worker_id)


@pytest.fixture(scope="session")
def library(tmp_path_factory, worker_id):
    """With retrieval intents, plain stories, and validators that refuse most values."""
    return _trained("library", tmp_path_factory, worker_id)


def _trained(name, tmp_path_factory, worker_id):
    """A trained copy, made once per test run. It needs a process of its own, so use `Suite.command`."""
    own = tmp_path_factory.getbasetemp()
    shared = own if worker_id == "master" else own.parent
    project = shared / name
    with FileLock(shared / f"{name}.lock"):
        if not any(project.glob("models/*.tar.gz")):
            shutil.copytree(FIXTURES / name, project, dirs_exist_ok=True)
            asyncio.run(train(Layout.of(project), project / "models", sys.executable, False))
    return project
