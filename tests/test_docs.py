"""The manual's examples run, and its links and flags are real."""

import re

import pytest
from pydantic import TypeAdapter

from rasa_convsim.checks import AnyAssertion
from rasa_convsim.checks.assertion import BY_KEY
from rasa_convsim.cli import main
from rasa_convsim.scenario.settings import read_conftest
from tests.support.events import conversation
from tests.support.suites import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").rglob("*.md"))]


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


@pytest.mark.parametrize("text", examples("python", "from rasa_convsim.checks"))
def test_the_new_assertion_holds_and_fails(text):
    try:
        exec(text, {"__name__": __name__})
        assertion = TypeAdapter(AnyAssertion).validate_python({"replies_at_most": 2})
    finally:
        BY_KEY.pop("replies_at_most", None)

    assert [assertion.check(conversation(talk)).status for talk in ("U B B L", "U B B B L")] == ["holds", "violated"]


def without_examples(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    """Those that GitHub gives the page's headings."""
    headings = re.findall(r"^#+ (.*)", without_examples(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """The file and the anchor of each link within the repository."""
    found = re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", re.sub(r"`[^`]*`", "", without_examples(page)))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [f"{file.name}#{anchor}" for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES

    assert set(others) - {file for file, _ in links(readme)} == set()


def test_the_files_that_the_architecture_names_exist():
    paths = re.findall(r"`([\w/]+/(?:\w+\.py)?)`", without_examples(REPOSITORY / "docs/architecture.md"))
    roots = (REPOSITORY, REPOSITORY / "rasa_convsim")

    assert paths
    assert [path for path in paths if not any((root / path).exists() for root in roots)] == []


def test_every_command_and_flag_is_in_the_manual():
    manual = "".join(page.read_text() for page in PAGES)
    names = [f"rasa-convsim {name}" for name in main.commands]
    flags = [flag for command in main.commands.values() for each in command.params for flag in each.opts]

    assert [word for word in names + [flag for flag in flags if flag.startswith("--")] if word not in manual] == []
