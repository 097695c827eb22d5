"""Fixtures for every test. A test process holds only the sample bank; any other assistant gets a process of its own."""

import asyncio
import gc
import os
import sys
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from rasa_convsim.assistants.driver.import_speedups import import_scipy_early
from rasa_convsim.assistants.models import Model, newest_model
from rasa_convsim.assistants.training import train
from rasa_convsim.project import Layout
from rasa_convsim.tuning import GC_THRESHOLD
from tests.support.provider import serving
from tests.support.reviewer import ReviewingModels
from tests.support.suites import BANK, REPOSITORY, Suite

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Containers often forbid bytecode, and then each of the many processes here would compile Rasa and TensorFlow anew.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
gc.set_threshold(GC_THRESHOLD)
import_scipy_early()


@pytest.fixture(autouse=True)
def healthy_bank(monkeypatch):
    monkeypatch.delenv("BANK_DEFECT", raising=False)


@pytest.fixture(scope="session")
def bank(tmp_path_factory):
    """The sample bank's folder, with a model that matches its files."""

    layout, models = Layout.of(BANK), BANK / "models"
    shared_by_workers = tmp_path_factory.getbasetemp().parent
    with FileLock(shared_by_workers / "bank.lock"):
        newest = newest_model(models)
        if newest is None or Model.read(newest).staleness(layout, []):
            asyncio.run(train(layout, models, sys.executable, False))
    return BANK


@pytest.fixture
def suite(bank, tmp_path, monkeypatch):
    """An empty suite for the sample bank, in the current folder."""
    monkeypatch.chdir(tmp_path)
    return Suite(tmp_path.resolve(), bank)


@pytest.fixture
def provider():
    with serving() as running:
        running.models = ReviewingModels()
        yield running


@pytest.fixture(scope="session")
def samples():
    """Real users' files, which are kept outside this repository."""
    folder = Path(os.environ.get("CONVSIM_SAMPLES", REPOSITORY.parent / "shared" / "samples"))
    if not folder.is_dir():
        pytest.skip("real users' sample files are not here; set CONVSIM_SAMPLES to their folder")
    return folder
