"""Ctrl-C and SIGTERM, at each stage of a command."""

import json
import shutil
import signal
from pathlib import Path
from xml.etree import ElementTree

import pytest

from tests.faults.aftermath import doing, invoke, kept, left_behind, saying, started


def interrupted(process, how):
    process.send_signal(how)
    out, err = process.communicate(timeout=120)
    assert (process.returncode, json.loads(out)["exit_code"]) == (130, 130), err
    assert "Traceback" not in err
    return err


@pytest.mark.parametrize(("trouble", "code"), [(KeyboardInterrupt, 130), (ImportError, 3)])
def test_before_the_command_has_imported_its_work(monkeypatch, trouble, code):
    def fail(**_):
        raise trouble

    monkeypatch.setattr("rasa_convsim.cli.output.command_output", fail)

    done = invoke("test", "--json")

    assert (done.exit_code, json.loads(done.stdout)["exit_code"]) == (code, code)


@pytest.mark.parametrize(("stage", "how"), [("Training", signal.SIGTERM), ("Loading", signal.SIGINT)])
def test_while_the_assistant_is_trained_or_loaded(mischievous, stage, how):
    suite = mischievous()
    suite.settings({"action_environment": {"IN_A_HOST": "yes"}})
    suite.scenario(**doing("talks"))
    if stage == "Training":
        shutil.rmtree(suite.root / "models")

    with started("test", "--json", cwd=suite.root) as process:
        next(line for line in process.stderr if line.startswith(stage))
        interrupted(process, how)

    assert not (suite.root / "eval/results").exists()
    assert left_behind(suite.root) == []


def test_while_a_server_is_awaited(served, parrot):
    served.scenario(**saying("hello"))
    parrot.stuck = True

    with started("test", "--json", "--url", parrot.url) as process:
        assert parrot.hanging.wait(120)
        interrupted(process, signal.SIGTERM)

    assert not Path("eval/results").exists()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_in_a_turn_the_finished_runs_are_reported_and_the_suggested_flags_make_the_rest(served, parrot, how):
    served.scenario("a", **saying("hello"))
    served.scenario("b", **saying("hang"))
    line = ["test", "--json", "--url", parrot.url, "--parallel", 1, "--runs", 2, "--junit", "junit.xml"]

    with started(*line) as process:
        assert parrot.hanging.wait(120)
        said = interrupted(process, how)

    [folder] = Path("eval/results").iterdir()
    assert kept(folder) == {"a": ["passed"] * 2}
    assert json.loads((folder / "summary.json").read_text())["exit_code"] == 130
    assert [[part.tag for part in case] for case in ElementTree.parse("junit.xml").iter("testcase")] == [[], ["error"]]
    assert left_behind(served.root) == []

    parrot.well = True
    assert invoke(*line, "--name", "later").exit_code == 0
    assert invoke(*line, *said.partition("add ")[2].partition(" to this")[0].split()).exit_code == 0
    assert kept(folder) == {"a": ["passed"] * 2, "b": ["passed"] * 2}
