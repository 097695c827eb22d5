"""JUnit XML, the Markdown summary and annotations."""

from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from rasa_convsim.cli import main
from rasa_convsim.gate import summarise
from rasa_convsim.reports.markdown import annotations
from rasa_convsim.results import ResultsFolder, ScenarioNotes
from tests.support.made_up import crashed, report_of

HOSTILE = "<b>&\x1b[31m\x00 `|` [x](javascript:y), 100%\n::error::no"


@pytest.fixture
def done(suite, monkeypatch):
    started = [{"flow_started": "transfer_form"}]
    suite.scenario("passes", steps=[{"user": "I need to pay Bob", "assertions": started}])
    suite.scenario(
        "fails", name=HOSTILE, steps=[{"user": "hi", "assertions": [{"bot_uttered": {"buttons": [HOSTILE]}}]}]
    )
    suite.scenario("undecided", user={"wants": "transfer_money"}, goals={"assertions": started})
    suite.scenario("skipped", simulation_context="Pay Bob.")
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(suite.root / "step.md"))
    return CliRunner().invoke(
        main, ["test", "--junit", "out/junit.xml", "--name", "ci", "--seed", "4", "--user", "offline"]
    )


def test_junit_keeps_failures_errors_and_skips_apart(done):
    root = ElementTree.parse("out/junit.xml").getroot()

    kinds = {case.get("name"): [child.tag for child in case] for case in root.iter("testcase")}
    assert kinds == {"fails": ["failure"], "passes": [], "skipped": ["skipped"], "undecided": ["error"]}
    assert [root.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert "<b>&\\x1b[31m\\x00" in root.find(".//failure").text


def test_each_scenario_that_does_not_pass_is_annotated_once(done):
    commands = [line for line in done.output.splitlines() if line.lstrip().startswith("::")]

    assert [line.partition(",")[0] for line in commands] == [
        "::error file=eval/scenarios/fails.yml",
        "::warning file=eval/scenarios/undecided.yml",
    ]
    assert "%2C 100%25 %3A%3Aerror%3A%3Ano::" in commands[0]


def test_the_job_summary_shows_users_text_only_as_code(done, suite):
    from markdown_it import MarkdownIt

    text = (suite.root / "step.md").read_text()
    page = MarkdownIt().enable("table").render(text)

    assert text == (suite.root / "eval/results/ci/summary.md").read_text()
    assert "&lt;b&gt;&amp;" in page
    assert (page.count("<b>"), page.count("<a "), page.count("<tr>")) == (0, 0, 5)


def test_a_failure_ends_with_the_commands_that_rerun_and_pin_it(done):
    assert "  Rerun:   rasa-convsim test fails --seed 4 --user offline\n" in done.stdout
    assert "rasa-convsim pin eval/results/ci/fails/run_1.json --out eval/scenarios/fails_pinned.yml\n" in done.stdout


@pytest.mark.parametrize("marked_by", [".git", "GITHUB_WORKSPACE"])
def test_annotations_name_files_from_the_repositorys_root(tmp_path, monkeypatch, marked_by):
    (tmp_path / "bots" / "bank").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "bots" / "bank")
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path.parent if marked_by == ".git" else tmp_path))
    (tmp_path / marked_by).touch()
    report_of(Path.cwd(), [crashed()], scenarios={"case": ScenarioNotes(file="eval/scenarios/case.yml")})

    [line] = annotations(summarise(ResultsFolder(Path.cwd()), 1))

    assert line.startswith("::error file=bots/bank/eval/scenarios/case.yml,")
