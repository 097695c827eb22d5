"""`explore` on the sample bank."""

import json
from pathlib import Path

import pytest

from rasa_convsim.api.explore import ExploreOptions, explore
from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.reports.exploration import exploration_verdict
from rasa_convsim.results.exploration import Exploration
from rasa_convsim.running import Notice
from tests.benchmarks.explore_defects import KINDS
from tests.support.suites import REPOSITORY

ONLY_BALANCES = {"avoid": ["transfer_form", "block_card_form"]}


def explored(**options):
    return explore(ExploreOptions(**options))


def reached(found, kind):
    return next(each.reached for each in found.coverage if each.kind == kind)


def test_the_healthy_bank_has_no_finding_and_the_report_has_the_same_coverage(suite):
    found = explored()

    assert (found.findings, found.review, found.unconfirmed, found.not_exercised) == ((), (), (), ())
    assert (found.exit_code, found.conversations) == (0, 300)
    assert {each.kind: each.tried for each in found.tried}["combinations"] > 0
    assert [each.missed for each in found.coverage if each.kind in ("flows", "steps", "actions", "intents")] == [()] * 4
    summary = json.loads(Path(found.results_dir, "summary.json").read_text())
    assert summary["coverage"] == found.model_dump(mode="json")["coverage"]
    assert not (suite.root / "eval" / "findings").exists()


@pytest.mark.parametrize(("defect", "kind"), KINDS.items())
def test_a_defect_is_found_once_and_its_scenario_fails_only_with_it(suite, monkeypatch, defect, kind):
    monkeypatch.setenv("BANK_DEFECT", defect)

    found = explored(runs=50)

    [finding] = found.findings
    assert (finding.kind, finding.every_seed, found.exit_code) == (kind, True, 1)
    assert len(finding.steps) <= 4
    assert suite.run(scenarios=finding.scenario_file, strict=True).exit_code == 1
    monkeypatch.delenv("BANK_DEFECT")
    assert suite.run(scenarios=finding.scenario_file, strict=True).exit_code == 0


def test_the_same_seed_finds_the_same_and_writes_it_once(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "silent_action")

    first, second = explored(runs=4, seed=7), explored(runs=4, seed=7)

    assert first.findings == second.findings
    assert [path.name for path in (suite.root / "eval" / "findings").iterdir()] == ["silence_action_tell_balance.yml"]
    assert first.conversations == 4
    assert "raise --runs" in first.not_exercised[-1]


@pytest.mark.parametrize(
    ("settings", "flag"),
    [({}, "silence"), ({"explore": {"ignore": "silence:action_tell_balance"}}, ()), ({"detectors": "off"}, ())],
)
def test_a_kind_can_be_silenced(suite, monkeypatch, settings, flag):
    monkeypatch.setenv("BANK_DEFECT", "silent_action")
    suite.settings(settings)

    found = explored(runs=3, ignore=flag)

    assert (found.findings, found.ignored, found.exit_code) == ((), ("silence:action_tell_balance",), 0)


def test_a_stubbed_action_does_not_run_and_the_others_are_announced(suite, monkeypatch):
    monkeypatch.setenv("BANK_DEFECT", "crashing_action")
    suite.settings({"stub_custom_actions": {"action_transfer": {"responses": [{"text": "Sent."}]}}})
    told = []

    found = explore(ExploreOptions(runs=3), on_progress=told.append)

    assert found.findings == ()
    assert "action_transfer" in reached(found, "actions")
    [notice] = [each.message for each in told if isinstance(each, Notice) and "really run" in each.message]
    assert "action_block_card" in notice
    assert "action_transfer" not in notice


def test_an_avoided_flow_is_never_asked_for_and_coverage_can_be_required(suite):
    suite.settings({"explore": ONLY_BALANCES})

    found = explored(runs=40, min_coverage=0.9)

    assert reached(found, "flows") == ("balance_form",)
    assert (found.findings, found.exit_code) == ((), 1)
    assert "below the minimum" in found.coverage_shortfall


def test_a_task_behind_a_sign_in_is_not_exercised_rather_than_a_finding(suite):
    suite.settings({"explore": {**ONLY_BALANCES, "initial_slots": {"authenticated": False}}})

    found = explored(runs=3)

    assert found.findings == ()
    assert any(gap.startswith('balance_form: asking for it got "Please sign in first.') for gap in found.not_exercised)


def test_with_no_task_finished_there_is_no_verdict(suite):
    avoid = [*ONLY_BALANCES["avoid"], "ask_human", "money_help"]
    suite.settings({"explore": {"avoid": avoid, "initial_slots": {"authenticated": False}}})

    found = explored(runs=8)

    assert (found.findings, found.exit_code) == ((), 3)
    assert exploration_verdict(found).endswith("but no verdict: no task was finished.")


def test_a_time_limit_ends_it(suite):
    found = explored(seconds=1)

    assert found.conversations < 300
    assert "raise --seconds" in found.not_exercised[-1]


def test_an_outage_is_no_finding_and_leaves_no_verdict(suite):
    suite.write("eval/hooks.py", "def reset(run):\n    raise OSError('the database is down')\n")
    suite.settings({"before_run": "eval/hooks.py:reset"})

    found = explored()

    assert (found.findings, found.exit_code, found.conversations) == ((), 3, 5)
    assert "the database is down" in found.errors[0]


@pytest.mark.parametrize(
    ("settings", "options", "words"),
    [
        ({}, {"url": "http://127.0.0.1:9"}, "add --allow-server"),
        ({}, {"ignore": "silense"}, 'did you mean "silence"'),
        ({}, {"out": "eval/conftest.yml/found"}, "eval/conftest.yml is a file; choose another --out"),
        ({"avoid": "transfer_from"}, {}, 'did you mean "transfer_form"'),
        ({"initial_slots": {"autenticated": True}}, {}, 'did you mean "authenticated"'),
    ],
)
def test_bad_usage_is_refused_before_any_conversation(suite, settings, options, words):
    suite.settings({"explore": settings})

    with pytest.raises(UsageError, match=words):
        explored(**options)


def test_an_unknown_kind_in_the_settings_is_named_by_its_line(suite):
    suite.settings({"explore": {"ignore": ["lop"]}})

    with pytest.raises(InvalidFiles, match=r'conftest.yml:\d+: .*did you mean "loop"'):
        explored()


def test_the_first_format_can_still_be_read():
    sample = json.loads((REPOSITORY / "tests" / "authoring" / "exploring" / "exploration_1.json").read_text())

    assert Exploration.model_validate(sample).findings[0].kind == "silence"
