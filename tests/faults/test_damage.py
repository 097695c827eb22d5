"""Files of ours, or Rasa's, that are no longer what was written."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from tests.faults.aftermath import doing, invoke, kept, saying
from tests.support.provider import ruling

DAMAGE = {
    "cut off": lambda data: data[: len(data) // 2],
    "empty": lambda data: b"",
    "not text": lambda data: b"\xff\x80" + data,
    "a list": lambda data: b"[1]",
    "nested": lambda data: b"[" * 100_000,
}
FOLDER = Path("eval/results/old")


@pytest.fixture
def line(served, parrot):
    """A command that has been run once, under the name `old`."""
    served.scenario(**saying("hello"))
    line = ["test", "--url", parrot.url, "--runs", 2]
    assert invoke(*line, "--name", "old").exit_code == 0
    return line


def test_a_corrupt_model_leaves_no_verdict(mischievous, monkeypatch):
    suite = mischievous()
    suite.scenario(**doing("talks"))
    monkeypatch.chdir(suite.root)
    for model in Path("models").glob("*.tar.gz"):
        model.write_bytes(DAMAGE["cut off"](model.read_bytes()))

    done = invoke("test", "--json")

    assert (done.exit_code, Path("eval/results").exists()) == (3, False)
    assert "is damaged" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("name", ["manifest.json", "case/run_2.json"])
def test_a_damaged_result_or_baseline_is_named_and_nothing_is_written(line, name):
    path, whole = FOLDER / name, (FOLDER / name).read_bytes()
    readers = [
        ["report", FOLDER],
        ["report", FOLDER, "--out", "eval/results/merged"],
        ["compare", FOLDER, FOLDER],
        [*line, "--baseline", FOLDER],
        [*line, "--name", "old", "--resume"],
    ]
    for damage in DAMAGE.values():
        path.write_bytes(damage(whole))
        before = {file: file.read_bytes() for file in FOLDER.rglob("[!.]*.*")}
        for reader in readers:
            done = invoke(*reader, "--json")

            assert (done.exit_code, [each["file"] for each in json.loads(done.stdout)["faults"]]) == (2, [str(path)])
        assert {file: file.read_bytes() for file in FOLDER.rglob("[!.]*.*")} == before
    assert list(FOLDER.parent.iterdir()) == [FOLDER]


def test_a_copy_cannot_stand_in_for_a_run_and_the_suggested_mend_works(line):
    shutil.copy(FOLDER / "case/run_1.json", FOLDER / "case/run_2.json")

    done = invoke("report", FOLDER)

    assert (done.exit_code, "holds another run" in done.stderr) == (2, True)
    (FOLDER / "case/run_2.json").unlink()
    assert invoke("report", FOLDER).exit_code == 3
    assert invoke(*line, *shlex.split(done.stderr.splitlines()[0].rpartition(" with ")[2])).exit_code == 0
    assert kept(FOLDER) == {"case": ["passed"] * 2}


def test_a_damaged_summary_is_derived_again(line):
    (FOLDER / "summary.json").write_text("{")

    assert (invoke(*line, "--last-failed").exit_code, invoke("report", FOLDER).exit_code) == (0, 0)
    assert json.loads((FOLDER / "summary.json").read_text())["passed"]


def test_a_damaged_recording_is_named_before_anything_runs_and_is_mended_by_recording(served, parrot, provider):
    served.settings(evaluation={"llm": provider.llm("judge")})
    served.scenario(**saying("hello"), goals={"criteria": ["It greets"]})
    provider.answer("judge", ruling(True))
    line, path = ["test", "--url", parrot.url], Path("tape/case/run_1.replay.json")
    invoke(*line, "--record", "tape")
    whole = path.read_bytes()

    for damage in DAMAGE.values():
        path.write_bytes(damage(whole))
        done = invoke(*line, "--replay", "tape", "--name", "new")
        assert (done.exit_code, str(path) in done.stderr, Path("eval/results/new").exists()) == (2, True, False)

    assert "record again with --record" in done.stderr
    assert [invoke(*line, flag, "tape").exit_code for flag in ("--record", "--replay")] == [0, 0]
