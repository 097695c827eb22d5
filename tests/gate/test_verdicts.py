import pytest

from rasa_convsim.gate import exit_code, judge_scenario
from rasa_convsim.llm import Usage
from rasa_convsim.results import Policy, RunSummary


def scenario(outcomes, planned=None):
    blank = {"turns": 1, "duration_s": 0, "file": "", "inspector_url": "", "failures": (), "warnings": ()}
    runs = [
        RunSummary(index=index, outcome=outcome, ended="user_done", unjudged_criteria=0, usage=Usage(), **blank)
        for index, outcome in enumerate(outcomes.split(), 1)
    ]
    return judge_scenario("slug", "name", runs, planned or len(runs), Policy())


@pytest.mark.parametrize(
    ("outcomes", "verdict", "pass_rate"),
    [
        ("passed passed", "passed", 1),
        ("passed failed", "failed", 0.5),
        ("passed exhausted", "failed", 0.5),
        ("passed error", "no_verdict", 1),
        ("failed error invalid invalid", "failed", 0),
        ("passed invalid", "passed", 1),
        ("passed invalid invalid", "no_verdict", 1),
        ("skipped", "skipped", None),
    ],
)
def test_a_scenario_passes_only_if_every_counted_run_does(outcomes, verdict, pass_rate):
    result = scenario(outcomes)

    assert (result.verdict, result.pass_rate, result.passed) == (verdict, pass_rate, verdict == "passed")


def test_a_missing_run_leaves_no_verdict():
    assert scenario("passed", planned=2).verdict == "no_verdict"


@pytest.mark.parametrize(
    ("outcomes", "code"),
    [
        ("passed", 0),
        ("passed skipped", 0),
        ("passed failed", 1),
        ("error failed", 1),
        ("passed error", 3),
        ("skipped", 3),
    ],
)
def test_a_failure_beats_a_missing_verdict_and_nothing_run_is_no_pass(outcomes, code):
    assert exit_code([scenario(outcome) for outcome in outcomes.split()]) == code
