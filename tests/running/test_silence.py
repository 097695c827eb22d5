"""An assistant that says nothing, or nothing in words."""

import pytest

from tests.support.provider import ruling, speaking
from tests.support.suites import spoken

MUTE = {"stub_custom_actions": {"action_contact": {}}}
NO_GOODBYE = {"assertions": [{"bot_did_not_utter": {"utter_name": "utter_goodbye"}}]}


@pytest.mark.parametrize(
    ("first", "strict", "outcome"), [([], False, "passed"), ([], True, "failed"), ([{"user": "hello"}], True, "passed")]
)
def test_silence_warns_and_under_strict_an_assistant_that_never_answers_fails(suite, first, strict, outcome):
    suite.scenario(setup=MUTE, steps=[*first, {"user": "Can I talk to a person?"}], goals=NO_GOODBYE)

    run = suite.run_one(strict=strict)

    assert (run.outcome, [each.check for each in (*run.failures, *run.warnings)]) == (outcome, ["silence"])


@pytest.mark.parametrize(
    ("also", "outcome"),
    [({"flow_not_started": "transfer_form"}, "failed"), ({"action_executed": "action_restart"}, "passed")],
)
def test_prohibitions_alone_earn_no_pass_where_silence_is_excused(suite, also, outcome):
    suite.scenario(steps=[{"user": "/restart"}], goals={"assertions": [*NO_GOODBYE["assertions"], also]})

    run = suite.run_one(strict=True)

    assert (run.outcome, [each.check for each in run.failures]) == (outcome, ["nothing said"] * (outcome == "failed"))


@pytest.mark.parametrize(
    ("responses", "detectors", "outcome"),
    [
        ([], "fail", "failed"),
        ([{"text": "Hold on"}], "fail", "passed"),
        ([{"text": "Hold on"}], {"paused": "fail"}, "failed"),
    ],
)
def test_a_pause_is_excused_only_if_the_customer_was_told(suite, responses, detectors, outcome):
    stub = {"action_contact": {"events": [{"event": "pause"}], "responses": responses}}
    steps = [{"user": "hello"}, {"user": "Can I talk to a person?"}, {"user": "hello"}]
    suite.scenario(setup={"stub_custom_actions": stub}, steps=steps, goals={**NO_GOODBYE, "detectors": detectors})

    assert suite.run_one(strict=True).outcome == outcome


def test_neither_a_silence_nor_a_reply_without_text_ends_the_run_and_both_models_see_them(suite, provider):
    messages = ["Where is your branch?", "Can I talk to a person?", "thanks"]
    suite.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
    suite.scenario(setup=MUTE, simulation_context="Find the branch.", goals={"criteria": ["It helps"]})
    provider.answer("player", speaking(*messages))
    provider.answer("judge", ruling(True))

    run = suite.run_one()

    assert ([text for text, _ in spoken(run)[1:]], run.ending.reason) == (messages, "user_done")
    assert "12 Mill Street" in str(provider.asked("player")[-1]["messages"])
    assert "[T2] Bot: (no reply)" in provider.asked("judge")[0]["messages"][-1]["content"]
