"""The manual's examples run, and its links and flags are real."""

import re

import pytest

from rasa_convsim.cli import main
from rasa_convsim.scenario.settings import read_conftest
from tests.support.suites import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]


def examples(language, *beginnings):
    return [
        pytest.param(text, id=f"{page.stem}-{number}")
        for page in PAGES
        for number, text in enumerate(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S), 1)
        if text.startswith(beginnings)
    ]


@pytest.mark.parametrize("text", examples("yaml", "scenario:"))
def test_a_scenario_passes_on_the_sample_bank(suite, text):
    suite.write("eval/scenarios/example.yml", text)

    assert suite.run().exit_code == 0


@pytest.mark.parametrize("text", examples("yaml", "convsim:", "simulation:", "evaluation:"))
def test_settings_load(tmp_path, text):
    (tmp_path / "conftest.yml").write_text(text)

    assert read_conftest(tmp_path / "conftest.yml").model_fields_set


@pytest.mark.parametrize("text", examples("python", "import rasa_convsim"))
def test_a_program_runs(suite, capsys, text):
    suite.samples("transfer_corrected")

    exec(text, {})

    assert "transfer_corrected" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text()))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_and_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = [f"rasa-convsim {name}" for name in main.commands]
    flags = [flag for command in main.commands.values() for each in command.params for flag in each.opts]

    assert [word for word in names + [flag for flag in flags if flag.startswith("--")] if word not in manual] == []
