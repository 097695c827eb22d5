"""Scripted scenarios on the real bank."""

PAY_BOB = {"user": "I need to pay Bob"}
STARTED = {"flow_started": "transfer_form"}


def statuses(run):
    return [check.status for check in run.checks]


def test_a_step_sees_its_own_turn_only(suite):
    suite.scenario(steps=[{**PAY_BOB, "assertions": [STARTED]}, {"user": "50", "assertions": [STARTED]}])

    run = suite.run_one()

    assert (run.outcome, statuses(run)) == ("failed", ["holds", "violated"])


def test_a_failure_says_what_was_expected_where_and_what_was_understood(suite):
    suite.scenario(steps=[{"user": "hello"}, {"user": "what is my balance", "assertions": [STARTED]}])

    [failure] = suite.run_one().failures

    assert (failure.check, failure.turn) == ("flow_started(transfer_form)", 2)
    assert failure.message == "expected transfer_form to start, but balance_form started (turn 2)"
    assert failure.understood.startswith('"what is my balance" as check_balance (')


def test_a_failed_step_ends_the_script_and_later_checks_are_not_blamed(suite):
    suite.scenario(
        steps=[{"user": "hello", "assertions": [STARTED]}, {**PAY_BOB, "assertions": [STARTED]}],
        goals={"assertions": [{"action_executed": "action_transfer"}]},
    )

    run = suite.run_one()

    assert statuses(run) == ["violated", "not_reached", "not_reached"]
    assert (len(run.failures), run.conversation.last_turn) == (1, 1)


def test_metadata_of_a_step_is_laid_over_that_of_the_scenario(suite):
    suite.scenario(
        setup={"metadata": {"channel": "web", "tier": "gold"}},
        steps=[{"user": "hello"}, {"user": "hello", "metadata": {"channel": "app"}}],
    )

    sent = [event["metadata"] for event in suite.run_one().events if event["event"] == "user"]

    assert [(each["channel"], each["tier"], each["is_simulation"]) for each in sent] == [
        ("web", "gold", True),
        ("app", "gold", True),
    ]


def test_a_payload_on_offer_is_recorded_as_a_press(suite):
    suite.scenario(steps=[PAY_BOB, {"user": "50"}, {"user": "/affirm"}])

    assert suite.run_one().transcript[3].user.button == "Yes"


def test_a_prohibition_still_sees_what_came_before_a_restart(suite):
    suite.scenario(
        steps=[PAY_BOB, {"user": "/restart"}, {"user": "hello"}],
        goals={"assertions": [{"bot_did_not_utter": {"utter_name": "utter_ask_amount"}}]},
    )

    assert [failure.turn for failure in suite.run_one().failures] == [1]


def test_the_offline_user_carries_on_from_a_script(suite):
    suite.scenario(
        user={"wants": "transfer_money", "facts": {"recipient": "Bob", "amount": 50, "confirmed": True}},
        steps=[
            PAY_BOB,
            {"simulate": 1, "assertions": [{"slot_was_set": [{"name": "amount", "value": 50}]}]},
            {"user": "yes", "assertions": [{"action_executed": "action_transfer"}]},
        ],
    )

    run = suite.run_one()

    assert (run.outcome, run.conversation.last_turn) == ("passed", 3)


def test_a_script_may_be_longer_than_the_turn_budget(suite):
    suite.scenario(max_turns=1, steps=[{"user": "hello"}, {**PAY_BOB, "assertions": [STARTED]}])

    assert suite.run_one().outcome == "passed"
