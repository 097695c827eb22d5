"""A pin fails on the faulty bank, and passes on the mended one."""

import json
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from rasa_convsim import ConvsimError
from rasa_convsim.api.pin import PinOptions, pin
from rasa_convsim.cli import main
from tests.support.provider import ruling, speaking
from tests.support.suites import REPOSITORY

OUT = Path("eval/scenarios/pinned.yml")
TRANSFER = {"wants": "transfer_money", "opening": "I want to send money"}
FACTS = {"recipient": "Bob", "amount": 50, "confirmed": True}
NOT_ASKED = {"bot_did_not_utter": {"utter_name": "utter_ask_recipient"}}


@pytest.fixture
def defect(monkeypatch):
    return lambda name: monkeypatch.setenv("BANK_DEFECT", name)


def steps(*texts):
    return [{"user": text} for text in texts]


def run_file(suite, outcome="failed", **options):
    run = suite.run(**options).scenarios[0].runs[-1]
    assert run.outcome == outcome, run
    return Path(run.file)


def pinned(suite, outcome="failed", **options):
    result = pin(PinOptions(run=run_file(suite, outcome), out=OUT, **options))
    return result, yaml.safe_load(OUT.read_text())["scenario"]


def said(scenario):
    return [step["user"] for step in scenario["steps"]]


def outcomes(suite, runs=1):
    result = suite.run(scenarios=["pinned"], strict=True, runs=runs, seed=99)
    return [run.outcome for run in result.scenarios[0].runs]


def assert_guards(suite, defect, runs=1):
    assert outcomes(suite, runs) == ["failed"] * runs
    defect("")
    assert outcomes(suite) == ["passed"]


def refusal(**options):
    with pytest.raises(ConvsimError) as raised:
        pin(PinOptions(**{"out": OUT, **options}))
    assert not OUT.exists()
    return raised.value.exit_code, str(raised.value)


@pytest.mark.parametrize(
    ("name", "slug", "longest"),
    [
        ("ignored_correction", "transfer_corrected", 4),
        ("repeated_question", "transfer_volunteered", 1),
        ("crashing_action", "transfer_digression", 4),
        ("inescapable_form", "transfer_cancelled", 5),
    ],
)
def test_every_planted_defect_pins_to_a_short_script(suite, defect, name, slug, longest):
    defect(name)
    suite.samples(slug)

    result, scenario = pinned(suite)

    assert len(scenario["steps"]) == result.turns <= longest
    assert not {"user", "simulation_context"} & scenario.keys()
    assert "criteria" not in scenario.get("goals", {})
    assert OUT.read_text().startswith(f"# Pinned from {slug}/1")
    assert_guards(suite, defect, runs=10)


def test_a_violation_loses_small_talk_finished_tasks_and_what_came_after(suite, defect):
    defect("repeated_question")
    script = steps("Good morning!", "What's my balance?", "savings", "Send 75 to Carlos", "Carlos", "/deny")
    suite.scenario(steps=script, goals={"assertions": [NOT_ASKED, {"action_executed": "action_block_card"}]})

    result, scenario = pinned(suite)

    assert said(scenario) == ["Send 75 to Carlos"]
    assert result.left_out == ("action_executed(action_block_card)",)
    assert_guards(suite, defect)


def test_an_ignored_cancellation_stays_though_the_violation_would_be_the_same_without_it(suite, defect):
    defect("inescapable_form")
    script = steps("Good morning!", "Send 50 to Bob", "cancel", "/affirm")
    suite.scenario(steps=script, goals={"assertions": [{"action_not_executed": "action_transfer"}]})

    assert said(pinned(suite)[1]) == ["Send 50 to Bob", "cancel", "/affirm"]
    assert_guards(suite, defect)


@pytest.mark.parametrize(("also", "turns"), [([], 4), ([{"sequencing": [{"action_executed": "utter_fees"}]}], 5)])
def test_an_unmet_check_loses_a_digression_only_if_it_is_not_about_it(suite, defect, also, turns):
    defect("ignored_correction")
    behaviours = [{"corrects": {"amount": 500}}, {"digresses": "ask_fees"}]
    sent = {"bot_uttered": {"text_matches": r"I sent \${{ amount }}\.00"}}
    check = {"sequencing": [*also[0]["sequencing"], sent]} if also else sent
    user = {**TRANSFER, "opening": "I need to pay Bob", "facts": FACTS, "behaviours": behaviours}
    suite.scenario(user=user, goals={"assertions": [check]})

    result, _ = pinned(suite)

    assert (result.turns_before, result.turns) == (5, turns)
    assert_guards(suite, defect)


def test_a_failed_step_keeps_its_check_and_what_led_to_it(suite, defect):
    defect("ignored_correction")
    check = {"assertions": [{"slot_was_set": [{"name": "amount", "value": 50}]}]}
    suite.scenario(steps=[*steps("Send 500 to Bob"), {"user": "actually, make it 50", **check}, *steps("yes")])

    assert pinned(suite)[1]["steps"] == [{"user": "Send 500 to Bob"}, {"user": "actually, make it 50", **check}]
    assert_guards(suite, defect)


@pytest.mark.parametrize("goals", [{"detectors": {"asked_again": "fail"}}, {"assertions": [{"within_turns": 2}]}])
def test_a_repeated_question_is_pinned_without_the_answer_to_it(suite, defect, goals):
    defect("repeated_question")
    suite.scenario(user={**TRANSFER, "opening": "Send 50 to Bob", "facts": FACTS}, goals=goals)

    _, scenario = pinned(suite)

    assert (said(scenario), scenario["goals"]["detectors"]) == (["Send 50 to Bob"], {"asked_again": "fail"})
    assert_guards(suite, defect)


def test_a_user_stuck_until_the_budget_ends_becomes_a_few_steps(suite):
    stub = {"events": [{"event": "slot", "name": "amount", "value": None}], "responses": [{"text": "No."}]}
    suite.settings({"stub_custom_actions": {"validate_transfer_form": stub}})
    user = {**TRANSFER, "opening": "I need to pay Bob", "facts": FACTS}
    suite.scenario(user=user, max_turns=12, goals={"assertions": [{"flow_completed": "transfer_form"}]})

    result, scenario = pinned(suite, "exhausted")

    assert (result.turns, scenario["goals"]) == (4, {"assertions": [{"slot_was_set": "amount"}]})
    assert outcomes(suite) == ["failed"]
    suite.settings()
    assert outcomes(suite) == ["passed"]


def test_a_budget_that_was_merely_too_small_is_not_pinned(suite):
    suite.scenario(
        user={**TRANSFER, "facts": FACTS}, max_turns=2, goals={"assertions": [{"flow_completed": "transfer_form"}]}
    )

    code, message = refusal(run=run_file(suite, "exhausted"))

    assert code == 3
    assert "allow it more turns" in message


def test_a_user_who_was_never_served_pins_only_what_the_script_can_reach(suite):
    goals = {"assertions": [{"flow_completed": "transfer_form"}]}
    suite.scenario(user={**TRANSFER, "facts": FACTS}, setup={"initial_slots": {"authenticated": False}}, goals=goals)

    _, scenario = pinned(suite)

    assert (said(scenario), scenario["goals"]) == (
        [TRANSFER["opening"]],
        {"assertions": [{"flow_started": "transfer_form"}]},
    )
    OUT.write_text(OUT.read_text().replace("authenticated: false", "authenticated: true"))
    assert outcomes(suite) == ["passed"]


def test_a_fault_that_does_not_return_writes_nothing(suite, defect):
    defect("crashing_action")
    suite.samples("transfer_volunteered")
    file = run_file(suite)
    defect("")

    code, message = refusal(run=file)

    assert code == 3
    assert "did not return" in message


def test_a_fault_that_hangs_on_one_wording_is_not_pinned(suite):
    suite.scenario(steps=steps("Good morning!"))
    [greeting] = [said.text for said in suite.run_one().transcript[1].replies]
    suite.scenario(steps=steps("Good morning!"), goals={"assertions": [{"bot_did_not_utter": {"text": greeting}}]})

    assert "of 10 replays" in refusal(run=run_file(suite))[1]


def test_a_passing_run_keeps_its_checks_setup_stubs_metadata_and_secrets(suite, monkeypatch):
    monkeypatch.setenv("BANK_TOKEN", "s3cret-s3cret")
    stub = {"responses": [{"text": "Ring us"}]}
    suite.settings({"stub_custom_actions": {"case::action_contact": stub}})
    suite.write(
        "eval/scenarios/case.yml",
        """
scenario:
  name: Contact
  setup:
    metadata:
      token: ${BANK_TOKEN}
  steps:
    - user: Can I talk to a person?
      metadata: {channel: web}
      assertions: [{bot_uttered: {text: Ring us}}]
    - user: "${HOME}"
""",
    )

    result, scenario = pinned(suite, "passed")

    assert scenario["setup"] == {
        "metadata": {"token": "${BANK_TOKEN}"},
        "stub_custom_actions": {"action_contact": stub},
    }
    assert scenario["steps"][0]["metadata"] == {"channel": "web"}
    assert not result.failures
    again = suite.run_one(scenarios=["pinned"])
    assert (again.outcome, again.transcript[2].user.text) == ("passed", "${HOME}")
    monkeypatch.delenv("BANK_TOKEN")
    with pytest.raises(ConvsimError, match="BANK_TOKEN is not set"):
        suite.run(scenarios=["pinned"])


def edited(file, **changes):
    file.write_text(json.dumps({**json.loads(file.read_text()), **changes}))
    return file


def test_a_criterion_is_kept_and_not_said_to_be_confirmed(suite):
    suite.scenario(
        steps=steps("Good morning!"), goals={"assertions": [NOT_ASKED], "criteria": ["It rhymes", "It greets"]}
    )
    failure = {"check": "It rhymes", "message": "it does not"}
    check = {"kind": "criterion", "label": "It rhymes", "status": "unmet"}
    file = edited(run_file(suite, "passed"), outcome="failed", failures=[failure], checks=[check])

    result = pin(PinOptions(run=file, out=OUT))

    assert result.confirmations == 0
    assert yaml.safe_load(OUT.read_text())["scenario"]["goals"] == {"criteria": ["It rhymes"]}
    assert "need a judge" in OUT.read_text()
    assert suite.run(scenarios=["pinned"]).exit_code == 3


def test_a_counted_threshold_is_confirmed_without_a_judge(suite, defect):
    defect("repeated_question")
    suite.scenario(steps=steps("Send 75 to Carlos", "Carlos"), goals={"thresholds": {"retention": 100}})

    result, scenario = pinned(suite)

    assert result.confirmations and scenario["goals"] == {"thresholds": {"retention": 100}}
    assert "judge" not in OUT.read_text()


def test_what_cannot_be_pinned_is_refused_with_the_reason(suite):
    suite.scenario(steps=steps("Good morning!"), goals={"assertions": [NOT_ASKED]})
    file = run_file(suite, "passed")

    assert "never overwritten" in refusal(run=file, out="eval/scenarios/case.yml")[1]
    assert "same name" in refusal(run=file, out="eval/scenarios/more/case.yml")[1]
    assert "would not be run" in refusal(run=file, out="pin.txt")[1]
    assert "not a run's JSON" in refusal(run=file.parent)[1]
    assert 'no failure "loop"' in refusal(run=file, check="loop")[1]
    for outcome in ("error", "invalid", "skipped"):
        code, message = refusal(run=edited(file, outcome=outcome, reason="the reason"))
        assert (code, message.endswith("the reason")) == (2, True)


def test_the_command_prints_one_document_and_needs_no_key(suite, defect):
    defect("repeated_question")
    suite.samples("transfer_volunteered")
    file = run_file(suite)
    model = {"llm": {"provider": "openai", "model": "gpt-4.1", "api_key": "${NO_SUCH_KEY}"}}
    suite.settings({"judge": {"metrics": ["helpfulness"]}}, simulation=model, evaluation=model)

    done = CliRunner().invoke(main, ["pin", str(file), "--out", str(OUT), "--json"])

    assert done.exit_code == 0, done.output
    document = json.loads(done.stdout)
    assert (document["scenario_file"], document["turns"], document["confirmations"]) == (str(OUT), 1, 10)
    manual = (REPOSITORY / "docs/reference/results.md").read_text()
    assert [key for key in document if f"`{key}`" not in manual] == ["format_version"]


def test_a_trapped_user_whose_purposes_are_unknown_pins_to_a_few_steps(suite, defect, provider):
    defect("inescapable_form")
    suite.settings(simulation={"llm": provider.llm("user")})
    provider.answer("user", speaking("I want to send money", *["cancel", "stop"] * 6))
    suite.scenario(simulation_context="Begin a transfer, then cancel it", max_turns=7)
    file = run_file(suite, "exhausted")
    calls = len(provider.requests)

    assert pin(PinOptions(run=file, out=OUT)).turns <= 4
    assert_guards(suite, defect)
    assert len(provider.requests) == calls


def test_wordings_that_were_given_up_on_are_left_out(suite, defect, provider):
    defect("repeated_question")
    suite.settings(simulation={"llm": provider.llm("writer")})
    provider.answer("writer", {"message": "hello"}, {"message": "Send 75 to Carlos"})
    check = {"assertions": [{"slot_was_set": [{"name": "recipient", "value": "Carlos"}]}]}
    suite.scenario(steps=[{"generate": "Pay Carlos", "retries": 1, **check}])

    assert pinned(suite)[1]["steps"] == [{"user": "Send 75 to Carlos", **check}]
    assert_guards(suite, defect)


def test_a_judge_is_asked_once_whether_the_criterion_still_fails(suite, provider):
    suite.settings(evaluation={"llm": provider.llm("judge")})
    provider.answer("judge", ruling(False), ruling(True), ruling(False))
    suite.scenario(steps=[{"user": "Good morning!", "criteria": ["It rhymes"]}])
    file = run_file(suite)

    assert refusal(run=file)[0] == 3
    assert pin(PinOptions(run=file, out=OUT)).confirmations == 1
    assert len(provider.requests) == 3
    assert yaml.safe_load(OUT.read_text())["scenario"]["steps"] == [
        {"user": "Good morning!", "criteria": ["It rhymes"]}
    ]


def test_a_crash_in_a_validator_is_pinned_with_a_check_that_can_hold(suite, defect):
    defect("not a defect, which makes the validator raise")
    suite.scenario(steps=steps("Good morning!", "I need to pay Bob", "50"))

    assert said(pinned(suite)[1]) == ["I need to pay Bob"]
    assert_guards(suite, defect)
