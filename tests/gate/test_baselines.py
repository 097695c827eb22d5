"""The baseline gate on the real bank."""

import json
import shutil
from pathlib import Path

import pytest

from rasa_convsim import Options, RunEnded, UsageError, run
from rasa_convsim.api.reporting import compare, report
from rasa_convsim.integrations.mcp.replies import comparison
from tests.benchmarks.gate_on_the_bank import exit_code
from tests.support.provider import ruling, speaking

FIRST_RELEASE = Path(__file__).parents[1] / "formats" / "baseline_1"
ASKS = "What's my savings balance?"
TOLD = {"bot_uttered": {"text_matches": r"holds \$"}}
NEVER_TOLD = {"bot_uttered": {"text_matches": r"holds \$99"}}
HOOKED = {"before_run": "eval/flaky_backend.py:before", "parallel": 1}
HOOK = """
import os
from pathlib import Path

def before(run):
    '''Each run takes the next word of the file as its defect, and the last stays.'''
    first, *rest = Path(__file__).with_name("defects.txt").read_text().split()
    Path(__file__).with_name("defects.txt").write_text(" ".join(rest or [first]))
    if first == "outage":
        raise OSError("the database is down")
    os.environ["BANK_DEFECT"] = first.strip("-")
"""


def asks(suite, slug="case", check=TOLD, **more):
    suite.scenario(slug, steps=[{"user": ASKS, "assertions": [check]}], **more)


def baseline_of(suite, **options):
    return Path(suite.run(**options).results_dir)


def kinds(result):
    return {change.slug: change.kind for change in result.changes}


@pytest.fixture
def defects(suite, monkeypatch):
    """Sets the defect of each coming run, with `-` for none."""
    monkeypatch.setenv("BANK_DEFECT", "")
    suite.write("eval/flaky_backend.py", HOOK)
    suite.settings(HOOKED)
    suite.write("eval/defects.txt", "-")
    return lambda words: suite.write("eval/defects.txt", words)


def test_one_run_against_one_run_blocks_a_defect_and_nothing_else(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "")
    suite.samples("transfer_corrected", "transfer_cancelled")
    before = baseline_of(suite)

    assert [exit_code(suite, before, each) for each in ("", "ignored_correction", "inescapable_form")] == [0, 1, 1]


def test_one_variant_that_collapses_blocks_though_the_other_always_failed(suite, monkeypatch):
    user = {"wants": "check_balance", "facts": {"account": ["savings", "checking"]}}
    suite.scenario(user=user, goals={"assertions": [{"bot_uttered": {"text_matches": "savings account holds"}}]})
    before = baseline_of(suite, runs=3)
    assert suite.run(runs=3, baseline=before).exit_code == 0
    monkeypatch.setenv("BANK_DEFECT", "silent_action")

    result = suite.run(runs=3, baseline=before)

    assert (result.exit_code, kinds(result)) == (1, {"case": "regressed"})
    assert "in account-savings (3/3 before, 0/3 now)" in result.scenarios[0].reason
    assert "(3/6 before, 0/6 now)" in Path(result.results_dir, "summary.txt").read_text()


@pytest.mark.parametrize(
    ("coming", "code", "kind", "words"),
    [
        ("silent_action", 1, "regressed", "failed 3 times out of 3"),
        ("silent_action -", 3, "undecided", "did not fail alike when repeated"),
        ("silent_action outage", 3, "undecided", "the database is down"),
    ],
)
def test_a_failure_is_repeated_with_its_seed_and_every_front_agrees(suite, defects, coming, code, kind, words):
    asks(suite)
    before = baseline_of(suite)
    defects(coming)

    result = suite.run(baseline=before)

    [scenario], after = result.scenarios, Path(result.results_dir)
    assert (result.exit_code, kinds(result), len(scenario.runs), len(scenario.repeats)) == (code, {"case": kind}, 1, 2)
    assert words in scenario.reason
    assert len({json.loads(path.read_text())["seed"] for path in after.glob("case/run_*.json")}) == 1
    for again in (compare(before, after), report([after])):
        assert (again.exit_code, again.changes, again.scenarios) == (code, result.changes, result.scenarios)
    assert comparison(compare(before, after)).changes == result.changes


def test_resuming_makes_the_repeats_that_erred_or_were_cut_off(suite, defects):
    asks(suite)
    before = baseline_of(suite)

    def interrupt(progress):
        if isinstance(progress, RunEnded):
            raise KeyboardInterrupt

    defects("silent_action outage")
    with pytest.raises(KeyboardInterrupt):
        run(Options(name="cut", baseline=before), on_progress=interrupt)
    assert suite.run(name="cut", baseline=before, resume=True).exit_code == 3
    defects("silent_action")

    result = suite.run(name="cut", baseline=before, resume=True)

    assert (result.exit_code, [each.outcome for each in result.scenarios[0].repeats]) == (1, ["failed", "failed"])


def test_shards_bring_their_repeats_to_the_merged_suite(suite, monkeypatch):
    asks(suite, "one")
    asks(suite, "two")
    before = baseline_of(suite)
    monkeypatch.setenv("BANK_DEFECT", "silent_action")

    merged = report([suite.run(baseline=before, shard=f"{index}/2").results_dir for index in (1, 2)])

    assert merged.changes == suite.run(baseline=before).changes
    assert [len(each.repeats) for each in merged.scenarios] == [2, 2]


def test_an_old_failure_excuses_its_own_value_only_until_the_new_one_is_accepted(suite, monkeypatch):
    asks(suite, "plain", NEVER_TOLD)
    for slug in ("known", "reworded"):
        asks(suite, slug, NEVER_TOLD, known_failure="not built")
    before = baseline_of(suite)
    assert suite.run(baseline=before).exit_code == 0
    asks(suite, "reworded", NEVER_TOLD, known_failure="still not built")
    monkeypatch.setenv("BANK_DEFECT", "unfilled_response")

    result = suite.run(baseline=before)

    verdicts = {each.slug: each.verdict for each in result.scenarios}
    assert verdicts == {"plain": "failed", "known": "failed", "reworded": "known_failure"}
    assert set(kinds(result).values()) == {"new_failure"}


def test_a_least_pass_rate_blocks_without_a_regression_and_a_changed_scenario_has_no_excuse(suite):
    asks(suite, check=NEVER_TOLD)
    before = baseline_of(suite)
    assert suite.run(baseline=before, min_pass_rate=0.5).exit_code == 1
    asks(suite, check=NEVER_TOLD, max_turns=5)

    result = suite.run(baseline=before)

    assert (result.exit_code, kinds(result)) == (1, {"case": "changed"})


def test_runs_that_stopped_early_at_an_old_failure_do_not_pass_a_comparison(suite):
    asks(suite, check=NEVER_TOLD)

    result = compare(baseline_of(suite, runs=3), baseline_of(suite, runs=3, stop_early=True, parallel=1))

    assert (result.exit_code, result.scenarios[0].reason) == (3, "2 of 3 runs are missing")


def test_a_replayed_user_is_a_pair_and_its_repeats_use_its_recording(suite, provider, defects):
    suite.settings(HOOKED, simulation={"llm": provider.llm("player")})
    suite.scenario(simulation_context="Pay Bob 50.", goals={"assertions": [{"action_executed": "action_transfer"}]})
    provider.answer("player", speaking("I need to pay Bob", "50", "Yes", "thanks"))
    before = baseline_of(suite, record="tapes")
    provider.requests.clear()
    assert suite.run(baseline=before, replay="tapes").exit_code == 0
    defects("crashing_action")

    result = suite.run(baseline=before, replay="tapes")

    assert (result.exit_code, provider.requests) == (1, [])
    assert [each.outcome for each in result.scenarios[0].repeats] == ["failed", "failed"]


def test_only_the_judged_scenario_in_doubt_gets_more_runs_and_they_are_no_baseline(suite, provider):
    suite.settings(evaluation={"llm": provider.llm("judge")})
    for slug, criterion in (("sound", "It greets"), ("falls", "It is warm")):
        suite.scenario(slug, steps=[{"user": "hello"}], goals={"criteria": [criterion]})
    provider.answer("judge", ruling(True))
    before = baseline_of(suite, runs=4)
    provider.answer("judge", lambda request: ruling("It is warm" not in json.dumps(request)))

    result = suite.run(baseline=before, runs=2)

    assert {each.slug: (each.verdict, len(each.runs)) for each in result.scenarios} == {
        "falls": ("failed", 8),
        "sound": ("passed", 2),
    }
    after = Path(result.results_dir)
    assert compare(before, after).changes == result.changes
    assert [change.before.counted for change in compare(after, before).changes] == [2, 2]


def test_a_baseline_of_the_first_release_still_blocks_and_still_excuses(suite, monkeypatch):
    shutil.copytree(FIRST_RELEASE / "scenarios", "eval/scenarios", dirs_exist_ok=True)
    assert set(kinds(suite.run(baseline=FIRST_RELEASE / "main")).values()) == {"unchanged"}
    monkeypatch.setenv("BANK_DEFECT", "unfilled_response")

    result = suite.run(baseline=FIRST_RELEASE / "main")

    assert result.exit_code == 1
    assert kinds(result) == {"offline": "regressed", "old_failure": "new_failure", "script": "regressed"}


def test_results_of_the_first_release_keep_their_verdicts(tmp_path):
    after = shutil.copytree(FIRST_RELEASE / "branch", tmp_path / "branch")

    reported, compared = report([after]), compare(FIRST_RELEASE / "main", after)

    assert (reported.exit_code, compared.exit_code) == (1, 1)
    assert kinds(reported) == {"offline": "undecided", "old_failure": "unchanged", "script": "regressed"}
    assert kinds(compared) == {**kinds(reported), "old_failure": "new_failure"}


@pytest.mark.parametrize("junit", ["junit.xml", "ci/reports/junit.xml"])
def test_junit_and_recordings_may_go_inside_the_named_folder(suite, junit):
    asks(suite)
    folder = Path("eval/results/ci")

    assert suite.run(name="ci", junit=folder / junit, record=folder / "tapes").exit_code == 0

    assert "testcase" in (folder / junit).read_text()
    with pytest.raises(UsageError, match="never overwritten"):
        suite.run(name="ci", junit=folder / junit)


@pytest.mark.parametrize("junit", ["", "manifest.json"])
def test_junit_may_not_take_the_place_of_results(suite, junit):
    asks(suite)

    with pytest.raises(UsageError, match="could overwrite results"):
        suite.run(name="ci", junit=Path("eval/results/ci", junit))
