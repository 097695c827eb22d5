"""`generate` steps on the real bank, with a loopback provider."""

import re

import pytest

from rasa_convsim import UsageError
from tests.support.provider import Http, ruling
from tests.support.suites import REPOSITORY

STARTS = {"generate": "Ask to pay someone", "assertions": [{"flow_started": "transfer_form"}]}


def attempts(run):
    return [(turn.user.step, turn.user.attempt, turn.user.text) for turn in run.transcript[1:]]


@pytest.fixture
def writing(suite, provider):
    suite.settings(simulation={"llm": provider.llm("writer")}, evaluation={"llm": provider.llm("judge")})
    return lambda *messages: provider.answer("writer", *({"message": each} for each in messages))


def test_one_good_attempt_passes_the_step_and_all_are_kept(suite, provider, writing):
    suite.scenario(steps=[{**STARTS, "retries": 2}, {"user": "50"}])
    writing("hello", "hello", "I need to pay Bob")

    run = suite.run_one()

    assert (run.outcome, run.user) == ("passed", "llm")
    assert attempts(run) == [(1, 1, "hello"), (1, 2, "I need to pay Bob"), (2, None, "50")]
    assert 'differently from "hello"' in provider.requests[1]["messages"][-1]["content"]


def test_retries_are_bounded(suite, writing):
    suite.scenario(steps=[{**STARTS, "retries": 1}, {"user": "50"}])
    writing("hello", "thanks", "I need to pay Bob")

    run = suite.run_one()

    assert (run.outcome, len(attempts(run)), run.failures[0].turn) == ("failed", 2, 2)


def test_a_prohibition_sees_a_discarded_attempt(suite, writing):
    forbidden = {"assertions": [{"bot_did_not_utter": {"text_matches": "Larkfield"}}]}
    suite.scenario(steps=[{**STARTS, "retries": 1}], goals=forbidden)
    writing("hello", "I need to pay Bob")

    assert [failure.turn for failure in suite.run_one().failures] == [1]


def test_a_crash_is_not_retried(suite, writing, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.scenario(steps=[{"user": "I need to pay Bob"}, {"user": "50"}, {**STARTS, "retries": 3}])
    writing("Yes", "I need to pay Bob")

    run = suite.run_one()

    assert (run.outcome, run.ending.reason, len(attempts(run))) == ("failed", "crash", 3)


@pytest.mark.parametrize(
    ("rulings", "outcome", "tries"),
    [([ruling(False), ruling(True)], "passed", 2), ([ruling(False)], "failed", 3), ([Http(400)], "error", 1)],
)
def test_the_manuals_example_is_judged_attempt_by_attempt(suite, provider, writing, rulings, outcome, tries):
    page = (REPOSITORY / "docs/llm.md").read_text()
    suite.write("eval/scenarios/fees.yml", re.search(r"```yaml\n(# eval/scenarios/fees.*?)```", page, re.S)[1])
    wordings = iter(["what are the fees", "is there a fee", "what does a transfer cost"])
    provider.answer(
        "writer",
        lambda asked: {"message": "cancel", "done": True} if "done" in str(asked) else {"message": next(wordings)},
    )
    provider.answer("judge", *rulings)

    run = suite.run_one()

    assert (run.outcome, sum(step == 2 for step, _, _ in attempts(run))) == (outcome, tries)


def test_a_named_generator_has_its_own_model_prompt_window_and_variables(suite, provider):
    suite.write("eval/own.jinja2", "{{ mood }}|{{ user_provided_instructions }}|{{ conversation_history }}")
    own = {"llm": provider.llm("own"), "temperature": 0.9, "history": 1, "prompt": "eval/own.jinja2"}
    own |= {"instruction": "Pay {{ who }}", "variables": {"mood": "calm", "who": "Bob"}}
    suite.settings({"generators": {"own": own}})
    suite.scenario(steps=[{"user": "hello"}, {"user": "thanks"}, {"generator": "own", "variables": {"mood": "cross"}}])
    provider.answer("own", {"message": "I need to pay Bob"})

    suite.run()

    [request] = provider.requests
    assert request["temperature"] == 0.9
    assert request["messages"][-1]["content"].startswith("cross|Pay Bob|User: thanks\nBot: ")


def test_with_no_llm_only_a_function_can_generate(suite):
    suite.write(
        "eval/own.py", "async def words(instruction, history, variables): return 'I need to pay ' + variables['who']"
    )
    suite.settings({"generators": {"own": {"function": "eval/own.py:words", "variables": {"who": "Bob"}}}})
    suite.scenario(steps=[STARTS])
    assert suite.run_one().outcome == "skipped"

    suite.scenario(steps=[{**STARTS, "generator": "own"}])
    run = suite.run_one()
    assert (run.outcome, run.user, attempts(run)) == ("passed", "custom", [(1, 1, "I need to pay Bob")])


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"generate": "Pay", "generator": "slnag"}, 'did you mean "slang"'),
        ({"generate": True}, "has no instruction"),
        ({"generate": "Pay", "generator": "slang", "variables": {"moood": 1}}, 'did you mean "mood"'),
        ({"generate": "Pay", "user": "hi"}, "needs either"),
        ({"user": "hi", "retries": 1}, 'only a "generate" step'),
        ({"generate": "Pay", "retries": True}, "say how many"),
    ],
)
def test_a_faulty_step_is_named_with_its_line(suite, step, message):
    suite.settings({"generators": {"slang": {"variables": {"mood": "calm"}}}})
    suite.scenario(steps=[step])

    with pytest.raises(UsageError, match=rf"case\.yml:\d+: .*{message}"):
        suite.run()
