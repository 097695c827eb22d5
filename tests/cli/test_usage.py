"""What the terminal suggests can be typed, and what cannot be meant is bad usage."""

import json
import shlex
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.faults.aftermath import invoke, saying
from tests.support.suites import Suite


def suggested(done, label):
    return shlex.split(next(line for line in done.stdout.splitlines() if line.startswith(f"  {label}:")))[2:]


@pytest.mark.parametrize("flags", ["--runs 0", "--runz 2", "--min-pass-rate nan", "--turn-timeout nan"])
def test_a_bad_flag_exits_2_and_still_prints_json(suite, flags):
    done = invoke("test", "--json", *flags.split())

    assert (done.exit_code, json.loads(done.stdout)["exit_code"]) == (2, 2)
    assert flags.split()[0] in done.stderr


def test_a_failure_from_another_folder_is_rerun_with_its_flags_and_pinned_beside_it(suite):
    other = Suite(suite.root / "other", suite.project)
    other.settings({"seed": 5, "strict": True})
    other.scenario(**saying("hello", "never said"))
    other.write("eval/scenarios/case_pinned.yml", {"scenario": {"name": "earlier", **saying("hello")}})

    done = invoke("test", "other/eval/scenarios/case.yml", "--seed", 0, "--no-strict")

    assert suggested(done, "Rerun")[1:] == ["other/eval/scenarios/case.yml", "--seed", "0", "--no-strict"]
    assert [invoke(*suggested(done, label)).exit_code for label in ("Rerun", "Pin")] == [1, 0]
    assert Path("other/eval/scenarios/case_pinned_2.yml").exists()


def test_a_report_suggests_the_flags_of_its_suite_and_only_its_own_as_a_mend(suite):
    suite.scenario(**saying("hello", "never said"))
    folder = suite.run(user="offline", assertions_only=True).results_dir

    assert suggested(invoke("report", folder), "Rerun") == ["test", "case", "--user", "offline", "--assertions-only"]
    assert invoke("report", folder, "--out", "eval").stderr.endswith("choose another --out\n")


def test_too_little_coverage_shows_in_junit(suite):
    suite.samples("small_talk")

    assert suite.run(min_coverage=0.9, junit=Path("junit.xml")).exit_code == 1
    assert "below the minimum" in ElementTree.parse("junit.xml").find(".//failure").get("message")


def test_odd_keys_and_characters_are_saved(suite):
    steps = '  steps: [{user: "hello \\0"}]\n'
    suite.write("eval/scenarios/a.yml", "scenario:\n  name: a\n  setup: {metadata: {m: {1: a, b: .nan}}}\n" + steps)

    done = invoke("test", "--json")

    assert done.exit_code == 0, done.stderr
