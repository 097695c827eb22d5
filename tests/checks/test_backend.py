"""The `backend` assertion: on built readings, and on the sample bank."""

import asyncio
import json

import pytest
from pydantic import ValidationError

from rasa_convsim.api.check import CheckOptions, check
from rasa_convsim.api.pin import PinOptions, pin
from rasa_convsim.checks.backend import Backend
from rasa_convsim.conversation import Conversation, Turn
from rasa_convsim.running.backend import RunLock
from rasa_convsim.scenario import Scenario
from tests.support.suites import runs_of

PAYING = [{"user": text} for text in ("I need to pay Bob", "50", "yes")]
FUNCTIONS = """
import decimal, threading, time
from actions import ledger

def booked():
    return sum(map(sum, ledger._DEBITS.values()))

def debits(run):
    return ledger._DEBITS[run.conversation_id]

async def with_fee(run, fee):
    assert threading.current_thread().name == "convsim-actions"
    return decimal.Decimal(fee) + len(debits(run))

def raises():
    raise OSError("no database")

def raises_later(run):
    return 1 / (1 - len(debits(run)))

def text():
    return "plenty"

def thing():
    return object()

async def hangs():
    import asyncio
    await asyncio.Event().wait()
"""


def verdict(before, after, **expected):
    assertion = Backend(function="db:read", **expected)
    return assertion.check(Conversation((Turn(number=0),), {assertion.call: (before, after)}))


def paying(suite, slug, function, **expected):
    suite.write("eval/backend.py", FUNCTIONS)
    assertion = {"backend": {"function": f"eval/backend.py:{function}", **expected}}
    suite.scenario(slug, steps=PAYING, goals={"assertions": [assertion]})


@pytest.mark.parametrize(
    ("expected", "before", "right", "wrong"),
    [
        ({"fell_by": 50}, 100, 50, [0, 100, 150, 50.01]),
        ({"fell_by": 0.2}, 0.3, 0.3 - 0.2, [0.3]),
        ({"rose_by": 1}, "7", "8", ["7", "6"]),
        ({"changed": False}, {"a": [0.3]}, {"a": [0.1 + 0.2]}, [{"a": []}, {}, None]),
        ({"changed": True}, "007", "7", ["007"]),
        ({"value": "blocked"}, "open", "blocked", ["open", None]),
        ({"value": None}, 1, None, [0, ""]),
        ({"value": 50, "fell_by": 50}, 100, 50, [0]),
    ],
)
def test_each_expectation_holds_of_the_right_reading_only(expected, before, right, wrong):
    passed = verdict(before, right, **expected)

    assert (passed.status, passed.weak) == ("holds", False)
    assert {verdict(before, after, **expected).status for after in wrong} == {"unmet"}


def test_a_check_that_the_run_had_no_part_in_is_a_weak_pass():
    assert verdict("blocked", "blocked", value="blocked").weak
    assert verdict(None, None, changed=False).weak
    assert not verdict("blocked", "blocked", value="blocked", changed=False).weak


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"goals": {"assertions": [{"backend": {"function": "a:b"}}]}}, "say what is expected"),
        ({"goals": {"assertions": [{"backend": {"function": "a:b", "fell_by": -5}}]}}, "a number above 0"),
        ({"steps": [{"user": "hi", "assertions": [{"backend": {"function": "a:b", "value": 1}}]}]}, "to the goals"),
        (
            {
                "goals": {
                    "assertions": [
                        {
                            "any_of": [
                                {
                                    "within_turns": {
                                        "turns": 2,
                                        "assertions": [{"backend": {"function": "a:b", "value": 1}}],
                                    }
                                }
                            ]
                        }
                    ]
                }
            },
            "out of",
        ),
    ],
)
def test_a_check_that_cannot_work_is_refused(keys, message):
    with pytest.raises(ValidationError, match=message):
        Scenario.model_validate({"name": "case", "steps": PAYING, **keys})


def test_only_the_backend_shows_a_double_debit_and_check_and_pin_see_it_too(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "double_debit")
    suite.samples("transfer_booked", "transfer_volunteered")

    booked, other = runs_of(suite.run(name="all", assertions_only=True))

    assert (booked.outcome, other.outcome) == ("failed", "passed")
    [failure] = booked.failures
    assert failure.message.endswith("fell by 50, but it fell by 100 (before: 1840.25, after: 1740.25)")
    saved = suite.root / "eval/results/all/transfer_booked/run_1.json"
    assert runs_of(check(CheckOptions(scenario="transfer_booked", tracker=saved)))[0].failures == (failure,)

    pin(PinOptions(run=saved, out=suite.root / "eval/scenarios/pinned.yml"))
    assert suite.run_one(scenarios=["pinned"]).failures[0].message == failure.message
    monkeypatch.delenv("BANK_DEFECT")
    assert suite.run_one(scenarios=["pinned"]).outcome == "passed"

    tracker = suite.write("tracker.json", json.dumps(booked.events))
    [unread] = runs_of(check(CheckOptions(scenario="transfer_booked", tracker=tracker)))
    assert (unread.outcome, "without a reading" in unread.reason) == ("error", True)


@pytest.mark.parametrize(("defect", "outcome"), [("", "passed"), ("double_debit", "failed")])
def test_a_shared_value_is_not_changed_by_runs_that_overlap(suite, monkeypatch, defect, outcome):
    monkeypatch.setenv("BANK_DEFECT", defect)
    suite.scenario("a_pays_too", steps=PAYING, goals={"assertions": [{"action_executed": "action_transfer"}]})
    paying(suite, "b_shared", "booked", rose_by=50)
    paying(suite, "c_own_list", "debits", value=[50], per_run=True)

    runs = runs_of(suite.run(runs=4, parallel=8, strict=True))

    assert [run.outcome for run in runs] == ["passed"] * 4 + [outcome] * 8


def test_a_functions_own_failure_is_an_error(suite):
    clues = {
        "absent": 'no function "absent"',
        "hangs": "still running after 2 s",
        "raises": "before the run: OSError: no database",
        "raises_later": "after the run: ZeroDivisionError",
        "text": '"plenty", which is not a number',
        "thing": "return numbers, texts",
    }
    for function in clues:
        paying(suite, function, function, rose_by=1)
    paying(suite, "works", "with_fee", arguments={"fee": "0.5"}, rose_by=1, value=1.5)

    *broken, works = runs_of(suite.run(turn_timeout=2))

    assert [(run.outcome, clues[run.scenario_slug] in run.reason) for run in broken] == [("error", True)] * 6
    assert works.outcome == "passed"


async def _order_of(locks):
    log = []

    async def run(name, lock, alone):
        async with lock.held(alone=alone):
            log.append(name)
            await asyncio.sleep(0.01)
            log.append(name)

    await asyncio.gather(*(run(name, lock, name.isupper()) for name, lock in zip("abCd", locks, strict=True)))
    return "".join(log)


def test_a_run_plays_alone_also_among_commands(tmp_path):
    assert asyncio.run(_order_of([RunLock(tmp_path)] * 4)) == "ababCCdd"
    assert asyncio.run(_order_of([RunLock(tmp_path) for _ in range(4)])).endswith("CC")
