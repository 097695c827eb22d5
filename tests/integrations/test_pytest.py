"""The pytest plugin, in pytest runs of its own. Those in this process share the loaded bank."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from rasa_convsim.results import RunResult, read_result
from tests.support.suites import REPOSITORY, runs_of, spoken

GREETS = [{"user": "Good morning!", "assertions": [{"bot_uttered": {"utter_name": "utter_greet"}}]}]
WRONG = [{"user": "Good morning!", "assertions": [{"flow_started": "transfer_form"}]}]


class Reports(dict):
    """Each test's outcome as pytest counts it, and what it shows."""

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            outcome = "error" if report.failed and report.when != "call" else report.outcome
            outcome = "xfailed" if hasattr(report, "wasxfail") else outcome
            self[report.nodeid.rpartition("::")[2]] = outcome, report.longreprtext

    __hash__ = object.__hash__
    __eq__ = object.__eq__

    @property
    def outcomes(self):
        return {name: outcome for name, (outcome, _) in self.items()}


def inner_pytest(*arguments):
    reports = Reports()
    code = pytest.main(["-q", "-p", "no:cacheprovider", "--import-mode=importlib", *arguments], plugins=[reports])
    return code, reports


def outer_pytest(*arguments):
    line = [sys.executable, "-m", "pytest", "-q", *arguments]
    return subprocess.run(line, capture_output=True, text=True, timeout=600, check=False)


def test_unasked_it_collects_nothing_and_imports_nothing(suite):
    suite.scenario(steps=GREETS)
    suite.write(
        "test_other.py",
        """
import sys
def test_modules():
    ours = {name.partition(".")[2] for name in sys.modules if name.startswith("rasa")}
    assert ours == {"", "integrations", "integrations.pytest_plugin"}
""",
    )

    assert re.search(r"^1 passed in", outer_pytest().stdout, re.M)


def test_pytest_6_loads_it_and_is_told_to_upgrade_only_when_it_asks_for_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # What pytest 6 lacks: the stash, and a collection hook that takes `file_path`.
    (tmp_path / "six.py").write_text(
        """
import pytest
pytest.__version__ = "6.2.5"
del pytest.StashKey
@pytest.hookimpl(tryfirst=True)
def pytest_collection(session):
    hooks = session.config.pluginmanager.hook.pytest_collect_file.get_hookimpls()
    assert not any("convsim" in hook.function.__module__ for hook in hooks)
"""
    )
    (tmp_path / "test_other.py").write_text("def test_sum(): assert 1 + 1 == 2")

    assert outer_pytest("-p", "six").returncode == 0
    assert "needs pytest 7 or later, and this is 6.2.5" in outer_pytest("-p", "six", "--convsim").stderr


def test_each_verdict_has_its_own_outcome(suite):
    suite.scenario("good", steps=GREETS)
    suite.scenario("bad", steps=WRONG)
    suite.scenario("known", steps=WRONG, known_failure="not built yet")
    suite.scenario("unplayed", simulation_context="Say hello")
    suite.scenario("misspelt", stepz=GREETS)

    code, reports = inner_pytest("--convsim")

    expected = {"good": "passed", "bad": "failed", "known": "xfailed", "unplayed": "skipped", "misspelt": "error"}
    assert (code, reports.outcomes) == (1, expected)
    assert "user: Good morning!" in reports["bad"][1]
    assert Path(re.search(r"Inspect: file://(\S+)#bad/1", reports["bad"][1])[1]).is_file()
    assert 'did you mean "steps"' in reports["misspelt"][1]
    assert Path.cwd() == suite.root


def test_no_verdict_is_an_error_and_options_and_tags_apply(suite):
    suite.scenario("unjudged", tags=["polite"], steps=GREETS, goals={"criteria": ["It is polite"]})
    suite.scenario("other", steps=GREETS)
    suite.write("pytest.ini", "[pytest]\nconvsim = true\nconvsim_options =\n  strict\n")

    _, reports = inner_pytest("-k", "polite")

    assert reports.outcomes == {"unjudged": "error"}
    assert reports["unjudged"][1].startswith("No verdict: strict")
    assert inner_pytest("-k", "polite", "--convsim-option", "assertions-only")[1].outcomes == {"unjudged": "passed"}


@pytest.mark.parametrize(
    ("option", "mend"), [("run=3", 'did you mean "runs"'), ("runs=x", "whole"), ("shard=1/2", "-n")]
)
def test_a_bad_option_stops_pytest(suite, capsys, option, mend):
    assert inner_pytest("--convsim", "--convsim-option", option)[0] == pytest.ExitCode.USAGE_ERROR
    assert mend in capsys.readouterr().err


def test_the_fixture_holds_conversations_and_fails_what_it_should(suite):
    [example] = re.findall(r"```python\n(def test_.*?)```", (REPOSITORY / "docs/reference/python.md").read_text(), re.S)
    suite.write(
        "test_chats.py",
        example
        + """
def test_own_turn(convsim):
    chat = convsim()
    chat.say("I want to send money")
    chat.say("Bob").check(flow_started="transfer_form")

def test_crash(convsim, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    chat = convsim()
    chat.say("Send 50 to Bob")
    chat.say("/affirm")

def test_misspelt(convsim):
    convsim().check(action_not_executed="action_transfr")

def test_nothing(convsim):
    convsim().check()

def test_weak(convsim):
    convsim(initial_slots={"authenticated": False}).check(slot_was_set="authenticated")

def test_mute(convsim):
    chat = convsim(stub_custom_actions={"action_contact": {}})
    chat.say("Can I talk to a person?").check(bot_did_not_utter={"text_contains": "No"})
""",
    )

    _, reports = inner_pytest("--convsim-option", "strict", "--tb=line")

    assert reports.pop("test_a_corrected_amount_is_sent")[0] == "passed"
    clues = ["2 user: Bob", "KeyError", 'did you mean "action_transfer"', "needs an assertion", "own setup"]
    clues += ["never answered"]
    for (outcome, shown), clue in zip(reports.values(), clues, strict=True):
        assert (outcome, clue in shown) == ("failed", True), shown
    assert Path.cwd() == suite.root


def test_the_sample_scenarios_pass_on_two_workers_as_they_do_under_test(suite):
    suite.samples()
    plain = runs_of(suite.run(results=suite.root / "plain"))
    # A variable for the actions puts the assistant in a process of its own, which must outlast each test.
    suite.write("starts/sitecustomize.py", "import os\nopen(f'{__file__}.{os.getpid()}.pid', 'w').close()\n")
    suite.settings({"action_environment": {"PYTHONPATH": str(suite.root / "starts")}})

    done = outer_pytest("--convsim", "-n", "2")

    assert re.search(rf"^{len(plain)} passed", done.stdout, re.M), done.stdout
    [folder] = (suite.root / "eval" / "results").iterdir()
    distributed = [read_result(path, RunResult) for path in folder.rglob("run_1.json")]
    assert {run.seed: spoken(run) for run in distributed} == {run.seed: spoken(run) for run in plain}
    assert 1 <= len(list((suite.root / "starts").glob("*.pid"))) < len(plain) / 2
