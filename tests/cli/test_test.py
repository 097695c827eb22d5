"""`rasa-convsim test`, as a process of its own where the streams matter."""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path

from click.testing import CliRunner

from rasa_convsim.cli import main
from tests.support.suites import Suite


def test_json_is_all_that_reaches_stdout(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")
    suite.samples("transfer_corrected")

    done = suite.command("test", "--json", "--name", "nightly")

    document = json.loads(done.stdout)
    assert (done.returncode, document["passed"], document["format_version"]) == (1, False, 1)
    [run] = document["scenarios"][0]["runs"]
    assert run["file"] == "eval/results/nightly/transfer_corrected/run_1.json"
    assert run["failures"][0]["check"] == "slot_was_set(amount=50)"
    assert done.stderr.splitlines()[1:] == ["Playing 1 run of 1 scenario", "[1/1] transfer_corrected: 1 failed"]


def test_a_failure_is_shown_once_with_its_transcript_and_stays_plain_in_a_pipe(suite):
    text = "hello \x1b[31m [bold]there[/bold]"
    suite.scenario(steps=[{"user": text, "assertions": [{"flow_started": "transfer_form"}]}])

    done = CliRunner().invoke(main, ["test", "--runs", "3"])

    assert done.exit_code == 1
    assert "FAILED case, run 1 (and 2 more runs like it)" in done.stdout
    assert done.stdout.count(">  1 user: hello \\x1b[31m [bold]there[/bold]") == 1
    assert "\x1b" not in done.output


def test_every_fault_is_listed_and_nothing_runs(suite):
    suite.write("eval/scenarios/a.yml", "scenario:\n  name: A\n  stesp: []\n")
    suite.scenario("b", steps=[{"user": "hi", "assertions": [{"slot_was_not_set": [{"name": "ammount"}]}]}])

    done = suite.command("test", "--json")

    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        'eval/scenarios/a.yml:3: unknown key "stesp"; did you mean "steps"?',
        'eval/scenarios/b.yml:11: no slot "ammount"; did you mean "amount"?',
        "2 faults; nothing ran.",
    ]
    assert [fault["line"] for fault in json.loads(done.stdout)["faults"]] == [3, 11]
    assert not (suite.root / "eval/results").exists()


def test_finding_no_scenario_is_bad_usage(suite):
    done = suite.command("test")

    assert (done.returncode, done.stdout) == (2, "")
    assert "no scenarios in eval/scenarios" in done.stderr


def test_it_trains_and_tests_the_assistant_that_rasa_init_writes(tmp_path):
    root = shutil.copytree(Path(find_spec("rasa").origin).parent / "cli/initial_project", tmp_path / "moodbot")
    suite = Suite(root, ".")
    # The default pipeline takes minutes to train; this one serves the same data.
    pipeline = ["WhitespaceTokenizer", "CountVectorsFeaturizer", "LogisticRegressionClassifier"]
    parts = {"pipeline": pipeline, "policies": ["MemoizationPolicy", "RulePolicy"]}
    suite.write("config.yml", {"language": "en", **{key: [{"name": n} for n in names] for key, names in parts.items()}})
    cheered = {"bot_uttered": {"utter_name": "utter_cheer_up"}}
    suite.scenario("sad", steps=[{"user": "hello"}, {"user": "I am very sad", "assertions": [cheered]}])
    suite.scenario("bot", user={"wants": "bot_challenge"}, goals={"assertions": [{"action_executed": "utter_iamabot"}]})
    suite.scenario("wrong", user={"wants": "goodbye"}, goals={"assertions": [cheered]})

    done = suite.command("test", "--json")

    verdicts = {each["slug"]: each["verdict"] for each in json.loads(done.stdout)["scenarios"]}
    assert (done.returncode, verdicts) == (1, {"bot": "passed", "sad": "passed", "wrong": "failed"})
    assert "Training a model" in done.stderr
