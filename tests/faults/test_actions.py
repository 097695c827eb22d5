"""Actions that misbehave, all in one command, in whose own process they run."""

import json

import pytest

from tests.faults.aftermath import doing, kept, left_behind

HOOK = """
import asyncio

running = set()

async def begin(run):
    running.add(run.slug)
    while run.slug >= "c" and min(running) < run.slug:
        await asyncio.sleep(0.01)

async def end(run):
    running.remove(run.slug)
"""
STUB = {"action_contact": {"responses": [{"text": "stubbed"}]}}


@pytest.fixture(scope="module")
def ran(mischievous):
    suite = mischievous()
    unset = {"assertions": [{"slot_was_not_set": "account"}]}
    # Scenarios run in the order of their names, five at once.
    suite.scenario("a_crashes", **doing("crashes"))
    suite.scenario("a_for_bob", **doing("talks", "^talks for Bob$", initial_slots={"recipient": "Bob"}), goals=unset)
    suite.scenario("a_for_nobody", **doing("talks", "^talks for None$"), goals=unset)
    suite.scenario("a_sets", **doing("sets"))
    suite.scenario("a_stubbed", **doing("crashes", "^stubbed$", stub_custom_actions=STUB), goals=unset)
    for deed in ("exits", "floods", "hangs"):
        suite.scenario(f"b_{deed}", **doing(deed))
    suite.scenario("c_blocks", **doing("blocks"))
    # An action that is caught midway when another blocks is an error, so the last two take turns.
    suite.write("eval/hooks.py", HOOK)
    suite.settings({"before_run": "eval/hooks.py:begin", "after_run": "eval/hooks.py:end"})
    suite.scenario("d_after", **doing("talks"))
    done = suite.command("test", "--json", "--name", "all", "--parallel", 5, "--turn-timeout", 5)
    return suite, done, {each["slug"]: each["runs"][0] for each in json.loads(done.stdout)["scenarios"]}


@pytest.mark.parametrize("slug", ["a_crashes", "b_exits", "b_hangs", "c_blocks"])
def test_an_action_that_does_not_return_fails_its_own_run(ran, slug):
    run = ran[2][slug]

    assert (run["outcome"], run["turns"]) == ("failed", 1)
    assert run["failures"][0]["check"] == "action_crashed(action_contact)"


def test_a_flood_reaches_neither_stream(ran):
    _, done, runs = ran

    assert runs["b_floods"]["outcome"] == "passed"
    assert not any(flood in done.stdout + done.stderr for flood in ("{{{", "}}}"))


@pytest.mark.parametrize("slug", ["a_for_bob", "a_for_nobody", "a_sets", "a_stubbed"])
def test_conversations_at_once_see_no_slot_crash_or_stub_of_another(ran, slug):
    assert (ran[2][slug]["outcome"], ran[2][slug]["failures"]) == ("passed", [])


def test_the_suite_goes_on_exits_1_keeps_every_run_and_leaves_no_process(ran):
    suite, done, runs = ran

    assert (done.returncode, runs["d_after"]["outcome"]) == (1, "passed")
    assert kept(suite.root / "eval/results/all") == {slug: [run["outcome"]] for slug, run in runs.items()}
    assert (len(runs), left_behind(suite.root)) == (10, [])
