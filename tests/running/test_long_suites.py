"""However a suite is split, cut off or resumed, it equals the plain run."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from rasa_convsim import Options, RunEnded, UsageError, run
from rasa_convsim.api.reporting import compare, report
from rasa_convsim.results import ResultsFolder
from tests.faults.server import serving
from tests.support.provider import Http, ruling, speaking
from tests.support.suites import runs_of, spoken

SLUGS = ("card_blocked", "small_talk", "transfer_corrected", "transfer_digression")


def essence(result):
    return result.exit_code, [(each.anchor, each.seed, each.outcome, spoken(each)) for each in runs_of(result)]


@pytest.fixture
def four(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "ignored_correction")
    suite.samples(*SLUGS)
    return suite


def test_a_suite_killed_midway_and_resumed_equals_the_plain_run(four):
    line = [sys.executable, "-m", "rasa_convsim", "test", "--runs", "5", "--name", "long"]
    with subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        next(said for said in process.stderr if "card_blocked:" in said)
        with pytest.raises(UsageError, match="another command is writing"):
            report([Path("eval/results/long")])
        process.kill()
    saved = {path: path.read_bytes() for path in Path("eval/results/long").glob("*/run_*.json")}
    assert 5 <= len(saved) < 20

    made = []
    resumed = run(Options(runs=5, name="long", resume=True), on_progress=made.append)

    assert sum(isinstance(each, RunEnded) for each in made) == 20 - len(saved)
    assert all(path.read_bytes() == content for path, content in saved.items())
    assert essence(resumed) == essence(four.run(runs=5))


def test_resuming_something_else_is_refused(four):
    four.run(name="long")
    with pytest.raises(UsageError, match="the seed is another"):
        four.run(name="long", resume=True, seed=1)

    four.scenario("small_talk", steps=[{"user": "hello"}])
    with pytest.raises(UsageError, match="a scenario has changed"):
        four.run(resume=True)


def test_resuming_makes_an_errored_run_again(suite, provider):
    suite.settings(simulation={"llm": provider.llm("player")})
    suite.scenario(simulation_context="Greet.", goals={"assertions": [{"action_executed": "utter_greet"}]})
    provider.answer("player", Http(503))
    assert suite.run(name="again").exit_code == 3

    provider.answer("player", speaking("hello", "thanks"))
    assert suite.run(name="again", resume=True).exit_code == 0


def test_three_shards_merged_equal_the_plain_run(four):
    parts = [Path(four.run(runs=2, shard=f"{index}/3").results_dir) for index in (1, 2, 3)]
    moved = [shutil.move(part, f"artefact-{index}") for index, part in enumerate(parts)]

    assert essence(report(moved, out=Path("merged"))) == essence(four.run(runs=2))


def test_a_missing_shard_is_noticed(suite):
    suite.samples(*SLUGS)
    parts = [suite.run(shard=f"{index}/3") for index in (1, 3)]

    merged = report([part.results_dir for part in parts])

    assert [part.exit_code for part in parts] == [0, 0]
    assert (merged.exit_code, merged.warnings) == (3, ("Shard 2/3 is missing.",))
    assert report([parts[0].results_dir]).exit_code == 3


def test_parts_that_overlap_or_differ_are_not_merged(four):
    one, again, other = (four.run(shard="1/2", seed=seed).results_dir for seed in (0, 0, 1))

    for part, complaint in ((again, "both hold"), (other, "different seeds")):
        with pytest.raises(UsageError, match=complaint):
            report([one, part])


@pytest.mark.parametrize("shard", ["0/3", "4/3", "half", "1/9"])
def test_a_shard_that_cannot_be_is_refused(four, shard):
    with pytest.raises(UsageError, match="shard"):
        four.run(shard=shard)


def test_last_failed_runs_what_failed_until_it_passes(four, monkeypatch):
    four.run()
    four.run(scenarios=["small_talk"])
    monkeypatch.delenv("BANK_DEFECT")

    assert [each.slug for each in four.run(last_failed=True).scenarios] == ["transfer_corrected"]
    assert len(four.run(last_failed=True).scenarios) == 4


def test_stopping_early_saves_runs_and_keeps_the_verdicts(four):
    result = four.run(runs=10, parallel=1, min_pass_rate=0.5, stop_early=True, scenarios=SLUGS[1:3])

    assert [(each.verdict, len(each.runs)) for each in result.scenarios] == [("passed", 5), ("failed", 6)]


def test_twenty_runs_with_one_fault_are_one_cause(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.samples("transfer_corrected", "transfer_digression")

    [cause] = suite.run(runs=10).causes

    assert (cause.check, cause.runs, len(cause.scenarios)) == ("action_crashed(action_transfer)", 20, 2)


def test_a_baseline_lists_what_changed_and_compare_agrees(suite, monkeypatch):
    suite.samples("small_talk", "transfer_amount_rejected", "card_blocked")
    before = Path(suite.run().results_dir)
    Path("eval/scenarios/card_blocked.yml").unlink()
    suite.samples("faq_by_channel")
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")

    result = suite.run(baseline=before)

    kinds = {"faq_by_channel": "new", "small_talk": "unchanged", "transfer_amount_rejected": "regressed"}
    assert {each.slug: each.kind for each in result.changes} == {**kinds, "card_blocked": "gone"}
    assert result.exit_code == 1
    assert compare(before, Path(result.results_dir)).changes == result.changes
    unrepeated = compare(before, Path(suite.run().results_dir))
    assert [each.kind for each in unrepeated.changes] == [each.kind for each in result.changes]
    shutil.rmtree(before)
    assert report([result.results_dir]).changes == result.changes


def test_a_known_failure_does_not_block(suite):
    unmet = [{"user": "hello", "assertions": [{"flow_started": "transfer_form"}]}]
    suite.scenario(known_failure="greetings do not pay yet", steps=unmet)

    result = suite.run()

    assert (result.exit_code, result.scenarios[0].verdict, result.scenarios[0].passed) == (0, "known_failure", False)


def test_an_invalid_run_is_replaced_a_bounded_number_of_times_and_counted(suite, provider):
    suite.settings(simulation={"llm": provider.llm("player")})
    suite.scenario(simulation_context="Greet.", goals={"assertions": [{"action_executed": "utter_greet"}]})
    provider.answer("player", speaking("/greet"))

    result = suite.run()

    [scenario] = result.scenarios
    assert (result.exit_code, [each.attempt for each in (*scenario.replaced_runs, *scenario.runs)]) == (3, [1, 2, 3])
    assert json.loads(Path(scenario.runs[0].file).read_text())["attempt"] == 3
    folder = ResultsFolder(Path(result.results_dir))
    assert len({each.seed for each in folder.runs(folder.manifest())}) == 3
    assert result.usage.llm_calls == len(provider.requests)


def test_before_another_judge_a_baseline_excuses_nothing(suite, provider):
    suite.settings(evaluation={"llm": provider.llm("judge")})
    suite.scenario(steps=[{"user": "hello"}], goals={"criteria": ["It greets"]})
    for judge in ("judge", "other"):
        provider.answer(judge, ruling(False))
    before = Path(suite.run().results_dir)

    same, other = suite.run(baseline=before), suite.run(baseline=before, judge_model="other")

    assert [(each.exit_code, each.changes[0].kind) for each in (same, other)] == [(0, "unchanged"), (1, "changed")]
    assert other.changes[0].message == "its judge is openai/other, and was openai/judge in the baseline"


def test_resuming_allows_a_higher_cap_but_not_another_server(suite):
    suite.samples("small_talk")
    suite.settings({"max_cost": 1})
    suite.run(name="capped")
    suite.settings({"max_cost": 2})
    assert suite.run(name="capped", resume=True).exit_code == 0

    with serving() as staging, serving() as production:
        suite.run(name="served", url=staging.url)
        with pytest.raises(UsageError, match="another address"):
            suite.run(name="served", url=production.url, resume=True)


def test_a_check_that_the_settings_add_is_a_change(suite):
    suite.samples("small_talk")
    before = Path(suite.run().results_dir)
    suite.settings({"detectors": "fail"})

    assert [each.kind for each in suite.run(baseline=before).changes] == ["changed"]
