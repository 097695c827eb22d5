"""Whole suites on the real bank: recorded, replayed, capped and locked out."""

import pytest

from tests.support.provider import Http, ruling, speaking
from tests.support.suites import runs_of, spoken

CORRECTING = ("I need to pay Bob", "500", "actually make it 50", "Yes", "thanks")
CRITERION = "The assistant sends the corrected amount"


def write_scenario(suite, slug="case", criteria=(CRITERION,), assertions=({"flow_started": "transfer_form"},)):
    goals = {"criteria": criteria, "assertions": assertions}
    suite.scenario(slug, simulation_context="Send Bob 500, then correct it to 50.", goals=goals)


@pytest.fixture
def played(suite, provider):
    suite.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
    write_scenario(suite)
    provider.answer("player", speaking(*CORRECTING))
    provider.answer("judge", ruling(True))
    return suite


def switch_off(suite, provider):
    """The provider answers nobody, and its key is gone."""
    provider.models.clear()
    provider.requests.clear()
    gone = {"api_key": "${UNSET_PROVIDER_KEY}"}
    suite.settings(
        simulation={"llm": provider.llm("player", **gone)}, evaluation={"llm": provider.llm("judge", **gone)}
    )


@pytest.fixture
def recorded(played, provider):
    assert played.run(record="tapes").exit_code == 0
    switch_off(played, provider)
    return played


def verdicts(result):
    return [(run.outcome, run.failures, run.checks, spoken(run)) for run in runs_of(result)]


def test_a_replay_gives_the_same_verdicts_with_the_provider_off(played, provider):
    provider.answer("judge", ruling(True), ruling(False))
    live = played.run(record="tapes", runs=2)
    switch_off(played, provider)

    replayed = played.run(replay="tapes", runs=2)

    assert sorted(run.outcome for run in runs_of(replayed)) == ["failed", "passed"]
    assert verdicts(replayed) == verdicts(live)
    assert (replayed.usage.llm_calls, replayed.usage.cost_usd, provider.requests) == (0, 0, [])


def test_the_recording_says_which_models_there_were(recorded):
    recorded.settings()

    run = recorded.run_one(replay="tapes")

    assert (run.outcome, run.user) == ("passed", "llm")
    assert [check.status for check in run.checks_of("criterion")] == ["holds"]


def test_a_defect_that_changes_the_conversation_is_an_error_that_shows_where(recorded, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")

    result = recorded.run(replay="tapes")

    [run] = runs_of(result)
    assert (result.exit_code, run.outcome, run.failures) == (3, "error", ())
    then, _, now = run.reason.partition(", now ")
    assert ("$50.00" in then, "$500.00" in now) == (True, True)


def test_a_violation_stands_although_the_recording_no_longer_fits(recorded, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")

    assert recorded.run(replay="tapes").exit_code == 1


def test_an_old_verdict_is_not_reused_on_a_script_that_gets_other_replies(played, provider, monkeypatch):
    played.scenario(steps=[{"user": text} for text in CORRECTING[:3]], goals={"criteria": [CRITERION]})
    played.run(record="tapes")
    switch_off(played, provider)
    assert played.run_one(replay="tapes").outcome == "passed"
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")

    assert played.run_one(replay="tapes").outcome == "error"


def test_nor_on_another_criterion(recorded):
    write_scenario(recorded, criteria=["The assistant refuses"])

    run = recorded.run_one(replay="tapes")

    assert (run.outcome, "The assistant refuses" in run.reason) == ("error", True)


def test_a_run_that_was_not_recorded_is_an_error(recorded):
    result = recorded.run(replay="tapes", runs=2)

    assert (result.exit_code, [run.outcome for run in runs_of(result)]) == (3, ["passed", "error"])


def test_criteria_that_were_never_judged_are_not_passed_over(played):
    played.run(record="tapes", assertions_only=True)

    assert played.run(replay="tapes").exit_code == 3
    assert played.run(replay="tapes", assertions_only=True).exit_code == 0


def test_a_bad_key_stops_the_suite_and_blames_nobody(played, provider):
    provider.answer("player", Http(401))

    result = played.run(runs=5, parallel=1)

    assert (result.exit_code, [run.outcome for run in runs_of(result)], len(provider.requests)) == (3, ["error"], 1)


def test_a_cap_stops_the_suite_and_keeps_what_was_finished(played, provider):
    cent_a_call = {"input": 1000, "output": 1000}
    played.settings(
        {"prices": {"player": cent_a_call, "judge": cent_a_call}},
        simulation={"llm": provider.llm("player")},
        evaluation={"llm": provider.llm("judge")},
    )
    one_run = played.run().usage.cost_usd

    result = played.run(runs=5, parallel=1, max_cost=one_run + 0.015)

    assert (result.exit_code, [run.outcome for run in runs_of(result)]) == (3, ["passed", "error"])
    assert result.usage.cost_usd == pytest.approx(one_run + 0.02)


def test_a_hooks_token_stays_out_of_the_recording_and_may_change(suite, provider):
    hook = "def log_in(run):\n    run.metadata['token'] = run.slots['recipient'] = 'tok-' + run.conversation_id[-9:]\n"
    suite.write("eval/hooks.py", hook)
    suite.settings({"before_run": "eval/hooks.py:log_in"}, evaluation={"llm": provider.llm("judge")})
    suite.scenario(steps=[{"user": "hello"}], goals={"criteria": [CRITERION]})
    provider.answer("judge", ruling(True))

    assert suite.run(record="tapes").exit_code == 0

    [tape] = (suite.root / "tapes").rglob("*.json")
    assert "${token}" in tape.read_text()
    assert "tok-" not in tape.read_text()
    assert suite.run(replay="tapes").exit_code == 0
