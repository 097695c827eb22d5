from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.gate import Standing, compare, exit_code, is_settled
from rasa_convsim.gate.stats import figures
from rasa_convsim.llm import Usage
from rasa_convsim.results import Finding, Policy, RunSummary, ScenarioNotes
from tests.benchmarks.gate_simulation import blocked, caught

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


def standing(marks, planned=None, notes=None, digest="", **policy):
    return Standing(runs(marks), planned or len(marks), Policy(**policy), ScenarioNotes(**notes or {}), digest)


def against(before, after, family=1, **more):
    """The kind of change, the verdict and its reason."""
    earlier, now = standing(before).tally, standing(after, **more)
    change = compare("slug", earlier, now.tally, family)
    return change.kind, *now.verdict(change, earlier)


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


@pytest.mark.parametrize(
    ("before", "after", "kind", "verdict"),
    [
        (".", "a", "regressed", "failed"),
        ("a", "a", "unchanged", "known_failure"),
        ("a", "b", "regressed", "failed"),
        ("a", ".", "fixed", "passed"),
        (".", "E", "undecided", "no_verdict"),
    ],
)
def test_a_deterministic_scenario_regresses_on_one_new_failure(before, after, kind, verdict):
    assert against(before, after, notes={"deterministic": True})[:2] == (kind, verdict)


@pytest.mark.parametrize(
    ("before", "after", "kind", "verdict"),
    [
        ("." * 20, "." * 18 + "aa", "unchanged", "passed"),
        ("." * 20, "." * 10 + "a" * 10, "regressed", "failed"),
        ("." * 20, "." * 19 + "!", "regressed", "failed"),
        ("." * 19 + "!", "." * 19 + "!", "unchanged", "passed"),
        ("a" * 20, "b" * 20, "regressed", "failed"),
        ("a" * 20, "a" * 19 + "b", "undecided", "no_verdict"),
        ("a", "a", "unchanged", "known_failure"),
        ("." * 10 + "a" * 10, "." * 20, "fixed", "passed"),
        ("EE", ".a", "new", "failed"),
    ],
)
def test_any_other_regresses_on_a_new_crash_or_beyond_chance(before, after, kind, verdict):
    assert against(before, after)[:2] == (kind, verdict)


def test_a_failure_among_too_few_runs_says_how_many_are_needed():
    _, verdict, reason = against("...", "aaa", family=50)

    assert (verdict, "at least 7 runs" in reason) == ("no_verdict", True)
    assert against("." * 7, "a" * 7, family=50)[1] == "failed"


def test_a_changed_scenario_or_a_least_pass_rate_blocks_without_a_regression():
    marks = "." * 18 + "aa"

    assert against(marks, marks, digest="edited")[:2] == ("changed", "failed")
    assert against(marks, marks, min_pass_rate=0.95)[:2] == ("unchanged", "failed")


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
    assert against("!", "!", notes=known)[1] == "failed"


def test_a_known_failure_excuses_only_its_own_check():
    known = {"known_failure": "ticket 12"}

    assert standing("ab", notes={**known, "known_checks": ["a"]}).verdict()[0] == "failed"
    assert [against("a", after, notes=known)[1] for after in "ab"] == ["known_failure", "failed"]


def test_an_unchanged_suite_is_seldom_blocked_and_a_real_fall_is_caught():
    assert sum(blocked(runs=20, suites=100)) <= 0.05
    assert caught(runs=60, trials=200) > 0.9
