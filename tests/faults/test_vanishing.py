"""Something that is not the assistant goes away, or breaks, in the middle of a suite."""

import json
from pathlib import Path

import pytest

from tests.faults.aftermath import invoke, kept, saying
from tests.support.provider import ruling, speaking


@pytest.mark.parametrize(("expected", "first", "code"), [("hello", "passed", 3), ("goodbye", "failed", 1)])
def test_a_server_that_vanishes_is_an_error_and_an_earlier_failure_stands(served, parrot, expected, first, code):
    served.scenario("a", **saying("hello", expected))
    served.scenario("b", **saying("vanish"))

    done = invoke("test", "--url", parrot.url, "--parallel", 1, "--name", "all")

    assert (done.exit_code, kept("eval/results/all")) == (code, {"a": [first], "b": ["error"]})


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
@pytest.mark.parametrize(("model", "calls"), [("player", 3), ("judge", 1)])
def test_a_provider_that_vanishes_is_an_error_until_the_suite_is_resumed(served, parrot, provider, model, calls):
    def drop_the_line(_):
        raise ConnectionResetError

    replies = {"player": speaking("hello", "thanks"), "judge": ruling(True)}
    served.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
    served.scenario(simulation_context="Greet.", goals={"criteria": ["It greets"]})
    for name, reply in replies.items():
        provider.answer(name, *([reply] * calls), drop_the_line if name == model else reply)
    line = ["test", "--url", parrot.url, "--parallel", 1, "--runs", 2, "--name", "all"]

    assert (invoke(*line).exit_code, kept("eval/results/all")) == (3, {"case": ["passed", "error"]})

    provider.answer(model, replies[model])
    assert (invoke(*line, "--resume").exit_code, kept("eval/results/all")) == (0, {"case": ["passed"] * 2})


@pytest.mark.parametrize(("expected", "first", "code"), [("hello", "passed", 3), ("goodbye", "failed", 1)])
def test_a_check_that_raises_stops_the_suite_which_is_still_summarised(served, parrot, expected, first, code):
    served.write("eval/checks.py", "def broken(conversation):\n    raise KeyError('mine')\n")
    served.scenario("a", **saying("hello", expected))
    served.scenario("b", **saying("hello"), goals={"assertions": [{"python": {"function": "eval/checks.py:broken"}}]})

    done = invoke("test", "--url", parrot.url, "--parallel", 1, "--name", "all")

    assert (done.exit_code, kept("eval/results/all")) == (code, {"a": [first]})
    assert "says nothing about the assistant" in done.stderr
    assert json.loads(Path("eval/results/all/summary.json").read_text())["exit_code"] == code
