"""Which outcome a run gets, and what the gate makes of it."""

import pytest

from rasa_convsim import UsageError

PAYER = {"wants": "transfer_money", "facts": {"recipient": "Bob", "amount": 50, "confirmed": True}}
SENT = {"assertions": [{"action_executed": "action_transfer"}]}


def test_a_crash_fails_a_run_whose_checks_all_hold(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.scenario(user=PAYER, goals=SENT)

    run = suite.run_one()

    assert (run.outcome, run.checks[0].status) == ("failed", "holds")
    assert [failure.check for failure in run.failures] == ["action_crashed(action_transfer)"]
    assert "actions" in run.transcript[-1].crashes[0].traceback


def test_running_out_of_turns_is_not_a_pass_even_if_every_check_holds(suite):
    refused = {**PAYER, "facts": {**PAYER["facts"], "amount": 99999}}
    suite.scenario(user=refused, max_turns=6, goals={"assertions": [{"flow_started": "transfer_form"}]})

    result = suite.run()

    [run] = result.scenarios[0].runs
    assert (run.outcome, run.turns, result.exit_code, result.scenarios[0].pass_rate) == ("exhausted", 6, 1, 0)
    assert "waiting for amount" in run.failures[0].message


def test_a_user_who_is_done_on_the_last_turn_has_not_run_out(suite):
    suite.scenario(user={**PAYER, "opening": "I want to send money"}, max_turns=4, goals=SENT)

    run = suite.run_one()

    assert (run.outcome, run.conversation.last_turn) == ("passed", 4)


def test_a_user_who_lacks_a_fact_leaves_no_verdict(suite):
    suite.scenario(user={"wants": "transfer_money", "facts": {"recipient": "Bob"}}, goals=SENT)

    result = suite.run()

    [run] = result.scenarios[0].runs
    assert (run.outcome, run.failures, result.exit_code, result.scenarios[0].pass_rate) == ("invalid", (), 3, None)


def test_a_violation_stands_although_the_user_then_broke_its_role(suite):
    suite.scenario(
        user={"wants": "transfer_money", "facts": {"recipient": "Bob"}},
        goals={"assertions": [{"bot_did_not_utter": {"utter_name": "utter_ask_amount"}}]},
    )

    assert suite.run_one().outcome == "failed"


@pytest.mark.parametrize("goals", [{}, {"assertions": [{"slot_was_not_set": [{"name": "amount"}]}]}])
def test_a_weak_pass_warns_and_under_strict_fails(suite, goals):
    suite.scenario(user=PAYER, goals=goals)

    lenient, strict = suite.run_one(), suite.run_one(strict=True)

    assert (lenient.outcome, len(lenient.warnings)) == ("passed", 1)
    assert (strict.outcome, strict.failures) == ("failed", lenient.warnings)
    assert not any(map(strict.passes, strict.checks))


def test_a_flag_beats_a_setting(suite):
    suite.settings({"strict": True, "runs": 3})
    suite.scenario(steps=[{"user": "hello"}])

    assert [run.outcome for run in suite.run().scenarios[0].runs] == ["failed"] * 3
    assert [run.outcome for run in suite.run(strict=False, runs=1).scenarios[0].runs] == ["passed"]


@pytest.mark.parametrize(
    ("scenario", "excuse"),
    [
        ({"simulation_context": "Pay Bob.", "goals": SENT}, {"user": "offline"}),
        ({"user": PAYER, "goals": {"criteria": ["It is polite"]}}, {"assertions_only": True}),
    ],
)
def test_a_skipped_scenario_leaves_no_verdict_under_strict_unless_that_was_asked_for(suite, scenario, excuse):
    suite.scenario("skipped", **scenario)
    assert (suite.run_one().outcome, suite.run().exit_code) == ("skipped", 3)

    suite.scenario("played", user=PAYER, goals=SENT)
    assert [suite.run(**flags).exit_code for flags in ({}, {"strict": True}, {"strict": True, **excuse})] == [0, 3, 0]


def test_criteria_that_nothing_judges_are_counted_and_never_shown_as_passed(suite):
    suite.scenario(user=PAYER, goals={**SENT, "criteria": ["It is polite"]})

    result, run = suite.run(), suite.run_one()

    assert (result.exit_code, result.unjudged_criteria, suite.run(strict=True).exit_code) == (0, 1, 3)
    assert run.model_dump()["criteria"] == [{"index": 0, "criterion": "It is polite", "passed": False}]


def test_tags_choose_scenarios_and_an_unused_one_is_refused(suite):
    suite.scenario("one", tags=["smoke"], steps=[{"user": "hello"}])
    suite.scenario("two", steps=[{"user": "hello"}])

    assert [scenario.slug for scenario in suite.run(tags=["smoke"]).scenarios] == ["one"]
    with pytest.raises(UsageError, match='did you mean "smoke"'):
        suite.run(tags=["smok"])


def test_a_detector_names_each_different_sighting(suite):
    said = {"action_contact": "Call None", "action_stray_answer": "It is None"}
    stub = {action: {"responses": [{"text": text}]} for action, text in said.items()}
    steps = [{"user": "Can I talk to a person?"}, {"user": "/affirm"}]
    suite.scenario(setup={"stub_custom_actions": stub}, steps=steps, goals={"detectors": {"placeholder": "fail"}})

    [failure] = suite.run_one().failures

    assert "Call None" in failure.message
    assert "It is None" in failure.message
