"""The offline user against the sample bank."""

import pytest

from tests.support.provider import ruling
from tests.support.suites import runs_of

FACTS = {"recipient": "Bob", "amount": 50, "confirmed": True}
SENT = {"assertions": [{"bot_uttered": {"text_matches": r"I sent \$50\.00 to Bob"}}]}
CANCELLED = {"assertions": [{"flow_cancelled": {"flow_id": "transfer_form"}}]}


def purposes(run):
    return [turn.user.purpose for turn in run.transcript[1:]]


def test_it_answers_in_words_or_with_buttons_on_offer(suite):
    user = {"wants": "block_card", "facts": {"card": "credit", "block_confirmed": True}, "behaviours": [{"repeats": 2}]}
    suite.scenario(user=user, goals={"assertions": [{"action_executed": "action_block_card"}]})
    pressed = set()
    for run in runs_of(suite.run(runs=6)):
        assert run.outcome == "passed"
        for before, turn in zip(run.transcript, run.transcript[1:], strict=False):
            offered = [button.payload for said in before.replies for button in said.buttons]
            assert turn.user.text in offered if turn.user.button else not turn.user.text.startswith("/")
            pressed.add(bool(turn.user.button))
    assert pressed == {True, False}


def test_lacking_a_fact_is_invalid(suite):
    suite.scenario(user={"wants": "transfer_money", "facts": {"recipient": "Bob"}}, goals=SENT)
    run = suite.run_one()
    assert run.outcome == "invalid"
    assert '"amount"' in run.reason


BLOCKED = [{"action_executed": "action_block_card"}]


@pytest.mark.parametrize(
    ("checks", "outcome"),
    [
        ({"goals": {"assertions": BLOCKED}}, "invalid"),
        ({"steps": [{"simulate": 9, "assertions": BLOCKED}]}, "invalid"),
        ({"goals": {"criteria": ["The card is blocked"]}}, "invalid"),
        ({"goals": {"assertions": [*BLOCKED, {"flow_not_started": "block_card_form"}]}}, "failed"),
        ({"goals": {"assertions": [{"action_executed": "action_transfer"}]}}, "passed"),
    ],
)
def test_lacking_a_fact_for_a_chained_form_excuses_only_what_did_not_happen(suite, provider, checks, outcome):
    suite.settings(evaluation={"llm": provider.llm("judge")})
    provider.answer("judge", ruling(False))
    chain = {"action_transfer": {"events": [{"event": "followup", "name": "block_card_form"}]}}
    suite.scenario(user={"wants": "transfer_money", "facts": FACTS}, setup={"stub_custom_actions": chain}, **checks)

    assert suite.run_one().outcome == outcome


def test_taken_elsewhere_it_restates_once_and_leaves(suite):
    suite.scenario(user={"wants": "transfer_money", "opening": "block my card", "facts": FACTS}, goals=SENT)
    run = suite.run_one()
    assert (purposes(run), run.ending.reason, run.outcome) == (["opens", "repeats"], "user_gave_up", "failed")


@pytest.mark.parametrize(
    "behaviour", [{"digresses": "ask_fees"}, {"repeats": 1}, {"cancels": True}, {"corrects": {"recipient": "Alice"}}]
)
def test_each_behaviour_is_played_once_at_varied_points(suite, behaviour):
    [purpose] = behaviour
    user = {"wants": "transfer_money", "facts": FACTS, "behaviours": [behaviour]}
    suite.scenario(user=user, goals=CANCELLED if purpose == "cancels" else SENT)
    runs = runs_of(suite.run(runs=6))
    assert {(run.outcome, run.warnings, purposes(run).count(purpose)) for run in runs} == {("passed", (), 1)}
    assert len({purposes(run).index(purpose) for run in runs}) > 1
