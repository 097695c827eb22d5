"""A German assistant of other shapes than the bank. Import the fixture into the test module that needs it."""

import shutil

import pytest
from filelock import FileLock

from tests.support.suites import REPOSITORY, Suite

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
            suite = Suite(tmp_path_factory.mktemp("training"), project)
            suite.scenario(steps=[{"user": "Wann haben Sie geöffnet?"}])
            done = suite.command("test")
            assert done.returncode == 0, done.stdout + done.stderr
    return project
