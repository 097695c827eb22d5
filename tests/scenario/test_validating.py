"""`validate` refuses what a suite would, and no name that the project has."""

import pytest

from rasa_convsim.api.validate import validate
from rasa_convsim.errors import InvalidFiles
from tests.support.suites import Suite


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Suite(tmp_path, tmp_path)


def test_a_threshold_needs_a_metric_or_a_prompt_that_may_define_one(here):
    here.write("eval/scenarios/a.yml", "scenario:\n  name: a\n  steps: [user: hi]\n  goals:\n    thresholds: {zest: 3}")
    with pytest.raises(InvalidFiles, match=r'a\.yml:5: no metric "zest"'):
        validate()

    here.settings({"judge": {"thresholds": {"verve": 3}}})
    with pytest.raises(InvalidFiles, match=r'conftest\.yml:6: no metric "verve"'):
        validate()

    here.write("own.jinja2", "{{ transcript }}")
    here.settings({"judge": {"thresholds": {"verve": 3}}}, evaluation={"metrics_judge_prompt": "own.jinja2"})
    assert validate().passed


def test_prompts_are_read(here):
    here.scenario(simulation_context="Ask")
    here.write("own.jinja2", "Play.\n{% if %}")
    here.settings(simulation={"simulated_user_prompt": "own.jinja2"}, evaluation={"criteria_judge_prompt": "gone"})

    with pytest.raises(InvalidFiles, match=r"gone: cannot be read.*\n.*own\.jinja2:2: not a valid"):
        validate()


def test_names_come_from_imported_projects_and_from_annotations_too(here):
    here.write("domain.yml", "intents: [hi]")
    here.write("config.yml", "imports: [parts/pay]")
    here.write("parts/pay/config.yml", "imports: [../..]")
    here.write("parts/pay/domain.yml", "actions: [action_pay]")
    here.write("parts/pay/data/nlu.yml", "nlu: [{intent: pay, examples: '- pay [Bob](payee)'}]")

    here.scenario(steps=[{"user": "hi", "assertions": [{"action_executed": "action_pay"}, {"entity_was": "payee"}]}])
    assert validate().project

    here.scenario(steps=[{"user": "hi", "assertions": [{"action_executed": "action_pai"}]}])
    with pytest.raises(InvalidFiles, match='did you mean "action_pay"'):
        validate()
