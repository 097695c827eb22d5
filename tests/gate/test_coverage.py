from rasa_convsim.reports.coverage import coverage_lines

PAY = [{"user": "I need to pay Bob", "assertions": [{"flow_started": "transfer_form"}]}]


def test_a_suite_says_what_it_reached_and_what_it_never_did(suite):
    suite.scenario(steps=PAY, setup={"initial_slots": {"authenticated": True}})

    result = suite.run()

    assert {each.kind: each.reached for each in result.coverage} == {
        "flows": ("transfer_form",),
        "steps": ("transfer_form: amount",),
        "slots": ("recipient",),
        "actions": (),
        "responses": ("utter_ask_amount",),
        "intents": ("transfer_money",),
    }
    assert "  flows never reached: balance_form and 1 more" in coverage_lines(result.coverage, 1)


def test_a_minimum_fails_the_whole_suite_but_not_a_part_of_it(suite):
    suite.scenario(steps=PAY)
    suite.settings({"min_coverage": 0.5})

    whole = suite.run()

    assert (whole.exit_code, "below the minimum of 50.0%" in whole.warnings[0]) == (1, True)
    assert (suite.run(scenarios=["case"]).exit_code, suite.run(min_coverage=0.01).exit_code) == (0, 0)


def test_a_flow_that_only_started_is_told_from_one_that_was_finished(suite):
    suite.scenario("begun", steps=[{"user": "/transfer_money"}])
    suite.scenario(
        "done",
        user={"wants": "block_card", "facts": {"card": "credit", "block_confirmed": True}},
        goals={"assertions": [{"flow_completed": "block_card_form"}]},
    )

    first, *lines = coverage_lines(suite.run().coverage)

    assert "flows 2/3 (1 finished)" in first
    assert "  flows started but never finished: transfer_form" in lines
