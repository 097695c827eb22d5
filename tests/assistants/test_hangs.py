import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from rasa_convsim.assistants.driver.watchdog import Stall
from tests.assistants.child import note, story


@pytest.fixture
def hasty(child, root):
    child.connect(root, turn_timeout=0.6)
    return child


@pytest.fixture
def pool():
    with ThreadPoolExecutor(8) as pool:
        yield pool


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.mark.parametrize(
    ("deed", "function", "line"),
    [
        ("wait_for_ever", "wait_for_ever", "await asyncio.Event().wait()"),
        ("block", "block", "time.sleep(3600)"),
        ("block_in_a_task", "block", "time.sleep(3600)"),
    ],
)
def test_a_hung_action_is_named_with_the_place_where_it_stuck(hasty, deed, function, line):
    reply = hasty.ask("/do", "a", action_do=deed)

    (crash,) = reply.crashes
    assert (crash.action, crash.kind, reply.outage) == ("action_do", "hung", None)
    assert crash.error.startswith("still running after 0.6 s, at actions/deeds.py:")
    assert crash.error.endswith(f" in {function}")
    assert crash.traceback.endswith(line)
    assert story(reply) == ["user: /do"]
    assert hasty.send("a", "hello").outage == "an earlier turn of this conversation was cut short"
    assert note(hasty.ask("/do", action_do="price")) == 9.5


def test_conversations_queued_behind_a_blocked_action_go_on_unharmed(hasty, root, pool):
    for name in "abc":
        hasty.open(name)
    blocked = pool.submit(hasty.ask, "/do", "blocker", action_do="block")
    wait_until((root / "blocker.started").exists)

    replies = pool.map(lambda name: hasty.send(name, "/do", action_do="price"), "abc")

    assert [note(reply) for reply in replies] == [9.5] * 3
    assert blocked.result().crashes[0].kind == "hung"


def test_waiting_behind_slow_actions_does_not_count_against_a_turn(hasty, pool):
    replies = pool.map(lambda _: hasty.ask("/do", action_do="dawdle"), range(6))

    assert [(reply.crashes, reply.outage) for reply in replies] == [((), None)] * 6


def test_an_action_caught_midway_on_the_blocked_thread_is_an_outage(hasty, root, pool):
    hasty.open("blocker")
    bystander = pool.submit(hasty.ask, "/do", "bystander", action_do="wait_for_ever")
    wait_until((root / "bystander.started").exists)

    assert hasty.send("blocker", "/do", action_do="block").crashes[0].kind == "hung"

    assert bystander.result().crashes == ()
    assert bystander.result().outage.startswith("action_do could not finish, because other code blocked the thread")


def test_a_block_left_behind_by_a_finished_action_is_blamed_on_nobody_else(hasty):
    hasty.ask("/do", action_do="block_afterwards")

    assert note(hasty.ask("/do", action_do="price")) == 9.5


def test_a_spinning_action_is_stopped(hasty):
    assert hasty.ask("/do", action_do="spin").crashes[0].kind == "hung"

    wait_until(lambda: not note(hasty.ask("/do", action_do="look_around"))["spinning"])


def test_a_stuck_agent_is_an_outage_for_everyone_until_it_recovers(hasty, root):
    hasty.open("next")
    (root / "stall").touch()

    stuck, behind = hasty.ask("stall the pipeline"), hasty.send("next", "hello")
    (root / "stall").unlink()

    assert stuck.crashes == behind.crashes == ()
    assert stuck.outage.startswith("Rasa gave no answer within 0.6 s, at components.py:")
    assert behind.outage.startswith("Rasa is still stuck on another conversation's message, at components.py:")
    wait_until(lambda: hasty.open(str(time.monotonic())).outage is None)
    assert note(hasty.ask("/do", action_do="price")) == 9.5


def test_a_stall_is_not_handed_on_to_the_next_holder_of_the_loop():
    stall, stuck, brief = Stall(), object(), object()

    seconds = [stall.note(holder, 1) or stall.seconds for holder in (stuck, stuck, brief, None)]

    assert seconds == [1, 2, 1, 0]


def test_closing_a_conversation_ends_its_turn(shop, root, pool):
    waiting = pool.submit(shop.ask, "/do", "a", action_do="wait_for_ever")
    wait_until((root / "a.started").exists)

    shop.close("a")

    assert waiting.result().outage == "the conversation was closed in the middle of a turn"
