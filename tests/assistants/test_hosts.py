"""Finding the project's Python, and a host's beginning and end. No real Rasa is started here."""

import os
import subprocess
import sys
import time
import venv

import pytest

from rasa_convsim.assistants.interpreters import find_python
from rasa_convsim.errors import AssistantUnavailable, UsageError
from tests.assistants.child import Child
from tests.assistants.processes import ends

HOLD = """
import pathlib, sys
from tests.assistants.child import Child
Child().connect(pathlib.Path(sys.argv[1]), own_process=True)
"""


def environment(folder, *packages):
    """A real virtual environment with empty packages of these names."""
    venv.create(folder, symlinks=True)
    for package in packages:
        (site_packages(folder) / package).mkdir()
        (site_packages(folder) / package / "__init__.py").touch()
    return str(folder / "bin" / "python")


def site_packages(folder):
    return next(folder.glob("lib/*/site-packages"))


@pytest.fixture
def no_rasa_here(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "rasa", None)
    monkeypatch.setenv("PATH", str(tmp_path / "commands"))
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        monkeypatch.delenv(name, raising=False)


def test_this_process_comes_before_any_but_a_named_python(tmp_path):
    python = environment(tmp_path / ".venv", "rasa", "rasa_sdk")

    assert find_python(None, [tmp_path]) is None
    assert find_python(tmp_path / ".venv", []) == find_python(tmp_path / ".venv/bin/python", []) == python


@pytest.mark.parametrize("launcher", ["#!{}\n", "#!/bin/sh\n'''exec' '{}' \"$0\" \"$@\"\n' '''\n"])
def test_the_search_order(no_rasa_here, tmp_path, monkeypatch, launcher):
    on_path = environment(tmp_path / "a tool", "rasa", "rasa_sdk")
    (tmp_path / "commands").mkdir()
    (tmp_path / "commands" / "rasa").write_text(launcher.format(on_path))
    (tmp_path / "commands" / "rasa").chmod(0o755)
    environment(tmp_path / ".venv")
    assert find_python(None, [tmp_path]) == on_path

    own = environment(tmp_path / "venv", "rasa", "rasa_sdk")
    assert find_python(None, [tmp_path]) == own

    active = environment(tmp_path / "active", "rasa", "rasa_sdk")
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "active"))
    assert find_python(None, [tmp_path]) == active


def test_without_rasa_the_error_says_where_it_looked_and_what_to_do(no_rasa_here, tmp_path):
    environment(tmp_path / ".venv")

    with pytest.raises(AssistantUnavailable, match=r"(?s)\.venv/bin/python .* has no Rasa.*--rasa-python.*pip install"):
        find_python(None, [tmp_path])


def test_a_named_python_is_never_replaced_by_another(tmp_path):
    environment(tmp_path / "bare")
    (tmp_path / "notes.txt").touch()

    for name, why in {"bare": "has no Rasa", "absent": "does not exist", "notes.txt": "cannot be run"}.items():
        with pytest.raises(UsageError, match=why):
            find_python(tmp_path / name, [])


def test_a_licence_refusal_is_shown_as_it_is_before_any_of_the_projects_code_runs(project, tmp_path):
    # A stand-in that only refuses. Its start-up script also prints where the host's replies are read.
    environment(tmp_path / "pro", "rasa", "rasa/utils", "rasa_sdk")
    packages = site_packages(tmp_path / "pro")
    (packages / "rasa/utils/licensing.py").write_text("def validate_license_from_env(): raise SystemExit('No `X`. ')")
    (packages / "noise.pth").write_text("import sys; sys.stdout.write('hello')")
    (project / "actions" / "__init__.py").write_text("open('imported', 'w')")

    with pytest.raises(AssistantUnavailable) as caught:
        Child().connect(project, python=tmp_path / "pro")

    assert (str(caught.value), (project / "imported").exists()) == ("No `X`. ", False)


def test_a_host_that_dies_while_loading_shows_its_last_output(project):
    (project / "actions" / "__init__.py").write_text("import os\nprint('out of memory')\nos.kill(os.getpid(), 9)")

    with pytest.raises(AssistantUnavailable, match=r"(?s)killed by signal 9.*out of memory"):
        Child().connect(project, own_process=True)


def test_a_host_ends_when_its_parent_is_killed(project, pytestconfig):
    (project / "actions" / "__init__.py").write_text(
        "import os, time\nos.mkdir(f'host-{os.getpid()}')\ntime.sleep(600)"
    )
    with subprocess.Popen([sys.executable, "-c", HOLD, project], cwd=pytestconfig.rootpath) as parent:
        while parent.poll() is None and not list(project.glob("host-*")):
            time.sleep(0.05)
        parent.kill()

    (mark,) = project.glob("host-*")
    assert ends(int(os.path.basename(mark).removeprefix("host-")))
