"""Comparing with a baseline, on made-up runs. A mark is one: `.` passes, and a letter fails the check of that name."""

from itertools import cycle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rasa_convsim.gate import read_baseline, summarise
from rasa_convsim.gate.failures import values_in
from rasa_convsim.gate.intervals import chance_of_so_few
from rasa_convsim.results import BriefRun, Finding, ResultsFolder, ScenarioNotes
from tests.benchmarks.gate_simulation import measure
from tests.support.gate import brief, gate_for, run_id, settle
from tests.support.made_up import made_up_run, report_of

OFFLINE = ScenarioNotes(deterministic=True, extendable=True, conditions={"user": "offline"})
SCRIPT = ScenarioNotes(deterministic=True, extendable=True, conditions={"user": "scripted"})
LIVE = ScenarioNotes(extendable=True)
SAVED = ScenarioNotes()
"""Runs that vary, made without a baseline and compared afterwards."""


def run(variant, index, mark):
    """`!` is a crash and `E` an error. A longer mark is the message with which check `a` fails."""
    if mark == "E":
        return BriefRun(variant=variant, index=index, outcome="error")
    if len(mark) > 1:
        return brief(variant, index, "a", mark)
    return brief(variant, index, {".": None, "!": "action_crashed(pay)"}.get(mark, mark))


def runs(marks):
    variants = marks if isinstance(marks, dict) else {"": marks}
    return [run(variant, index, mark) for variant, own in variants.items() for index, mark in enumerate(own, 1)]


def against(before, after, notes, then=".", others=0, seed=0):
    """The change, and how many runs were added. Those go as `then` says, over and over."""
    first, slugs = runs(after), ["case", *map(str, range(others))]
    planned = [run_id(slug, each.variant, each.index) for slug in slugs for each in first]
    gate = gate_for(dict.fromkeys(slugs, runs(before)), planned, notes, seed)
    further = {variant: cycle(own) for variant, own in (then if isinstance(then, dict) else {"": then}).items()}
    change, made = settle(gate, "case", first, lambda new: run(new.variant, new.index, next(further[new.variant])))
    return change, made - len(first)


@pytest.mark.parametrize("notes", [OFFLINE, SCRIPT])
@pytest.mark.parametrize(
    ("before", "after", "then", "kind", "added"),
    [
        (".", ".", ".", "unchanged", 0),
        ("a", "a", ".", "unchanged", 0),
        ("a", ".", ".", "fixed", 0),
        ("aa", "a.", ".", "improved", 0),
        (".", "a", "a", "regressed", 2),
        (".", "a", "bc", "regressed", 2),
        ("." * 20, "a" * 20, "a", "regressed", 2),
        ("a.", ".a", "a", "regressed", 2),
        ("a", "b", "b", "new_failure", 2),
        (".", "!", "!", "regressed", 2),
        (".", "a", ".", "undecided", 2),
        (".", "a", "a.", "undecided", 2),
        (".", "a", "E", "undecided", 2),
        (".", "E", ".", "undecided", 0),
        ("." * 20, "." * 19 + "!", ".", "undecided", 2),
        ("." * 20, "." * 19 + "a", ".", "within_chance", 2),
    ],
)
def test_where_nothing_is_left_to_chance_one_confirmed_failure_blocks(notes, before, after, then, kind, added):
    change, more = against(before, after, notes, then, others=49)

    assert (change.kind, more) == (kind, added)


@pytest.mark.parametrize(("after", "seed"), [("a", 1), (".a", 0)])
def test_a_run_with_another_seed_is_a_partner_only_for_a_script(after, seed):
    offline, script = (against(".", after, notes, "a", seed=seed)[0] for notes in (OFFLINE, SCRIPT))

    assert (offline.kind, script.kind) == ("undecided", "regressed")
    assert "the baseline has no run with its seed" in offline.message


@pytest.mark.parametrize(
    ("then", "now", "kind"),
    [
        ("it is 500", ["it is 5000"], "new_failure"),
        ("it is 500", ["it is -500"], "new_failure"),
        ("expected 5, but 6", ["expected 5, but 6; expected 5, but 7"], "new_failure"),
        ("expected 5, but 6; expected 5, but 7", ["expected 5, but 7"], "unchanged"),
        ("it is true", ["it is false"], "new_failure"),
        ('it is "Bob"', ['it is "Eve"'], "new_failure"),
        ("it is 500", ["it was never set"], "new_failure"),
        ("pay(a=1, b=2)", ["pay(a=2, b=1)"], "new_failure"),
        ("raised KeyError: 'iban'", ["raised KeyError: 'bic'"], "new_failure"),
        ('"Sent 5, ref 11"', ['"Sent 7, ref 12"', '"Sent 7, ref 13"', '"Sent 7, ref 14"'], "new_failure"),
        ('"Sent 5, ref 11"', ['"Sent 5, ref 12"', '"Sent 5, ref 13"', '"Sent 5, ref 14"'], "unchanged"),
        ('"At 2026-01-01 10:01:02"', ['"At 2026-01-02 11:03:04"'], "unchanged"),
        ("it was only ever 500 (turn 2)", ["in turn 3 it's 500, and that's all"], "unchanged"),
    ],
)
def test_an_old_failure_hides_no_new_value_and_a_changing_one_is_no_news(then, now, kind):
    change, _ = against([then], now[:1], OFFLINE, now[1:] or now)

    assert change.kind == kind
    assert kind == "unchanged" or f"Before: {then}. Now: {now[0]}" in change.message


@given(st.text())
def test_a_failure_is_never_news_beside_itself(text):
    assert against([f"it is {text}"], [f"it is {text}"], OFFLINE)[0].kind == "unchanged"
    assert all(value in text for value in values_in(text))


@pytest.mark.parametrize(
    ("before", "after", "then", "kind", "added"),
    [
        ("." * 20, "." * 20, ".", "unchanged", 0),
        ("." * 20, "." * 18 + "aa", ".", "within_chance", 0),
        ("." * 20, "." * 15 + "a" * 5, ".", "within_chance", 20),
        ("." * 20, "." * 15 + "a" * 5, "a", "regressed", 20),
        ("." * 20, "." * 15 + "a" * 5, "..a", "undecided", 40),
        ("." * 20, "." * 15 + "a" * 5, "aEEEEEEEEE", "undecided", 20),
        ("." * 20, "a" * 20, ".", "regressed", 0),
        ("." * 20, "." * 19 + "!", ".", "regressed", 0),
        ("." * 19 + "!", "." * 19 + "!", ".", "unchanged", 0),
        ("a" * 10, "b" * 10, ".", "new_failure", 0),
        ("a" * 20, "a" * 19 + "b", "a", "undecided", 40),
        (["is 500"] * 20, ["is 5000"] * 20, ".", "new_failure", 0),
        (["is 500"], ["is 5000"], ["is 5000"], "undecided", 2),
        ("a" * 5, "." * 5, ".", "fixed", 0),
        ("a" * 20, "." * 15 + "a" * 5, ".", "improved", 0),
        ("..", "a.", ".", "undecided", 0),
    ],
)
def test_runs_that_vary_get_more_runs_only_while_in_doubt(before, after, then, kind, added):
    change, more = against(before, after, LIVE, then, others=9)

    assert (change.kind, more) == (kind, added)


@pytest.mark.parametrize(
    ("before", "after", "kind", "p_value"),
    [
        ("." * 20, "." * 15 + "a" * 5, "within_chance", 0.0236),
        ("." * 10, "." * 5 + "a" * 5, "undecided", 0.0163),
        ("a" * 5, "." * 5, "fixed", 0.004),
        ("." * 18 + "aa", "." * 18 + "aa", "unchanged", 1),
    ],
)
def test_words_and_p_values_say_which_way_the_rate_went(before, after, kind, p_value):
    change, _ = against(before, after, SAVED, others=49)

    assert (change.kind, round(change.p_value, 4)) == (kind, p_value)


def test_a_failure_among_too_few_runs_says_how_many_are_needed():
    assert "at least 7 runs" in against("...", "aaa", SAVED, others=49)[0].message
    assert against("." * 7, "a" * 7, SAVED, others=49)[0].kind == "regressed"


@pytest.mark.parametrize(("notes", "count"), [(OFFLINE, 3), (LIVE, 10)])
def test_one_variant_that_falls_is_not_hidden_by_another_that_rises(notes, count):
    before, after = {"x": "." * count, "y": "a" * count}, {"x": "a" * count, "y": "." * count}

    change, _ = against(before, after, notes, {"x": "a", "y": "."})

    assert (change.kind, change.before) == ("regressed", change.after)
    assert change.message.startswith(f"in x ({count}/{count} before, 0/{count} now)")


@pytest.mark.parametrize("notes", [OFFLINE, LIVE])
def test_a_failing_variant_that_the_baseline_never_played_is_undecided(notes):
    assert against({"x": "a" * 9}, {"x": "a" * 9, "y": "a" * 9}, notes)[0].kind == "undecided"


@given(st.text(".ab!", min_size=1, max_size=9), st.text(".ab!", min_size=1, max_size=9), st.text(".ab", min_size=1))
def test_a_fall_never_reads_as_unchanged_or_better_and_extra_runs_are_bounded(before, after, then):
    change, added = against(before, after, LIVE, then)

    fell = change.after.passed * change.before.counted < change.before.passed * change.after.counted
    assert not fell or change.kind in ("regressed", "undecided", "within_chance")
    assert len(after) + added <= max(len(after), 3 * len(before))


def test_the_chance_of_few_failures_is_the_binomial_tail_also_for_many_runs():
    assert chance_of_so_few(1, 10, 0.5) == pytest.approx(11 / 1024)
    assert chance_of_so_few(1000, 2001, 0.5) == pytest.approx(0.5)


def test_an_unchanged_suite_is_seldom_blocked_and_a_real_fall_is_caught_with_few_runs():
    figures = measure(baseline_runs=50, runs=8, suites=40, falls=300)

    assert figures.false_alarms + figures.no_verdict <= 0.05
    assert figures.caught > 0.9
    assert figures.runs_with_a_fall < 50 * 50 / 3


@pytest.mark.parametrize(("notes", "count"), [(SCRIPT, 1), (SAVED, 20)])
@pytest.mark.parametrize(
    ("then", "now", "kind"),
    [
        ('it is "2026-03-02"', 'it is "2026-03-03"', "unchanged"),
        ("raised ValueError: none on 02/03/2026", "raised ValueError: none on 03/03/2026", "unchanged"),
        ('"Due Monday, March 9 at 10:07"', '"Due Tuesday, March 10 at 11:26"', "unchanged"),
        ('it is "2026-03-02"', 'it is "2026-03-04"', "new_failure"),
        ('"Sent 5 on 2026-03-02"', '"Sent 6 on 2026-03-03"', "new_failure"),
    ],
)
def test_an_old_failure_that_holds_the_days_date_is_no_news_the_next_day(tmp_path, notes, count, then, now, kind):
    def save(name, message, timestamp, **manifest):
        failed = {"failures": (Finding(check="a", message=message),), "timestamp": timestamp}
        made = [made_up_run("case", n, "failed", **failed) for n in range(1, count + 1)]
        report_of(tmp_path / name, made, scenarios={"case": notes}, **manifest)

    save("main", then, "2026-03-02T10:07:00Z")
    save("branch", now, "2026-03-03T11:26:00Z", baseline=read_baseline(tmp_path / "main"))

    assert [each.kind for each in summarise(ResultsFolder(tmp_path / "branch"), 1).changes] == [kind]
