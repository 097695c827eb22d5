"""The process that holds the assistant is killed in the middle of a turn, having started another."""

import json

import pytest

from tests.faults.aftermath import doing, kept, left_behind

IN_TURN = """
import asyncio, pathlib

async def begin(run):
    results = pathlib.Path(__file__).parent / "results/all"
    while len(list(results.glob("*/run_1.json"))) < "abc".index(run.slug):
        await asyncio.sleep(0.01)
"""


@pytest.mark.parametrize(("workers", "afterwards"), [(1, "error"), (2, "passed")])
def test_a_killed_host_or_worker_is_an_error_and_only_a_living_one_goes_on(mischievous, workers, afterwards):
    suite = mischievous()
    # With variables of its own, even a single assistant is held by a host.
    suite.settings({"action_environment": {"IN_A_HOST": "yes"}, "before_run": "eval/hooks.py:begin"})
    suite.write("eval/hooks.py", IN_TURN)
    for slug, deed in (("a", "talks"), ("b", "dies"), ("c", "talks")):
        suite.scenario(slug, **doing(deed))

    done = suite.command("test", "--json", "--name", "all", "--parallel", 1, "--workers", workers)

    assert done.returncode == 3, done.stderr
    assert kept(suite.root / "eval/results/all") == {"a": ["passed"], "b": ["error"], "c": [afterwards]}
    assert "killed by signal 9" in json.loads(done.stdout)["scenarios"][1]["reason"]
    assert left_behind(suite.root) == []
