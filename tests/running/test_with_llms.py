"""An LLM-played, judged scenario: the real bank, real litellm and a loopback provider."""

import pytest

from rasa_convsim import UsageError
from tests.support.provider import Http, ruling, speaking
from tests.support.suites import spoken

CRITERIA = ["The assistant reads the amount back", "The assistant is polite"]


@pytest.fixture
def played(suite, provider):
    suite.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
    suite.scenario(
        simulation_context="Send Bob 50 dollars.",
        goals={"criteria": CRITERIA, "assertions": [{"action_executed": "action_transfer"}]},
    )
    provider.answer("player", speaking("I need to pay Bob", "50", "[Yes]", "thanks"))
    provider.answer("judge", ruling(True, True))
    return suite


def test_it_passes_with_one_call_for_each_turn_and_one_for_the_judge(played, provider):
    run = played.run_one()

    assert (run.outcome, run.user) == ("passed", "llm")
    assert [check.message for check in run.checks_of("criterion")] == ["reason 1", "reason 2"]
    assert (run.usage.llm_calls, run.usage.tokens, run.usage.cost_usd) == (5, 50, None)
    assert len(provider.asked("judge")) == 1


def test_the_last_message_is_delivered_and_a_title_in_brackets_presses_its_button(played):
    run = played.run_one()

    assert [text for text, _ in spoken(run)[1:]] == ["I need to pay Bob", "50", "/affirm", "thanks"]
    assert run.transcript[-1].replies


def test_the_user_sees_messages_and_buttons_but_no_goals_or_internals(played, provider):
    played.run()

    seen = str(provider.asked("player")[-1]["messages"])
    assert "Send Bob 50 dollars." in seen
    assert "[Yes] [No]" in seen
    assert not any(hidden in seen for hidden in (*CRITERIA, "action_transfer", "/affirm", "utter_"))


def test_the_judge_sees_the_transcript_and_the_facts_but_not_the_brief(played, provider):
    played.run()

    prompt = provider.asked("judge")[0]["messages"][-1]["content"]
    for shown in (f"2. {CRITERIA[1]}", "User: I need to pay Bob", "slot_set: amount = 50.0", "action: action_transfer"):
        assert shown in prompt
    assert "Send Bob 50 dollars." not in prompt


def test_a_failed_criterion_fails_the_run_with_the_reason(played, provider):
    provider.answer("judge", ruling(True, False))

    result = played.run()

    [failure] = result.scenarios[0].runs[0].failures
    assert (result.exit_code, failure.check, failure.message) == (1, CRITERIA[1], "reason 2")


@pytest.mark.parametrize(
    "reply",
    [
        "",
        "All criteria passed!",
        {"criteria": []},
        ruling(True),
        {"criteria": [{"criterion_index": 1, "passed": True}] * 2},
        ruling("true", "true"),
        Http(500),
    ],
)
def test_a_judge_with_nothing_usable_to_say_yields_an_error_and_never_a_pass(played, provider, reply):
    provider.answer("judge", reply)

    result = played.run()

    [run] = result.scenarios[0].runs
    assert (result.exit_code, run.outcome, run.failures, run.unjudged_criteria) == (3, "error", (), 2)


def test_a_failed_assertion_stands_although_the_judge_is_down(played, provider):
    provider.answer("player", speaking("hello"))
    provider.answer("judge", Http(400))

    assert played.run().exit_code == 1


def test_a_provider_that_fails_midway_is_an_error_that_keeps_the_transcript(played, provider):
    provider.answer("player", {"message": "I need to pay Bob", "done": False}, Http(503))

    run = played.run_one()

    assert (run.outcome, run.failures, run.conversation.last_turn) == ("error", (), 1)
    assert provider.asked("judge") == []


def test_one_bad_reply_is_asked_for_again(played, provider):
    provider.answer("judge", "Let me think.", ruling(True, True))

    assert played.run_one().outcome == "passed"


def test_a_command_that_was_not_offered_is_never_sent(played, provider):
    provider.answer("player", speaking("/transfer_money"))

    run = played.run_one()

    assert (run.outcome, run.conversation.last_turn) == ("invalid", 0)


def test_a_key_is_needed_only_by_a_model_that_will_be_called(suite, provider):
    locked = {"llm": provider.llm("any", api_key="${UNSET_PROVIDER_KEY}")}
    suite.settings(simulation=locked, evaluation=locked)
    suite.samples("transfer_corrected")

    assert suite.run(user="offline", assertions_only=True).exit_code == 0
    with pytest.raises(UsageError, match="UNSET_PROVIDER_KEY is not set"):
        suite.run(user="offline")


def test_a_key_from_dotenv_reaches_the_provider_and_no_result(played, provider):
    played.write(".env", "LOOPBACK_API_KEY=sk-very-private\n")
    played.settings(simulation={"llm": provider.llm("player", api_key="${LOOPBACK_API_KEY}")})
    provider.answer("player", Http(400, {"error": {"message": "no such model for sk-very-private"}}))

    result = played.run()

    assert provider.requests[0]["authorization"] == "Bearer sk-very-private"
    assert "no such model for ${" in result.scenarios[0].reason
    written = [path.read_text() for path in (played.root / "eval" / "results").rglob("*") if path.is_file()]
    assert sum("no such model" in text for text in written) >= 5
    assert not any("sk-very-private" in text for text in written)


def test_a_flag_names_another_model_at_the_same_provider(played, provider):
    provider.answer("stern", ruling(False, False))

    assert played.run_one(judge_model="openai/stern").outcome == "failed"


def test_a_step_criterion_is_judged_on_its_turn(played, provider):
    played.scenario(steps=[{"user": "hello"}, {"user": "what are the fees", "criteria": ["It states the fee"]}])
    provider.answer("judge", ruling(False))

    [failure] = played.run_one().failures

    assert failure.turn == 2
    assert "In turn 2 only: It states the fee" in provider.asked("judge")[0]["messages"][-1]["content"]
