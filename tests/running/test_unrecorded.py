"""What only the driver sees is stored with the run, and the channel is the scenario's to choose."""

import json

import pytest

from rasa_convsim.api.check import CheckOptions, check
from tests.support.suites import runs_of


@pytest.mark.parametrize(
    ("key", "live", "from_tracker"),
    [("action_executed", "passed", "records no event"), ("action_not_executed", "failed", "may have run")],
)
def test_a_saved_run_gives_the_same_verdict_on_a_validator_and_its_tracker_no_pass(suite, key, live, from_tracker):
    goals = {"assertions": [{key: "validate_transfer_form"}]}
    scenario = suite.scenario(steps=[{"user": "I need to pay Bob"}], goals=goals)
    result = suite.run(strict=True)
    [run] = runs_of(result)

    def checked(name, path):
        return runs_of(check(CheckOptions(scenario=scenario, tracker=path, strict=True, name=name)))[0]

    again = checked("run", result.scenarios[0].runs[0].file)
    bare = checked("tracker", suite.write("tracker.json", json.dumps(run.events)))

    assert (run.outcome, again.outcome, again.checks) == (live, live, run.checks)
    assert from_tracker in bare.failures[0].message


def test_messages_come_in_by_the_scenarios_channel(suite):
    suite.scenario(
        setup={"channel": "slack"}, steps=[{"user": "hello"}], goals={"assertions": [{"intent_was": "greet"}]}
    )

    run = suite.run_one()

    [message] = [event for event in run.events if event["event"] == "user"]
    assert (run.outcome, message["input_channel"]) == ("passed", "slack")
    assert "convsim" not in json.dumps(run.events)
