"""An assistant that stays loaded between commands, and all that must end it."""

import json
import os
import py_compile
import re
import shutil
import signal
import socket
import subprocess
import sys

import pytest

from rasa_convsim.assistants import Target
from rasa_convsim.assistants.warm import let_go
from rasa_convsim.assistants.warm.fingerprint import differences, fingerprint_of
from tests.assistants.child import Child, note
from tests.assistants.processes import ends
from tests.support.suites import BANK

PIDS = "[os.getpid(), os.getppid()]"
COMMAND = """
import atexit, sys
atexit.register(lambda: print("imported:", sorted({"rasa", "litellm"} & set(sys.modules)), file=sys.stderr))
from rasa_convsim.cli import script
script()
"""
VANISH = """
import os, pathlib, sys
from tests.assistants.child import Child
child = Child()
child.connect(pathlib.Path(sys.argv[1]), python=pathlib.Path(sys.argv[2]), keep_warm=600)
child.open("left open")
os._exit(0)
"""
EDITS = """
import pathlib, sys
from rasa_convsim.assistants.driver import actions, imports, sources
root, kept = pathlib.Path.cwd(), set(sys.modules)
(root / "actions.py").write_text(sys.argv[1])
runner = actions.ActionRunner(None, sources.Sources(root), imports=True)
runner.imported.result()
for version in sys.argv[2:]:
    (root / "actions.py").write_text(version)
    imports.forget(imports.editable_modules(kept))
    print("refused" if "error" in runner.reimport(dict).result() else "kept")
"""


@pytest.fixture
def visit(warm_folder, project, hollow):
    """One whole command, which gives the value of an expression in the warm host."""

    def visit(expression=PIDS, **target):
        command = hollow(**{"keep_warm": 600, **target})
        try:
            return note(command.ask(expression))
        finally:
            visit.notices, visit.warnings = command.notices(), command.identity.warnings
            command.disconnect()

    yield visit
    warm_folder.chmod(0o700)
    let_go(project)


def rewrite(path, text):
    """An edit that leaves the date as it was."""
    before = path.stat()
    path.write_text(text)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_the_bank_stays_warm_through_an_edit_until_a_defect_is_switched_on(suite, warm_folder, monkeypatch):
    def command(*arguments):
        return subprocess.run([sys.executable, "-c", COMMAND, *arguments], capture_output=True, text=True, timeout=600)

    suite.project = shutil.copytree(suite.project, suite.root / "bank", ignore=shutil.ignore_patterns(".rasa"))
    suite.settings()
    suite.samples("transfer_corrected")
    test = ("test", "--keep-warm", "--assertions-only")
    try:
        cold, warm = command(*test), command(*test)
        for source in (suite.project / "actions").glob("*.py"):
            source.write_text(source.read_text().replace('"action_transfer"', '"action_renamed"'))
        edited = command(*test)
        shutil.copytree(BANK / "actions", suite.project / "actions", dirs_exist_ok=True)
        monkeypatch.setenv("BANK_DEFECT", "crashing_action")
        broken = command(*test)
        cooled = command("cool", "--json")
    finally:
        let_go(suite.project)

    assert [run.returncode for run in (cold, warm, edited, broken)] == [0, 0, 1, 1]
    assert ["which is warm" in run.stderr for run in (cold, warm, edited, broken)] == [False, True, True, False]
    assert 'no action class has the name "action_transfer"' in edited.stdout
    manifests = sorted(suite.root.glob("eval/results/*/manifest.json"), key=os.path.getmtime)
    hashes = [re.search(r'"code_hash": ?"(\w+)"', file.read_text())[1] for file in manifests]
    assert hashes[0] == hashes[1] == hashes[-1] != hashes[2]
    assert "imported: []" in warm.stderr
    assert "action_transfer crashed" in broken.stdout
    assert json.loads(cooled.stdout)["stopped"] == 1


def test_real_actions_are_imported_again_and_one_that_is_gone_stays_gone(warm_folder, other, tmp_path):
    (fee := tmp_path / "fee.txt").write_text("1")
    source = f"""
import os
from rasa_sdk import Action
FEE = os.environ.setdefault("FEE", open({str(fee)!r}).read())
if FEE:
    class Ghost(Action):
        def name(self): return "action_ghost"
        def run(self, dispatcher, tracker, domain): return [{{"event": "slot", "name": "note", "value": FEE}}]
"""
    (other / "actions" / "ghost.py").write_text(source)

    def ask(text):
        fee.write_text(text)
        command = Child()
        command.connect(other, keep_warm=600)
        try:
            return command.ask("/ghost"), "which is warm" in command.notices()[-1]
        finally:
            command.disconnect()

    try:
        replies, warm = zip(*map(ask, ["1", "2", ""]), strict=True)
    finally:
        let_go(other)

    assert warm == (False, True, True)
    assert [note(replies[0]), note(replies[1]), replies[2].crashes[0].kind] == ["1", "2", "missing"]


def test_edited_actions_get_nothing_that_only_the_old_ones_provided(tmp_path):
    ghost = "import rasa_sdk\nclass Ghost(rasa_sdk.Action):\n    def name(self): return 'action_ghost'"
    for name, text in {"site-packages/ghosts.py": ghost, "lib/fees.py": ""}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    versions = [
        "import os, sys; os.environ['FEE'] = '2'; sys.path.append('lib'); import fees",
        "import os; assert os.environ['FEE'] == '1'",
        "import fees",
        "import ghosts",
        "",
    ]
    variables = {**os.environ, "FEE": "1", "PYTHONPATH": str(tmp_path / "site-packages")}

    done = subprocess.run([sys.executable, "-Bc", EDITS, *versions], cwd=tmp_path, env=variables, capture_output=True)

    assert done.stdout.split() == [b"kept", b"refused", b"kept", b"refused"], done.stderr


def test_the_next_command_gets_the_same_host_and_runs_no_interpreter(visit, project, tmp_path):
    python = tmp_path / "python"
    python.write_text(python.read_text().replace("exec", f'echo >> "{tmp_path}/starts"; exec'))
    first, starts = visit(), (tmp_path / "starts").read_text()

    assert (visit(), (tmp_path / "starts").read_text()) == (first, starts)
    assert (let_go(project), let_go(project)) == (1, 0)
    assert all(map(ends, first))


@pytest.mark.parametrize("custom_component", [False, True])
def test_an_edit_of_the_same_size_and_second_beats_the_bytecode(visit, project, custom_component):
    if not custom_component:
        (project / "components.py").unlink()
    source = project / "actions" / "__init__.py"
    source.write_text("FEE = 1")
    py_compile.compile(str(source))
    old = visit()

    rewrite(source, "FEE = 2")

    assert visit("FEE") == 2
    assert visit.notices[-1].endswith("again: actions/__init__.py changed" if custom_component else "which is warm")
    assert all(map(ends, old)) if custom_component else visit() == old


def test_only_the_actions_folder_may_change_under_a_loaded_model(visit, project):
    (project / "components.py").unlink()
    old = visit()

    (project / "actions" / "orders.db").touch()
    assert visit() == old

    (project / "actions_helpers.py").touch()
    assert visit() != old


@pytest.mark.parametrize("name", ["../shared/fees.py", "../shared/fee.txt", "eval/fee.txt"])
def test_a_file_that_the_actions_read_counts_wherever_it_lies(visit, project, name):
    file = project / name
    file.parent.mkdir()
    file.write_text("FEE = 1")
    source = "import sys; sys.path.append('../shared'); from fees import FEE"
    (project / "actions" / "__init__.py").write_text(source if ".py" in name else f"exec(open({name!r}).read())")
    assert visit("FEE") == 1

    rewrite(file, "FEE = 2")

    assert visit("FEE") == 2


def test_so_does_a_new_file_in_a_folder_that_they_listed(visit, project):
    answers = project.parent / "answers"
    answers.mkdir()
    (project / "actions" / "__init__.py").write_text("import glob; KNOWN = glob.glob('../answers/*.md')")
    first = visit()

    (answers / "fees.md").touch()

    assert visit(f"[KNOWN, {PIDS}]") == [["../answers/fees.md"], first]


def test_what_actions_keep_in_memory_does_not_reach_the_next_command(visit, project):
    (project / "actions" / "__init__.py").write_text("PAID = []")

    assert [visit("[PAID.append(1), len(PAID), len(conversations)]") for _ in range(2)] == [[None, 1, 1]] * 2
    assert "which is warm" in visit.notices[-1]


def test_actions_that_cannot_be_imported_twice_get_a_new_host(visit, project):
    (project / "actions" / "__init__.py").write_text("import sys; assert not hasattr(sys, 'seen'); sys.seen = 1")

    assert visit() != visit()


def test_an_edited_module_outside_the_project_gets_a_new_host_without_its_old_patches(visit, project):
    (module := project.parent / "patches.py").write_text("import os; os.FEE = 1")
    (project / "actions" / "__init__.py").write_text("import sys; sys.path.append('..'); import patches")
    assert visit("os.FEE") == 1

    rewrite(module, "")

    assert visit("hasattr(os, 'FEE')") is False
    assert visit.notices[-1].endswith("patches.py changed")


@pytest.fixture
def changes(project):
    """What differs from the time at which the test began."""
    model = project / "models" / "model.tar.gz"

    def marks(**target):
        return {**fingerprint_of(project, Target(**target), model), "$PYTEST_CURRENT_TEST": None}

    before = marks()
    return lambda **target: differences(before, marks(**target))


@pytest.mark.parametrize("name", ["endpoints.yml", ".env", "actions/new.py", "data/fees.csv", "models/extra.bin"])
def test_any_file_of_the_project_counts(changes, project, name):
    (project / name).write_text("# new")

    assert changes() == [name]


def test_so_do_the_model_the_interpreter_and_the_variables(changes, project, monkeypatch):
    assert changes(python=project / "other") == ["the Python environment"]
    assert changes(variables={"SHOP_BACKEND": "live"}, stubs_only=True) == ["$SHOP_BACKEND", "--actions"]

    rewrite(project / "models" / "model.tar.gz", "another")
    (project / "components.py").unlink()
    monkeypatch.setenv("SHOP_KEY", "")

    assert changes() == ["$SHOP_KEY", "components.py", "the model"]


def test_scenarios_results_and_the_shells_own_variables_do_not(changes, project, monkeypatch):
    names = ["eval/scenarios/a.yml", "out/a/manifest.json", "out/a/summary.json", ".git/index", "env/pyvenv.cfg"]
    for name in names:
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).touch()
    (project / "actions" / "loop").symlink_to(project)
    monkeypatch.setenv("OLDPWD", "/elsewhere")

    assert changes(turn_timeout=1) == []


def test_commands_at_once_share_no_host_and_letting_go_cuts_none_short(visit, hollow, project):
    busy = hollow(keep_warm=600)
    held = note(busy.ask(PIDS, "a"))

    beside = visit(variables={"SHOP_BACKEND": "other"})
    assert let_go(project) == 2

    assert note(busy.send("a", PIDS)) == held != beside
    busy.disconnect()
    assert all(map(ends, held + beside))


def test_each_worker_stays_warm(visit, hollow):
    def pids():
        command = hollow(keep_warm=600, workers=2)
        found = {note(command.ask("os.getpid()")) for _ in range(2)}
        command.disconnect()
        return found

    first = pids()

    assert (pids(), len(first)) == (first, 2)


def test_the_host_of_a_command_that_vanished_is_not_used_again(visit, project, tmp_path, pytestconfig):
    first = visit()
    line = [sys.executable, "-c", VANISH, project, tmp_path / "python"]
    subprocess.run(line, cwd=pytestconfig.rootpath, env=dict(os.environ), check=True)

    assert all(map(ends, first))
    assert visit() != first


@pytest.mark.parametrize("text", ["stuck", "never"])
def test_a_host_whose_turn_was_cut_short_is_not_used_again(visit, hollow, text):
    command = hollow(keep_warm=600)
    pids = note(command.ask(PIDS, "a"))

    command._assistant._first.submit({"op": "send", "conversation": "a", "text": text})
    command.send("a", "0")
    command.disconnect()

    assert all(map(ends, pids))


@pytest.mark.parametrize("victim", [0, 1], ids=["host", "daemon"])
def test_a_killed_process_takes_the_other_along_and_is_replaced(visit, victim):
    old = visit()
    os.kill(old[victim], signal.SIGKILL)
    assert ends(old[victim])

    assert visit() != old
    assert all(map(ends, old))


def test_it_ends_when_idle(visit, project):
    assert all(map(ends, visit(keep_warm=0.1)))
    assert let_go(project) == 0


def test_the_hosts_output_is_shown_when_asked_for(visit, capsys):
    for _ in range(2):
        # More than a pipe holds, so that some has been passed on before the reply is.
        visit("print('stock is low\\n' * 20000)", show_logs=True)
        assert "stock is low\n" in capsys.readouterr().err


def test_a_folder_that_others_can_enter_is_not_used(visit, warm_folder):
    warm_folder.chmod(0o755)

    assert ends(visit("os.getpid()"))
    assert ("its mode is 755, not 700" in visit.warnings[-1], list(warm_folder.iterdir())) == (True, [])


def test_nor_is_another_users_or_a_link_or_a_system_without_unix_sockets(visit, warm_folder, monkeypatch):
    (warm_folder / "link").symlink_to(warm_folder)
    stranger, unix = os.getuid() + 1, socket.AF_UNIX
    obstacles = {
        "belongs to another user": lambda patch: patch.setattr(os, "getuid", lambda: stranger),
        "is a link": lambda patch: patch.setenv("CONVSIM_WARM_DIR", str(warm_folder / "link")),
        "needs Unix sockets": lambda patch: patch.delattr(socket, "AF_UNIX"),
    }
    for why, arrange in obstacles.items():
        with monkeypatch.context() as patch:
            arrange(patch)
            # An event loop needs a pair.
            patch.setattr(socket, "socketpair", lambda *_, pair=socket.socketpair: pair(unix))
            assert (visit("1"), why in visit.warnings[-1]) == (1, True)
