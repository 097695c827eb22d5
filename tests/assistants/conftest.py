"""One small shop, trained once and held by one child process."""

import io
import json
import shutil
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from rasa_convsim.assistants import Identity
from tests.assistants.child import Child, started
from tests.assistants.services import serving

SHOP = Path(__file__).parent / "shop"
_LITTER = shutil.ignore_patterns("__pycache__", ".rasa")


@dataclass
class FirstConnection:
    """What the first connection did, on a project that had no model."""

    child: object
    folder: Path
    identity: Identity
    notices: list
    surroundings: dict
    """The child's, before it."""
    output: str


@pytest.fixture(scope="session")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assistant").resolve()
    shutil.copytree(SHOP, folder / "shop", ignore=_LITTER)
    with started(folder) as child:
        before = child.surroundings()
        identity = child.connect(folder / "shop")
        child.disconnect()
        shutil.copytree(folder / "shop", folder / "trained", ignore=_LITTER)
        output = (folder / "stdout").read_text() + (folder / "stderr").read_text()
        yield FirstConnection(child, folder, identity, child.notices(), before, output)


@pytest.fixture(scope="session")
def duckling():
    with serving("[]") as url:
        yield url


@pytest.fixture
def root(first):
    """The shop's folder. A test may change it; it is put back afterwards."""
    yield first.folder / "shop"
    first.child.disconnect()
    shutil.rmtree(first.folder / "shop")
    shutil.copytree(first.folder / "trained", first.folder / "shop")


@pytest.fixture
def child(first, root, duckling):
    """The process that holds the shop, not connected."""
    first.child.set_variables(RASA_DUCKLING_HTTP_URL=duckling)
    return first.child


@pytest.fixture
def shop(child, root):
    """The same, connected."""
    child.connect(root)
    return child


@pytest.fixture
def untrained(tmp_path):
    """A copy of the shop that no process holds."""
    return shutil.copytree(SHOP, tmp_path.resolve() / "shop", ignore=_LITTER)


@pytest.fixture
def other(first, untrained):
    """The same, with a model."""
    shutil.copytree(first.folder / "trained" / "models", untrained / "models")
    return untrained


@pytest.fixture
def project(untrained):
    """The shop, with an archive that only looks like a model."""
    (untrained / "models").mkdir()
    metadata = json.dumps({"trained_at": "2030-01-01T00:00:00"}).encode()
    with tarfile.open(untrained / "models" / "model.tar.gz", "w:gz") as archive:
        member = tarfile.TarInfo("metadata.json")
        member.size = len(metadata)
        archive.addfile(member, io.BytesIO(metadata))
    return untrained


@pytest.fixture
def hollow(project, tmp_path):
    """Connects to that project through hosts that have no Rasa."""
    python = tmp_path / "python"
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" -S "{SHOP.with_name("hollow.py")}" "$@"\n')
    python.chmod(0o755)
    children = []

    def connect(**target):
        children.append(Child())
        children[-1].identity = children[-1].connect(project, python=python, **target)
        return children[-1]

    yield connect
    for each in children:
        each.disconnect()


@pytest.fixture
def warm_folder(monkeypatch):
    """A place for sockets with a path that is short enough."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("CONVSIM_WARM_DIR", folder)
        yield Path(folder)
