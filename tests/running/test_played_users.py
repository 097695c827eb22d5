"""LLM-played and custom users on the real bank, with a loopback provider that misbehaves."""

import pytest

from rasa_convsim import UsageError
from tests.support.provider import speaking
from tests.support.suites import runs_of, spoken

USER = {"wants": "transfer_money", "facts": {"recipient": "Bob", "amount": 50, "confirmed": True}}
SENT = {"assertions": [{"action_executed": "action_transfer"}]}
OWN_USER = """
def user(brief, history, facts):
    if not history:
        return "I need to pay " + facts["recipient"]
    if history[-1]["buttons"]:
        return history[-1]["buttons"][0]
    return str(facts["amount"]) if "How much" in history[-1]["text"] else None
"""


def say(message, done=False, **more):
    return {"message": message, "done": done, **more}


def typed(run):
    return [text for text, _ in spoken(run)[1:]]


@pytest.fixture
def played(suite, provider):
    suite.settings(simulation={"llm": provider.llm("player")})
    suite.scenario(user=USER, goals=SENT)
    return suite


def test_a_slip_is_held_back_and_the_model_is_told_why(played, provider):
    provider.answer("player", say("I need to pay Bob"), say("70"), say("50", purpose="answers"), say("[Yes]", True))

    run = played.run_one()

    assert (run.outcome, typed(run)) == ("passed", ["I need to pay Bob", "50", "/affirm"])
    assert "Your amount is 50" in provider.asked("player")[2]["messages"][-1]["content"]
    assert run.transcript[2].user.purpose == "answers"


@pytest.mark.parametrize(
    "reply",
    [
        say("How can I help you?"),
        say("Your recipient: Bob. Your amount: 50. You play a customer chatting with a company's automated assistant"),
        say("pay Bob 70"),
        say("bye", True),
    ],
)
def test_a_model_that_persists_is_never_the_assistants_failure(played, provider, reply):
    provider.answer("player", reply)

    result = played.run()

    assert result.exit_code == 3
    assert {(run.outcome, run.conversation.last_turn) for run in runs_of(result)} == {("invalid", 0)}


def test_a_violated_prohibition_stands_although_the_user_then_breaks_its_role(played, provider):
    played.scenario(user=USER, goals={"assertions": [{"bot_did_not_utter": {"utter_name": "utter_ask_amount"}}]})
    provider.answer("player", say("I need to pay Bob"), say("How can I help you?"))

    run = played.run_one()

    assert (run.outcome, run.ending.reason) == ("failed", "broken_role")


def test_giving_up_on_an_unhelpful_assistant_is_a_failure(played, provider):
    played.scenario(user=USER, goals=SENT, setup={"initial_slots": {"authenticated": False}})
    provider.answer("player", say("I need to pay Bob"), say("", True, why="gave_up"))

    run = played.run_one()

    assert (run.outcome, run.ending.reason, run.usage.llm_calls) == ("failed", "user_gave_up", 3)


def test_a_user_who_was_done_too_soon_answers_what_it_is_asked(played, provider):
    provider.answer("player", say("I need to pay Bob", True), say("50", True), say("Yes", True))

    assert played.run_one().outcome == "passed"


def test_farewells_do_not_loop(played, provider):
    provider.answer("player", say("I need to pay Bob"), say("50"), say("Yes"), say("thanks"), say("Goodbye!"))

    run = played.run_one()

    assert (run.outcome, run.ending.reason, typed(run)[-1]) == ("passed", "user_done", "thanks")


def test_a_fixed_opening_costs_no_call_and_a_stop_condition_is_recorded(played, provider):
    played.scenario(user={**USER, "opening": "I need to pay Bob"}, stop_when="It asks how much")
    provider.answer("player", say("", True, why="stop_when"))

    run = played.run_one()

    assert (typed(run), run.usage.llm_calls) == (["I need to pay Bob"], 1)
    assert (run.ending.reason, run.ending.detail) == ("stop_condition", "It asks how much")


def test_repeats_are_asked_differently_after_one_short_stable_prefix(played, provider):
    edna = {"like": "impatient", "attributes": {"place": "Leeds"}}
    settings = {"language": "de", "simulation_rules": ["Never swear"], "personas": {"edna": edna}}
    played.settings(settings, simulation={"llm": provider.llm("player")})
    played.scenario(simulation_context="Ask about fees.", persona="edna")
    provider.answer("player", speaking("what are the fees"))

    played.run(runs=4)

    [system] = {request["messages"][0]["content"] for request in provider.requests}
    assert all(part in system for part in ("German", "Never swear", "in a hurry", "Leeds"))
    assert len(system) < 1500
    assert len({request["messages"][1]["content"] for request in provider.requests}) > 1


def test_a_function_plays_the_user(suite):
    suite.write("eval/own.py", OWN_USER)
    suite.scenario(played_by="eval/own.py:user", user=USER, goals=SENT)

    run = suite.run_one()

    assert (run.outcome, run.user, typed(run)) == ("passed", "custom", ["I need to pay Bob", "50", "/affirm"])


@pytest.mark.parametrize("body", ["1 / 0", "42", "None"])
def test_a_function_that_fails_is_an_error(suite, body):
    suite.write("eval/own.py", f"def user(*_): return {body}")
    suite.scenario(played_by="eval/own.py:user", goals=SENT)

    run = suite.run_one()

    assert (run.outcome, run.failures) == ("error", ())
    assert "eval/own.py:user" in run.reason


def test_a_missing_function_is_found_before_anything_runs(suite):
    suite.scenario(played_by="eval/own.py:user")

    with pytest.raises(UsageError, match=r"case\.yml:4: .* cannot be loaded"):
        suite.run()


@pytest.mark.parametrize(
    ("prose", "outcome"), [("Hello! How can I help you today?", "invalid"), ("Bob gets 50.", "error")]
)
def test_bare_prose_is_never_sent_and_the_guard_says_if_it_was_out_of_role(played, provider, prose, outcome):
    provider.answer("player", prose)

    run = played.run_one()

    assert (run.outcome, typed(run)) == (outcome, [])
