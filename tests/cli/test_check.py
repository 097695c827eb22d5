"""`validate` and `check`, neither of which needs Rasa."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from rasa_convsim.api.check import CheckOptions, check
from rasa_convsim.api.validate import validate
from rasa_convsim.errors import ConvsimError, InvalidFiles
from tests.checks.test_assertions import DONE, FILLED
from tests.faults.aftermath import invoke
from tests.support.events import START, events
from tests.support.suites import BANK, Suite, runs_of

_PROBE = """
import sys
from rasa_convsim.cli import main
try:
    main(sys.argv[1:])
finally:
    print(sorted({"rasa", "rasa_sdk", "litellm"} & set(sys.modules)), file=sys.stderr)
"""


@pytest.fixture
def here(tmp_path, monkeypatch):
    """A suite with no project."""
    monkeypatch.chdir(tmp_path)
    suite = Suite(tmp_path, tmp_path)
    suite.write("tracker.json", events(START, FILLED + DONE))
    return suite


def checked(suite, tracker="tracker.json", **scenario):
    suite.scenario(**{"simulation_context": "Ask", **scenario})
    return check(CheckOptions(scenario="case", tracker=tracker, strict=True))


def test_real_users_files_load_but_for_another_tools(here, samples):
    foreign = samples / "scenarios" / "transfer_confirmed.yml"
    others = [path for path in foreign.parent.iterdir() if path != foreign]

    assert len(validate(others).files) == len(others) >= 10
    with pytest.raises(InvalidFiles, match="this is not a scenario"):
        validate([foreign])


STATUS = {"tool_name": "check_transfer_status", "source": "local", "skill_id": "transfer_status"}


@pytest.mark.parametrize(
    ("assertion", "code"),
    [
        ({"skill_activated": {"skill_id": "transfer_status"}}, 0),
        ({"sequencing": [{"flow_started": "transfer_status"}, {"action_executed": "check_transfer_status"}]}, 0),
        ({"tool_executed": {**STATUS, "arguments": {"reference_or_attempt_id": "NB-TRF-7731"}}}, 0),
        ({"slot_was_set": [{"name": "project.customer_first_name", "value": "Elena"}]}, 0),
        ({"ordered_block_completed": {"skill_id": "default_session_start", "block_id": "main", "step_id": "greet"}}, 0),
        ({"skill_completed": {"skill_id": "transfer_status"}}, 1),
        ({"tool_executed": {**STATUS, "arguments": {"reference_or_attempt_id": "other"}}}, 1),
        ({"memory_was_not_set": [{"name": "project.customer_id"}]}, 1),
        ({"sequencing": [{"flow_started": "transfer_status"}, {"skill_activated": "transfer_status"}]}, 1),
        ({"sequencing": [{"tool_executed": STATUS}, {"action_executed": "check_transfer_status"}]}, 1),
        ({"sequencing": [{"slot_was_set": "project.customer_id"}, {"memory_was_set": "project.customer_id"}]}, 1),
    ],
)
def test_verdicts_on_a_real_mantle_tracker(here, samples, assertion, code):
    tracker = samples / "trackers" / "normal-existing-transfer-status.json"

    assert checked(here, tracker, goals={"assertions": [assertion], "detectors": "fail"}).exit_code == code


@pytest.mark.parametrize(("gate", "code", "warnings"), [(True, 1, 0), (False, 0, 1)])
def test_an_expected_tool_fails_the_run_only_if_it_gates(here, gate, code, warnings):
    expected = [{"tool_called": "pay", "gate": True}, {"tool_called": "refund", "gate": gate}]

    result = checked(here, goals={"expected_tools": expected, "detectors": "off"})

    [run] = runs_of(result)
    assert (result.exit_code, len(run.warnings), run.measures.tools.accuracy) == (code, warnings, 0.5)


@pytest.mark.parametrize(("before", "code"), [(1, 1), (2, 0), (3, 3)])
def test_steps_take_the_turns_in_order(here, before, code):
    steps = [*[{"user": "hello"}] * before, {"user": "hello", "assertions": [{"action_executed": "pay"}]}]

    assert checked(here, steps=steps).exit_code == code


def test_a_crash_in_one_of_our_runs_still_counts(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.samples("transfer_corrected")
    file = suite.run().scenarios[0].runs[0].file

    [run] = runs_of(checked(suite, file, goals={"assertions": [{"flow_started": "transfer_form"}]}))

    assert [failure.check for failure in run.failures] == ["action_crashed(action_transfer)"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "not valid JSON"),
        ({"events": None}, "no events"),
        ([1], "event 1"),
        (events(START), "says nothing"),
        ([{"event": "user", "parse_data": 1}], "not shaped"),
        ({"scenario_slug": "theirs"}, "holds no conversation"),
    ],
)
def test_a_file_that_is_no_conversation_is_refused(here, content, words):
    with pytest.raises(InvalidFiles, match=words):
        checked(here, here.write("bad.json", content))


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return seen.last_turn == turns", 0),
        ("return False, 'too long'", 1),
        ("assert turns == 0", 1),
        ("pass", "returned None"),
        ("return 1 / 0", "raised ZeroDivisionError"),
        ("return (", "case.yml:\\d+: .* cannot be loaded"),
    ],
)
def test_a_check_can_be_the_projects_own_function(here, body, expected):
    here.write("eval/own.py", f"def short(seen, turns):\n    {body}\n")
    goals = {"assertions": [{"python": {"function": "eval/own.py:short", "arguments": {"turns": 3}}}]}

    if isinstance(expected, int):
        assert checked(here, goals=goals).exit_code == expected
    else:
        with pytest.raises(ConvsimError, match=expected):
            checked(here, goals=goals)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("```yaml\nscenario: {name: a}\n```", ":1: this is a markdown fence"),
        ("scenario:\n\xa0\xa0name: a\n\xa0\xa0simulation_context: b", ":2: a non-breaking space"),
    ],
)
def test_what_pasting_leaves_behind_is_named(here, text, words):
    with pytest.raises(InvalidFiles, match=words):
        validate([here.write("pasted.yml", text)])


@pytest.mark.parametrize("arguments", [["validate", "--project", BANK], ["check", "case", "tracker.json"]])
def test_the_commands_load_neither_rasa_nor_litellm(here, arguments):
    here.scenario(simulation_context="Pay", goals={"assertions": [{"slot_was_set": "amount"}]})

    line = [sys.executable, "-c", _PROBE, *arguments, "--json"]
    done = subprocess.run(line, capture_output=True, text=True, check=False)

    assert (done.returncode, done.stderr, json.loads(done.stdout)["passed"]) == (0, "[]\n", True)


def test_a_runs_file_may_begin_with_the_name_of_its_results(here):
    name = Path(checked(here, goals={"assertions": [{"action_executed": "pay"}]}).results_dir).name

    assert invoke("check", "case", f"{name}/case/run_1.json").exit_code == 0
