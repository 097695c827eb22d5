"""The translator on events from the sample bank, with Rasa's own tracker as the reference."""

import random

import pytest

from rasa_convsim.conversation import FlowChanged, Message, Translator
from tests.support.suites import BANK, runs_of

PAY = '/transfer_money{"recipient":"Bob"}'
AMOUNT = '/inform{"amount":"50"}'
SAVINGS = '/inform{"account":"savings"}'
MESSAGES = [
    *(PAY, AMOUNT, "/affirm") * 3,
    *("/transfer_money", '/inform{"recipient":"Bob"}', '/inform{"amount":"9000"}', '/correct{"amount":"80"}', "/deny"),
    *("/check_balance", SAVINGS, "/block_card", '/inform{"card":"debit"}', "/ask_fees", "/cancel", "/nlu_fallback"),
    *("/back", "/back", "/back", "/restart", "/session_start"),
]


def steps(messages):
    return [{"user": message} for message in messages]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([AMOUNT, "/affirm"], "transfer completed"),
        (["/ask_fees"], "transfer interrupted, transfer resumed"),
        (["/cancel"], "transfer cancelled"),
        (["/restart"], "transfer cancelled"),
        (["/session_start"], "transfer cancelled"),
        (["/ask_fees", "/back"], ""),
        (["/check_balance", SAVINGS], "transfer interrupted, balance started, balance completed, transfer resumed"),
    ],
)
def test_the_banks_forms_are_told_as_flows(suite, messages, expected):
    suite.scenario(steps=steps([PAY, *messages]))
    facts = [fact for _, fact in suite.run_one().conversation.facts(FlowChanged) if not fact.undone]
    told = [f"{fact.flow.removesuffix('_form')} {fact.change}" for fact in facts]
    assert (told[0], ", ".join(told[1:])) == ("transfer started", expected)


@pytest.mark.parametrize(("defect", "outcome"), [("", "passed"), ("ignored_correction", "failed")])
def test_a_slot_set_twice_means_a_correction_although_validators_write_twice(suite, monkeypatch, defect, outcome):
    monkeypatch.setenv("BANK_DEFECT", defect)
    order = [{"slot_was_set": "amount"}, {"slot_was_set": "amount"}, {"action_executed": "action_transfer"}]
    said = [PAY, '/inform{"amount":"500"}', '/correct{"amount":"50"}', "/affirm"]
    suite.scenario(steps=steps(said), goals={"assertions": [{"sequencing": order}]})
    run = suite.run_one()
    assert run.outcome == outcome
    assert [(f.turn, "validation kept 500" in f.message) for f in run.failures] == ([(3, True)] if defect else [])


def test_slots_and_the_active_form_agree_with_rasas_tracker_in_random_conversations(suite):
    dice = random.Random(0)
    for number in range(16):
        setup = {"initial_slots": {"card": "debit"} if number % 2 else {}}
        suite.scenario(f"case_{number}", setup=setup, steps=steps(dice.choices(MESSAGES, k=10)))
    runs = runs_of(suite.run())
    from rasa.shared.core.domain import Domain
    from rasa.shared.core.trackers import DialogueStateTracker

    slots = Domain.load(BANK / "domain.yml").slots
    unshown = ("authenticated", "requested_slot", "session_started_metadata")
    assert sum(len(run.transcript) - 1 for run in runs) == 160
    for run in runs:
        ends = [index for index, event in enumerate(run.events) if event["event"] == "user"] + [len(run.events)]
        translator = Translator()
        for start, end in zip([0, *ends], ends, strict=False):
            turn = translator.add_turn(Message(text="") if start else None, run.events[start:end])
            tracker = DialogueStateTracker.from_dict("replay", list(run.events[:end]), slots)
            held = {k: v for k, v in tracker.current_slot_values().items() if v is not None and k not in unshown}
            said = [event["text"] for event in run.events[:end] if event["event"] == "user"]
            assert (turn.slots, turn.question and turn.question.flow) == (held, tracker.active_loop_name), said
