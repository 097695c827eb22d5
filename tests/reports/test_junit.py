"""JUnit XML never looks better than the exit code."""

import socket
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from rasa_convsim.cli import main
from rasa_convsim.gate import summarise
from rasa_convsim.reports import write_junit
from rasa_convsim.results import ResultsFolder
from tests.support.made_up import crashed, made_up_run, report_of


def junit_of(path, runs, **how):
    report_of(path, runs)
    suite = summarise(ResultsFolder(path), 1, **how)
    write_junit(path / "junit.xml", suite)
    return suite.exit_code, ElementTree.parse(path / "junit.xml").getroot()


@pytest.mark.parametrize(
    ("outcomes", "interrupted", "exit_code"),
    [([], False, 3), (["skipped"], False, 3), (["error"], False, 3), (["invalid"], False, 3), (["passed"], True, 130)],
)
def test_a_suite_without_a_verdict_has_one_error(tmp_path, outcomes, interrupted, exit_code):
    code, root = junit_of(tmp_path, [made_up_run(outcome=each) for each in outcomes], interrupted=interrupted)

    assert (code, root.get("errors"), len(root.findall(".//error"))) == (exit_code, "1", 1)


def test_an_assistant_out_of_reach_leaves_an_error_in_place_of_the_last_suites_passes(suite):
    junit_of(suite.root / "last", [made_up_run()])
    suite.scenario(steps=[{"user": "hi"}])

    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        done = CliRunner().invoke(main, ["test", "--url", url, "--junit", "last/junit.xml"])

    assert done.exit_code == 3, done.output
    root = ElementTree.parse("last/junit.xml").getroot()
    assert (root.get("tests"), root.get("errors")) == ("1", "1")


def test_a_crash_has_its_file_and_line_once(tmp_path):
    _, root = junit_of(tmp_path, [crashed(index=1), crashed(index=2)])

    failure = root.find(".//failure")
    assert failure.get("message").endswith("KeyError: 'iban' (action_pay at actions/bank.py:41)")
    assert failure.text.count('File "actions/bank.py", line 41') == 1
