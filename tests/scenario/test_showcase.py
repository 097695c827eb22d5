"""The two scenarios that show every kind of key, on the real bank with a loopback provider."""

from pathlib import Path

import pytest

from tests.support.provider import ruling, speaking
from tests.support.suites import spoken

EMPATHY = {"scale_metrics": {"empathy": {"score": 90, "reasoning": "kind"}}}


@pytest.fixture
def show(suite, provider):
    def show(name, **options):
        suite.settings(simulation={"llm": provider.llm("player")}, evaluation={"llm": provider.llm("judge")})
        suite.write("eval/scenarios/case.yml", (Path(__file__).with_name("showcase") / name).read_text())
        return suite.run_one(strict=True, **options)

    return show


@pytest.mark.parametrize("user", ["llm", "offline"])
def test_a_played_scenario_passes_whoever_plays_it(show, provider, user):
    provider.answer("player", speaking("", "500", "actually, make it 50", "Yes", "thanks"))
    provider.answer("judge", ruling(True) | EMPATHY)

    run = show("played.yml", user=user)

    assert (run.outcome, run.reason, run.failures) == ("passed", None, ())
    assert [check.status for check in run.checks] == ["holds"] * 5


def test_scripted_generated_and_simulated_steps_mix(show, provider):
    question = {"message": "Can I ask what a transfer costs?"}
    provider.answer("player", question, speaking("", "", "Bob", "50", "[Yes]", "thanks"))
    provider.answer("judge", ruling(True))

    run = show("scripted.yml")

    assert (run.outcome, run.reason, run.failures) == ("passed", None, ())
    assert [text for text, _ in spoken(run)[2:]] == [question["message"], "Bob", "50", "/affirm", "thanks"]
