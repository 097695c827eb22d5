"""Stubs, failures, hooks and environments, from a user's files to a result."""

import json

import pytest

from rasa_convsim.assistants.seeds import split_seeds
from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.project.skills import seed_fields
from rasa_convsim.running.assistant_setup import AssistantSetup, TargetOptions
from rasa_convsim.scenario import open_workspace
from tests.assistants.test_servers import pro, standing_in
from tests.support.suites import spoken

PAY = [{"user": text} for text in ("I need to pay Bob", "50", "yes")]
PAID = {"assertions": [{"action_executed": "action_transfer"}]}
HOOKS = """
import pathlib
def note(text):
    with pathlib.Path(__file__).with_name("log").open("a") as log:
        print(text, file=log)
def before(run):
    note(f"before {run.slug}")
    run.slots["recipient"] = "Dana"
async def after(run):
    note(f"after {run.slug}")
def broken(run):
    raise OSError("no database")
"""


def saying(text):
    return {"responses": [{"text": text}]}


def target(suite, **flags):
    suite.scenario(steps=PAY)
    with open_workspace([], None) as workspace:
        return AssistantSetup.of(workspace, TargetOptions(**flags)).target


def test_the_nearest_stub_answers(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.settings({"stub_custom_actions": {"action_transfer": saying("all"), "two::action_transfer": saying("two")}})
    suite.scenario("one", steps=PAY, goals=PAID)
    suite.scenario("two", steps=PAY, goals=PAID)
    suite.scenario("own", steps=PAY, goals=PAID, setup={"stub_custom_actions": {"action_transfer": saying("own")}})

    runs = [suite.run_one(scenarios=[slug]) for slug in ("one", "two", "own")]

    assert [(run.outcome, spoken(run)[-1][1][0]) for run in runs] == [
        ("passed", text) for text in ("all", "two", "own")
    ]


def test_an_action_that_is_made_to_fail_leaves_the_verdict_to_the_checks(suite):
    suite.scenario("works", steps=PAY, goals=PAID)
    suite.scenario("fails", steps=PAY, goals=PAID, setup={"failing_actions": "action_transfer"})

    works, fails = (suite.run_one(scenarios=[slug]) for slug in ("works", "fails"))

    assert (fails.ending.reason, spoken(works)[-1][1][0] in spoken(fails)[-1][1]) == ("script_done", False)
    calls = (fact.call for fact in fails.transcript[-1].facts if getattr(fact, "call", None))
    assert [call.name for call in calls if call.is_error] == ["action_transfer"]


@pytest.mark.parametrize(
    ("setup", "fault"),
    [
        ({"failing_actions": ["action_transfr"]}, 'did you mean "action_transfer"'),
        ({"stub_custom_actions": {"action_transfr": {}}}, 'did you mean "action_transfer"'),
        ({"stub_custom_actions": {"action_transfer": {"responses": [{"txt": "Sent"}]}}}, 'did you mean "text"'),
        ({"stub_custom_actions": {"action_transfer": {"events": [{"amount": 5}]}}}, "needs its kind"),
    ],
)
def test_a_mistake_in_the_setup_is_named(suite, setup, fault):
    suite.scenario(steps=PAY, setup=setup)

    with pytest.raises(InvalidFiles, match=rf"case.yml:\d+: .*{fault}"):
        suite.run()


@pytest.mark.parametrize(
    ("before", "after", "outcome", "log"),
    [
        ("before", "after", "passed", ["before case", "after case"]),
        ("broken", "after", "error", ["after case"]),
        ("before", "broken", "error", ["before case"]),
    ],
)
def test_hooks_surround_a_run_and_their_failure_is_an_error(suite, before, after, outcome, log):
    hooks = suite.write("eval/hooks.py", HOOKS)
    suite.settings({"before_run": f"eval/hooks.py:{before}", "after_run": f"eval/hooks.py:{after}"})
    suite.scenario(steps=[{"user": "I want to send money"}, *PAY[1:]], goals=PAID)

    run = suite.run_one()

    assert (run.outcome, hooks.with_name("log").read_text().splitlines()) == (outcome, log)
    assert "Dana" in str(spoken(run)) if outcome == "passed" else "OSError: no database" in run.ending.detail


def test_only_the_chosen_environment_needs_its_variables_and_flags_beat_it(suite, monkeypatch):
    monkeypatch.setenv("STAGING_PASS", "sesame")
    staging = {"url": "http://127.0.0.1:1/bot/", "token": "${STAGING_PASS}", "turn_timeout": 5}
    suite.settings({"turn_timeout": 9, "environments": {"staging": staging, "live": {"url": "${UNSET_URL}"}}})

    chosen, overridden = target(suite, env="staging"), target(suite, env="staging", jwt="mine")

    assert (chosen.server.url, chosen.server.token, chosen.turn_timeout) == ("http://127.0.0.1:1/bot", "sesame", 5)
    assert (overridden.server.token, overridden.server.jwt) == (None, "mine")
    assert (target(suite).server, target(suite).turn_timeout) == (None, 9)
    assert "sesame" not in repr(chosen)
    with pytest.raises(UsageError, match="UNSET_URL is not set"):
        target(suite, env="live")


@pytest.mark.parametrize(
    ("settings", "flags", "message"),
    [
        ({"environments": {"staging": {}}}, {"env": "stagign"}, 'did you mean "staging"'),
        ({}, {"url": "localhost:5005"}, "not an HTTP address"),
        ({}, {"url": ""}, "not an HTTP address"),
        ({}, {"url": "http://127.0.0.1:1?token=sesame"}, "may hold no token"),
        ({}, {"url": "http://127.0.0.1:1", "train": True}, "--train does not apply"),
        ({}, {"token": "sesame"}, "add --url"),
        ({}, {"actions": "stub"}, 'or the word "stubs"'),
        ({"stub_custom_actions": {"action_transfr": {}}}, {}, 'did you mean "action_transfer"'),
        ({"stub_custom_actions": {"cse::action_transfer": {}}}, {}, 'did you mean "case"'),
        ({"stub_custom_actions": {"action_transfer": {}}}, {"url": "http://127.0.0.1:1"}, "calls its own"),
        ({"before_run": "eval/absent.py:reset"}, {}, "cannot be loaded"),
    ],
)
def test_a_target_that_cannot_be_meant_is_bad_usage(suite, settings, flags, message):
    suite.settings(settings)

    with pytest.raises(UsageError, match=message) as caught:
        target(suite, **flags)
    assert "sesame" not in str(caught.value)


def test_a_server_needs_no_project_gets_no_stubbed_scenario_and_its_token_reaches_no_file(suite):
    suite.write("eval/conftest.yml", {})
    suite.scenario(steps=PAY, setup={"failing_actions": "action_transfer"})

    with standing_in(pro(**{"GET /domain": (404, {})})) as (url, messages):
        run = suite.run_one(url=url, token="sesame")

    assert (run.outcome, "calls its own actions" in run.ending.detail, messages) == ("error", True, [])
    assert not any("sesame" in file.read_text() for file in (suite.root / "eval/results").rglob("*") if file.is_file())


def test_seeds_are_the_fields_that_memory_marks(tmp_path):
    (tmp_path / "memory.yml").write_text(json.dumps({"tier": {"seed": True}, "id": {"seed": True}, "city": {}}))

    slots, seeds = split_seeds({"project.tier": "gold", "id": 7, "project.city": "Ulm"}, seed_fields(tmp_path))

    assert (slots, seeds) == ({"project.city": "Ulm"}, {"tier": "gold", "id": 7})
