import shutil
from pathlib import Path

import pytest

from tests.faults.server import serving
from tests.support.suites import Suite


@pytest.fixture
def parrot():
    with serving() as running:
        yield running


@pytest.fixture
def served(tmp_path, monkeypatch):
    """An empty suite with no project, in the current folder."""
    monkeypatch.chdir(tmp_path)
    return Suite(tmp_path.resolve(), ".")


@pytest.fixture(scope="session")
def mischievous(bank, tmp_path_factory):
    """Makes an empty suite in a copy of the bank, one of whose actions misbehaves on request."""

    def make():
        root = tmp_path_factory.mktemp("faults").resolve() / "bank"
        shutil.copytree(bank, root, ignore=shutil.ignore_patterns("__pycache__", ".rasa"))
        shutil.copy(Path(__file__).with_name("mischief.py"), root / "actions")
        return Suite(root, ".")

    return make
