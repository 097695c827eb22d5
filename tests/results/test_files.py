"""The files that a suite leaves."""

import json
import shutil
from pathlib import Path

import pytest

from rasa_convsim import InvalidFiles, RunEnded, UsageError
from rasa_convsim import run as run_suite
from rasa_convsim.api.reporting import compare, report
from rasa_convsim.results import Manifest, RunId, RunResult, read_result
from rasa_convsim.running import Options


def test_results_have_the_layout_and_keys_of_rasas_runner(suite):
    suite.samples("transfer_corrected")

    result = suite.run(name="nightly", runs=2)

    folder = suite.root / "eval/results/nightly"
    assert result.results_dir == "eval/results/nightly"
    assert sorted(path.relative_to(folder).as_posix() for path in folder.rglob("[!.]*.*")) == [
        "manifest.json",
        "report.html",
        "summary.json",
        "summary.md",
        "summary.txt",
        *(f"transfer_corrected/run_{index}.{kind}" for index in (1, 2) for kind in ("json", "txt")),
    ]
    run = json.loads((folder / "transfer_corrected/run_2.json").read_text())
    assert (run["scenario_slug"], run["run_index"], run["eval_passed"]) == ("transfer_corrected", 2, True)
    assert run["assertions"][1] == {"index": 1, "assertion": "slot_was_set(amount=50)", "passed": True}
    assert run["assertions_summary"] == {"passed": 4, "total": 4, "all_passed": True}
    [entry] = json.loads((folder / "summary.json").read_text())["entries"]
    assert (entry["runs_passed"], entry["runs_total"], entry["runs_errored"]) == (2, 2, 0)
    text = (folder / "transfer_corrected/run_2.txt").read_text()
    for line in ("overall_result: PASS", "[NOT JUDGED] The assistant reads", "[1] user: I need to pay Bob"):
        assert line in text
    assert f"--- Inspector URL ---\n{folder.as_uri()}/report.html#transfer_corrected/2" in text


@pytest.mark.parametrize(("name", "complaint"), [("nightly", "never overwritten"), ("../up", "cannot name a folder")])
def test_a_name_that_is_taken_or_a_path_is_refused(suite, name, complaint):
    suite.samples("small_talk")
    kept = suite.write("eval/results/nightly/summary.txt", "mine")

    with pytest.raises(UsageError, match=complaint):
        suite.run(name=name)
    assert kept.read_text() == "mine"


def test_suites_started_in_one_second_get_folders_of_their_own(suite):
    suite.scenario(steps=[{"user": "hello"}])

    assert len({suite.run().results_dir for _ in range(3)}) == 3


def test_an_interrupted_suite_keeps_its_finished_runs_and_does_not_pass(suite):
    suite.samples("small_talk")

    def interrupt(progress):
        if isinstance(progress, RunEnded):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_suite(Options(name="cut", runs=5, parallel=1), on_progress=interrupt)

    summary = json.loads((suite.root / "eval/results/cut/summary.json").read_text())
    assert (summary["passed"], summary["exit_code"]) == (False, 130)
    assert [run["outcome"] for run in summary["scenarios"][0]["runs"]] == ["passed"]
    assert Path.cwd() == suite.root


@pytest.mark.parametrize(("text", "complaint"), [('{"format_version": 99}', "newer"), ('{"seed": ', "damaged")])
def test_a_result_that_cannot_be_read_says_why(tmp_path, text, complaint):
    (tmp_path / "run_1.json").write_text(text)

    with pytest.raises(InvalidFiles, match=complaint):
        read_result(tmp_path / "run_1.json", RunResult)


@pytest.mark.parametrize("key", ["created", "convsim_version"])
def test_a_manifest_without_its_date_or_version_is_refused(tmp_path, key):
    manifest = json.loads((Path(__file__).parent / "format_1/manifest.json").read_text())
    del manifest[key]
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))

    with pytest.raises(InvalidFiles, match="not what rasa-convsim wrote"):
        read_result(tmp_path / "manifest.json", Manifest)


def test_a_seed_never_changes_between_releases():
    assert RunId(slug="transfer", index=2).seed(0) == 3573891537


def test_results_of_the_first_format_still_open(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "old")

    suite = report([folder])

    assert (suite.exit_code, [each.verdict for each in suite.scenarios]) == (1, ["failed"])
    assert suite.scenarios[0].runs[0].failures[0].check == "bot_uttered(text matching /never said/)"
    assert compare(folder, folder).changes[0].kind == "unchanged"
