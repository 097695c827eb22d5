"""The behaviour diff on the real bank."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest

from rasa_convsim import UsageError
from rasa_convsim.api.reporting import compare, report
from rasa_convsim.results import ResultsFolder, RunId
from tests.benchmarks.diff_on_the_bank import AT_FAULT, diff_with
from tests.faults.aftermath import invoke
from tests.gate.test_baselines import ASKS, FIRST_RELEASE, asks, baseline_of
from tests.support.provider import speaking
from tests.support.suites import runs_of, spoken

RAN = {"action_executed": "action_tell_balance"}
SHOWS_IN = {
    "ignored_correction": "transfer_corrected",
    "repeated_question": "transfer_volunteered",
    "crashing_action": "transfer_booked",
    "inescapable_form": "transfer_cancelled",
    "silent_action": "balance_correction",
    "unfilled_response": "balance_correction",
    "needless_fallback": "faq_by_channel",
    "double_debit": "transfer_booked",
}


@pytest.fixture(autouse=True)
def restores_defect(monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "")


def replays_in(result, slug="case"):
    return ResultsFolder(Path(result.results_dir).resolve()).twin(RunId(slug=slug, index=1)).replays


def test_the_first_entry_names_the_action_behind_each_defect_and_other_seeds_change_nothing(suite):
    suite.samples(*SHOWS_IN.values())
    before = baseline_of(suite)

    firsts = {each: diff_with(suite, before, each, scenarios=slug).changes[0] for each, slug in SHOWS_IN.items()}
    unchanged = diff_with(suite, before, seed=1)

    assert {defect: change.causes for defect, change in firsts.items()} == {d: (a,) for d, a in AT_FAULT.items()}
    for change in firsts.values():
        assert f'"{change.causes[0]}"' in Path(change.file).read_text().splitlines()[change.line - 1]
        assert (change.file_changed, change.runs[0].newly_fails) == (False, True)
    assert (unchanged.changes, unchanged.compared, unchanged.not_compared) == ((), 6, 0)


def test_other_variations_of_a_response_are_no_change_even_with_no_replay(suite):
    asks(suite)
    before, after = (suite.run(runs=6, seed=seed) for seed in (1, 2))

    diff = compare(Path(before.results_dir), Path(after.results_dir)).diff

    assert [*map(spoken, runs_of(before))] != [*map(spoken, runs_of(after))]
    assert (diff.compared, diff.changes) == (6, ())


def test_a_replay_quotes_the_reference_that_it_was_given_and_not_the_twins(suite, monkeypatch):
    asks(suite)
    baseline_of(suite)  # Imports the actions.
    references = (f"REF-{number}" for number in range(100, 200))
    monkeypatch.setattr("actions.bank.dollars", lambda _: next(references))
    suite.scenario(steps=[{"user": ASKS}, {"user": "thanks for REF-100"}])
    before = baseline_of(suite)
    suite.scenario(steps=[{"user": ASKS}])

    result = suite.run(baseline=before)

    assert replays_in(result)[0].transcript[2].user.text == "thanks for REF-102"
    assert (result.diff.compared, result.diff.changes) == (1, ())


def test_a_change_that_no_check_notices_is_one_entry_everywhere_and_blocks_only_on_request(suite, monkeypatch):
    for slug in ("one", "two"):
        asks(suite, slug, RAN)
    baseline_of(suite, name="main")
    monkeypatch.setattr("actions.bank.BALANCES", {"savings": 7})

    done = invoke("test", "--baseline", "main", "--name", "branch")
    strict = invoke("test", "--baseline", "main", "--fail-on-change", "--junit", "junit.xml")
    compared = [invoke("compare", "main", "branch", *flag) for flag in ([], ["--fail-on-change"])]

    assert [each.exit_code for each in (done, strict, *compared)] == [0, 1, 0, 1]
    files = [Path("eval/results/branch", name).read_text() for name in ("summary.md", "summary.txt")]
    for text in (done.stdout, compared[0].stdout, *files):
        assert text.count("action_tell_balance says something else (2 conversations)") == 1
        assert text.index("$12,300.00") < text.index("$7.00")
    assert done.stdout.splitlines()[-1].startswith("Next: if these changes are meant")
    assert ElementTree.parse("junit.xml").find(".//failure/..").get("name") == "--fail-on-change"
    assert suite.run(baseline=Path("eval/results/branch"), fail_on_change=True).exit_code == 0


def test_a_reworded_response_is_laid_to_its_line_of_the_domain(suite):
    suite.scenario(steps=[{"user": "When are you open?"}])
    before = baseline_of(suite)
    # Another domain would need another model, so it is the baseline that is made to have had other hours.
    for path in before.rglob("*.json"):
        path.write_text(path.read_text().replace("to 5 pm", "to 6 pm").replace('"domain.yml": "', '"domain.yml": "0'))

    [change] = suite.run(baseline=before).diff.changes

    assert (change.causes, change.file_changed) == (("utter_hours",), True)
    assert Path(change.file).read_text().splitlines()[change.line - 1] == "  utter_hours:"


def test_an_llms_messages_are_replayed_without_it(suite, provider, monkeypatch):
    suite.settings(simulation={"llm": provider.llm("player")})
    suite.scenario(
        simulation_context="Ask about your money.", goals={"assertions": [{"bot_uttered": {"text_matches": "."}}]}
    )
    provider.answer("player", speaking(ASKS, "thanks"))
    before = baseline_of(suite)
    provider.answer("player", speaking("hello", "thanks"))
    provider.requests.clear()
    unchanged = suite.run(baseline=before)
    calls = len(provider.requests)
    monkeypatch.setenv("BANK_DEFECT", "silent_action")
    provider.answer("player", speaking("hello", "thanks"))

    result = suite.run(baseline=before)

    assert (unchanged.diff.compared, unchanged.diff.changes, len(replays_in(unchanged))) == (1, (), 1)
    [[run]] = [change.runs for change in result.diff.changes]
    assert (run.replayed, run.user, run.difference.after, result.exit_code) == (True, ASKS, None, 0)
    assert len(provider.requests) == 2 * calls
    assert compare(before, Path(result.results_dir)).diff == result.diff
    blind = compare(Path(unchanged.results_dir), before, fail_on_change=True)
    assert (blind.diff.not_compared, blind.exit_code) == (1, 3)


def test_a_value_that_varies_by_itself_is_no_change_and_nor_is_a_masked_one(suite, monkeypatch):
    asks(suite, check=RAN)
    before = baseline_of(suite)
    references = (f"REF-{number}" for number in range(100, 200))
    monkeypatch.setattr("actions.bank.dollars", lambda _: next(references))
    counting = baseline_of(suite)

    assert suite.run(baseline=counting).diff.changes == ()
    monkeypatch.setattr("actions.bank.dollars", lambda _: "$5.00")
    assert suite.run(baseline=before).diff.changes
    suite.settings({"replay_masks": [r"\$[\d,.]+"]})
    masked = suite.run(baseline=before)
    assert (masked.diff.changes, replays_in(masked)) == ((), ())


def test_another_setup_is_no_change_of_the_assistant(suite):
    asks(suite, check=RAN)
    before = baseline_of(suite)
    asks(suite, check=RAN, setup={"initial_slots": {"authenticated": False}})

    diff = suite.run(baseline=before).diff

    assert (diff.compared, diff.changes) == (0, ())


def test_merged_shards_have_the_whole_diff_without_the_baseline(suite, monkeypatch):
    for slug in ("one", "two"):
        asks(suite, slug)
    before = baseline_of(suite)
    monkeypatch.setenv("BANK_DEFECT", "silent_action")
    parts = [suite.run(baseline=before, shard=f"{index}/2").results_dir for index in (1, 2)]
    shutil.rmtree(before)

    [change] = report(parts).diff.changes

    assert [run.slug for run in change.runs] == ["one", "two"]


def test_a_baseline_of_the_first_release_is_diffed_but_cannot_say_which_files_changed(suite):
    shutil.copytree(FIRST_RELEASE / "scenarios", "eval/scenarios", dirs_exist_ok=True)

    unchanged = diff_with(suite, FIRST_RELEASE / "main")
    [change] = diff_with(suite, FIRST_RELEASE / "main", "unfilled_response").changes

    assert (unchanged.compared, unchanged.changes) == (3, ())
    assert (change.causes, len(change.runs), change.file_changed) == (("action_tell_balance",), 3, None)
    assert compare(FIRST_RELEASE / "main", FIRST_RELEASE / "branch").diff.changes[0].causes == change.causes


def test_saved_twins_of_format_1_still_give_their_diff(tmp_path):
    folder = shutil.copytree(FIRST_RELEASE.with_name("twin_1"), tmp_path / "branch")

    [change] = report([folder]).diff.changes

    assert (change.causes, change.file, change.file_changed) == (
        ("action_tell_balance",),
        "bank/actions/balances.py",
        True,
    )


def test_failing_on_change_needs_a_baseline(suite):
    asks(suite)

    with pytest.raises(UsageError, match="add --baseline"):
        suite.run(fail_on_change=True)
