"""The sample scenarios against the sample bank, healthy and with each planted defect."""

import pytest

from tests.support.suites import runs_of, spoken


def test_the_healthy_bank_passes_every_run_without_a_warning(suite):
    suite.samples()

    result = suite.run(runs=5, strict=True, assertions_only=True)

    assert result.exit_code == 0
    assert len(result.scenarios) >= 12
    assert {(run.outcome, run.warnings) for each in result.scenarios for run in each.runs} == {("passed", ())}


@pytest.mark.parametrize(
    ("defect", "slug", "clue"),
    [
        ("ignored_correction", "transfer_corrected", '"50" was extracted, but validation kept 500.0'),
        ("repeated_question", "transfer_volunteered", "(utter_ask_recipient)"),
        ("crashing_action", "transfer_corrected", "action_transfer crashed: "),
        ("double_debit", "transfer_booked", "fell by 50, but it fell by 100"),
        ("inescapable_form", "transfer_cancelled", "it is still asking for"),
    ],
)
def test_a_planted_defect_fails_every_run_and_is_pointed_at(suite, monkeypatch, defect, slug, clue):
    monkeypatch.setenv("BANK_DEFECT", defect)
    suite.samples(slug)

    result = suite.run(runs=4)

    assert result.exit_code == 1
    for run in result.scenarios[0].runs:
        assert run.outcome == "failed"
        assert clue in " ".join(failure.message for failure in run.failures)


@pytest.mark.parametrize(("defect", "outcome"), [("", "passed"), ("ignored_correction", "failed")])
def test_a_slot_set_twice_means_a_real_correction(suite, monkeypatch, defect, outcome):
    monkeypatch.setenv("BANK_DEFECT", defect)
    suite.scenario(
        steps=[{"user": text} for text in ("I need to pay Bob", "500", "actually, make it 50", "yes")],
        goals={"assertions": [{"sequencing": [{"slot_was_set": "amount"}, {"slot_was_set": "amount"}]}]},
    )

    run = suite.run_one()

    assert sum(event.get("name") == "amount" for event in run.events) >= 4
    assert run.outcome == outcome


def test_one_seed_gives_the_same_conversations_however_many_run_at_once(suite):
    suite.samples("transfer_digression", "transfer_cancelled", "card_blocked")

    alone, together = ([spoken(run) for run in runs_of(suite.run(runs=4, seed=7, parallel=n))] for n in (1, 8))

    assert alone == together
    assert len({str(conversation) for conversation in alone}) == 12


def test_a_run_is_the_same_whatever_else_is_run(suite):
    suite.samples("transfer_digression", "card_blocked")

    among_others = [run for run in runs_of(suite.run()) if run.scenario_slug == "transfer_digression"]

    assert spoken(suite.run_one(scenarios=["transfer_digression"])) == spoken(among_others[0])


def test_other_seeds_move_the_digression(suite):
    suite.samples("transfer_digression")

    runs = [suite.run_one(seed=seed) for seed in range(8)]

    moments = {turn.number for run in runs for turn in run.transcript[1:] if turn.user.purpose == "digresses"}
    assert len(moments) > 1
