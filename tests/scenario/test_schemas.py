"""The published schemas take what the loader takes, and catch misspelt keys."""

import json
import re
from functools import cache

import pytest
from click.testing import CliRunner
from jsonschema import Draft7Validator

from rasa_convsim.cli import main
from rasa_convsim.errors import InvalidFiles
from rasa_convsim.files import read_yaml
from rasa_convsim.scenario.loading import read_scenario
from rasa_convsim.scenario.schemas import schema_text
from rasa_convsim.scenario.settings import read_conftest
from tests.support.suites import REPOSITORY, SAMPLE_SCENARIOS

SHORT_FORMS = """
scenario:
  name: 404
  tags: one
  persona: [impatient, {like: terse, attributes: {age: 70}}]
  known_failure: not mended yet
  max_turns:
  user:
    wants: pay
    facts: {amount: [5, 6], to: Bob}
    behaviours: [cancels, {repeats: true}, {volunteers: true}, {corrects: {amount: 7}}]
  setup:
    stub_custom_actions: {action_quiet: null, action_pay: {responses: {text: Paid}}}
    failing_actions: action_fees
  steps:
    - user: 50
    - generate: true
  goals:
    detectors: warn
    thresholds: {empathy: 75, task_completion: true, own_metric: 4}
    expected_tools: [pay]
    assertions:
      - flow_started: pay
      - flow_started: {flow_id: pay}
      - flow_started: {operator: any, flow_ids: [pay, check]}
      - pattern_clarification_contains: [Pay, Check]
      - slot_was_set: [amount, {name: to, value: Bob}]
      - bot_uttered: {buttons: [Send]}
      - within_turns: {turns: 3, assertions: {action_executed: action_pay}}
      - sequencing: [{slot_was_set: amount}, {flow_completed: pay}]
"""


@cache
def validator(kind):
    schema = json.loads(schema_text(kind))
    Draft7Validator.check_schema(schema)
    return Draft7Validator(schema)


def complaints(path):
    data = read_yaml(path, expands=lambda _: False).data
    kind = "conftest" if path.stem.endswith("conftest") else "scenario"
    return [f"{path.name}: {error.json_path}: {error.message}" for error in validator(kind).iter_errors(data)]


def written(folder, text):
    path = folder / ("case.yml" if text.lstrip().startswith("scenario") else "conftest.yml")
    path.write_text(text, encoding="utf-8")
    return path


def load(path):
    return read_conftest(path) if path.stem == "conftest" else read_scenario(path, None)


def test_the_published_files_are_current(tmp_path):
    assert CliRunner().invoke(main, ["schema", "--out", str(tmp_path)]).exit_code == 0

    made, published = (
        {path.name: path.read_text(encoding="utf-8") for path in folder.iterdir()}
        for folder in (tmp_path, REPOSITORY / "schemas")
    )
    assert len(made) == 2
    assert [name for name in made if made[name] != published.get(name)] == [], "run: rasa-convsim schema --out schemas"


def test_the_command_prints_one_schema():
    assert CliRunner().invoke(main, ["schema", "conftest"]).output == schema_text("conftest")


def test_a_folder_that_cannot_be_written_is_bad_usage(tmp_path):
    (tmp_path / "file").touch()

    done = CliRunner().invoke(main, ["schema", "--out", str(tmp_path / "file" / "below")])

    assert (done.exit_code, "cannot write" in done.output) == (2, True)


def test_the_sample_suite_and_the_manuals_examples_fit(tmp_path):
    pages = [REPOSITORY / "README.md", *REPOSITORY.glob("docs/**/*.md"), *REPOSITORY.glob("rasa_convsim/**/*.md")]
    example = re.compile(r"^```yaml\n((?:scenario|convsim|simulation|evaluation):.*?)^```", re.M | re.S)
    texts = [text for page in pages for text in example.findall(page.read_text(encoding="utf-8"))]
    files = [*SAMPLE_SCENARIOS.glob("*.yml"), REPOSITORY / "eval" / "conftest.yml"]

    assert len(texts) > 10 and len(files) > 10
    assert [each for path in files for each in complaints(path)] == []
    assert [each for text in texts for each in complaints(written(tmp_path, text))] == []


def test_real_users_files_fit_but_for_another_tools(samples):
    files = list((samples / "scenarios").glob("*.yml"))

    assert len(files) > 10
    assert [path.name for path in files if complaints(path)] == ["transfer_confirmed.yml"]


@pytest.mark.parametrize(
    "text", [SHORT_FORMS, "", "convsim:\n", "convsim:\n  runs: ${RUNS}", "tracing: {}\nevaluation: {unknown: 1}"]
)
def test_what_loads_fits(tmp_path, monkeypatch, text):
    monkeypatch.setenv("RUNS", "3")
    path = written(tmp_path, text)

    assert load(path)
    assert complaints(path) == []


@pytest.mark.parametrize(
    "text",
    [
        *(
            SHORT_FORMS.replace(right, wrong, 1)
            for right, wrong in {
                "scenario:": "scenarios:",
                "name: 404": "title: 404",
                "like:": "lik:",
                "max_turns:": "max_turns: many",
                "[cancels": "[cancel",
                "repeats:": "repeat:",
                "responses:": "response:",
                "generate:": "generates:",
                "detectors: warn": "detectors: loud",
                "empathy: 75": "empathy: 750",
                "- flow_started: pay": "- flow_startd: pay",
                "{flow_id: pay}": "{flow: pay}",
                "value: Bob": "valeu: Bob",
                "buttons:": "button:",
                "{action_executed:": "{action_execute:",
                "{slot_was_set: amount}": "{slot_was_not_set: amount}",
            }.items()
        ),
        "convsm: {strict: true}",
        "evaluaton: {llm: {model: m}}",
        "convsim: {strct: true}",
        "convsim: {runs: 0}",
        "convsim: {judge: {rule: [Be kind]}}",
        "simulation: {llm: {provider: openai}}",
    ],
    ids=lambda _: "",
)
def test_a_slip_fails_as_it_does_in_the_loader(tmp_path, text):
    path = written(tmp_path, text)

    with pytest.raises(InvalidFiles):
        load(path)
    assert complaints(path)
