"""The process that holds the assistant is killed in the middle of a turn, or an action keeps its GIL."""

import json
import signal
import subprocess
import sys

import pytest

from tests.faults.aftermath import doing, kept, left_behind

STUCK = """
import asyncio, pathlib, random, re, sys, time
from rasa_convsim.assistants.driver import heartbeat, loops, turns

def backtrack():
    time.sleep(0.1)
    re.match(r"(a+)+$", "a" * 64 + "!")

async def in_a_task():
    async def inner():
        backtrack()
    await asyncio.wait_for(inner(), 60)

async def in_a_thread():
    await asyncio.get_running_loop().run_in_executor(None, backtrack)

async def asleep():
    time.sleep(60)

heartbeat._SHORTEST_LIMIT_SECONDS = heartbeat._BEAT_SECONDS = 0.5
heartbeat.Heartbeat(pathlib.Path(__file__).parent, 1, in_host=False)
turn = turns.Turn(turns.Conversation("one", 1, random.Random(), list, None, {}, {}), opens=True)
turn.call = turns.Call(turn, "action_check", "")
loops.LoopThread("actions").start(globals()[sys.argv[1]], turn)
backtrack() if sys.argv[1] == "asleep" else time.sleep(60)
"""


def test_a_host_that_is_stuck_or_killed_is_replaced_and_only_the_stuck_run_fails(mischievous):
    suite = mischievous()
    # With variables of its own, even a single assistant is held by a host.
    suite.settings({"action_environment": {"IN_A_HOST": "yes"}})
    suite.scenario("a_waits", **doing("hangs"))
    suite.scenario("b_backtracks", **doing("backtracks"))
    # A check on a shared backend has its run played alone.
    unchanged = {"assertions": [{"backend": {"function": "os:getpid", "changed": False}}]}
    suite.scenario("c_dies", **doing("dies"), goals=unchanged)
    suite.samples("transfer_booked")

    done = suite.command("test", "--json", "--name", "all", "--parallel", 2, "--turn-timeout", 9)

    assert done.returncode == 1, done.stderr
    outcomes = kept(suite.root / "eval/results/all")
    assert list(outcomes.values()) == [["error"], ["failed"], ["error"], ["passed"]]
    runs = {each["slug"]: each["runs"][0] for each in json.loads(done.stdout)["scenarios"]}
    [failure] = [each for each in runs["b_backtracks"]["failures"] if each["check"] == "action_crashed(action_contact)"]
    assert "without letting other threads run, at actions/mischief.py:" in failure["message"]
    assert "had to be ended, because action_contact" in runs["a_waits"]["reason"]
    assert "killed by signal 9" in runs["c_dies"]["reason"]
    assert left_behind(suite.root) == []


@pytest.mark.parametrize(
    ("action", "culprit"),
    [("in_a_task", "action_check was"), ("in_a_thread", "at stuck.py:7 in backtrack"), ("asleep", "not known to be")],
)
def test_in_process_the_command_is_ended_and_says_why(tmp_path, action, culprit):
    (tmp_path / "stuck.py").write_text(STUCK)

    done = subprocess.run([sys.executable, tmp_path / "stuck.py", action], capture_output=True, text=True, timeout=50)

    assert done.returncode == -signal.SIGKILL, done.stderr
    assert culprit in done.stderr
    assert "--rasa-python" in done.stderr
