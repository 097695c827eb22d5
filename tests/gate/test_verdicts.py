from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.gate import Standing, exit_code, is_settled
from rasa_convsim.gate.stats import figures
from rasa_convsim.llm import Usage
from rasa_convsim.results import Change, Finding, Policy, RunSummary, ScenarioNotes

OUTCOMES = {".": "passed", "E": "error", "I": "invalid", "S": "skipped", "X": "exhausted"}


def runs(marks, **more):
    """A run for each mark. A small letter is a failure of the check of that name, and `!` a crash."""
    blank = {"turns": 1, "duration_s": 0, "file": "", "inspector_url": "", "warnings": (), "usage": Usage(), **more}
    return [
        RunSummary(
            index=index,
            outcome=OUTCOMES.get(mark, "failed"),
            failures=() if mark in ".EIS" else [Finding(check=mark.replace("!", "action_crashed(pay)"), message="")],
            ended="user_done",
            checks=3,
            unjudged_criteria=0,
            **blank,
        )
        for index, mark in enumerate(marks, 1)
    ]


def test_other_runs_do_not_outvote_one_that_worked_round_a_fault():
    verdict, why = Standing([*runs("..."), *runs("I", worked_round=True)], 4).verdict()

    assert (verdict, "1 of 4 runs the user worked round" in why) == ("no_verdict", True)


def standing(marks, planned=None, notes=None, **policy):
    return Standing(runs(marks), planned or len(marks), Policy(**policy), ScenarioNotes(**notes or {}))


@pytest.mark.parametrize(
    ("marks", "verdict", "pass_rate"),
    [
        ("..", "passed", 1),
        (".a", "failed", 0.5),
        (".X", "failed", 0.5),
        (".E", "no_verdict", 1),
        ("aEII", "failed", 0),
        (".I", "passed", 1),
        (".II", "no_verdict", 1),
        ("S", "skipped", None),
    ],
)
def test_by_default_every_counted_run_must_pass(marks, verdict, pass_rate):
    assert (standing(marks).verdict()[0], figures(runs(marks))["pass_rate"]) == (verdict, pass_rate)


@pytest.mark.parametrize(("marks", "verdict"), [("I", "no_verdict"), (".II", "no_verdict"), (".I", "passed")])
def test_a_variant_whose_runs_are_invalid_does_not_pass_on_the_others(marks, verdict):
    both = [*runs("...", variant="de"), *runs(marks, variant="fr")]

    found, reason = Standing(both, len(both)).verdict()

    assert found == verdict
    assert verdict == "passed" or "in fr were invalid" in reason


def test_a_missing_run_leaves_no_verdict():
    assert standing(".", planned=2).verdict() == ("no_verdict", "1 of 2 runs are missing")


@pytest.mark.parametrize(
    ("verdicts", "code"),
    [("passed skipped known_failure", 0), ("no_verdict failed", 1), ("passed no_verdict", 3), ("skipped", 3), ("", 3)],
)
def test_a_failure_beats_a_missing_verdict_and_nothing_run_is_no_pass(verdicts, code):
    assert exit_code(verdicts.split()) == code


@pytest.mark.parametrize(
    ("marks", "verdict"), [(".......aaa", "passed"), ("......aaaa", "failed"), ("aEEEEEEEEE", "no_verdict")]
)
def test_a_least_pass_rate_sets_the_gate_and_errors_do_not_count_against_it(marks, verdict):
    assert standing(marks, min_pass_rate=0.7).verdict()[0] == verdict


@given(st.text(".aX", min_size=1, max_size=12), st.sampled_from([None, 0.5, 0.7, 0.9]))
def test_stopping_early_never_changes_the_verdict(marks, least):
    policy = Policy(min_pass_rate=least, stop_early=True)
    outcomes = [run.outcome for run in runs(marks)]
    made = next(n for n in range(len(marks) + 1) if is_settled(Counter(outcomes[:n]), len(marks), policy))

    early = standing(marks[:made], planned=len(marks), min_pass_rate=least, stop_early=True)

    assert early.verdict()[0] == standing(marks, min_pass_rate=least).verdict()[0]


def test_flaky_means_that_one_variant_both_passes_and_fails():
    steady = [
        *runs("..", variant="a", variant_labels={"persona": "a"}),
        *runs("xx", variant="b", variant_labels={"persona": "b"}),
    ]

    assert (figures(runs(".a"))["flaky"], figures(steady)["flaky"]) == (True, False)
    assert {name: str(rate) for name, rate in figures(steady)["breakdown"]["persona"].items()} == {
        "a": "2/2",
        "b": "0/2",
    }


def test_a_known_failure_reports_without_blocking_and_says_when_it_passes():
    known = {"known_failure": "ticket 12"}

    assert standing("ab", notes=known).verdict() == ("known_failure", "ticket 12")
    assert standing("..", notes=known).verdict() == ("passed", 'it has begun to pass; remove "known_failure"')
    assert standing("E", notes=known).verdict()[0] == "no_verdict"


def test_a_known_failure_never_hides_a_crash():
    known = {"known_failure": "old wording"}

    assert standing("a!", notes=known).verdict() == (
        "failed",
        "action_crashed(pay) fails, which is not the known failure",
    )
    assert standing("!", notes={**known, "known_checks": ["a"]}).verdict()[0] == "failed"
    crashing = standing("!", notes=known)
    assert crashing.verdict(Change(slug="case", kind="unchanged"), crashing.tally)[0] == "failed"


def test_a_known_failure_excuses_only_its_own_check():
    known = {"known_failure": "ticket 12"}

    assert standing("ab", notes={**known, "known_checks": ["a"]}).verdict()[0] == "failed"
    assert standing("a", notes={**known, "known_checks": ["a"]}).verdict()[0] == "known_failure"
