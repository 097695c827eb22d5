"""The saved results of `explore` give the terminal's verdict."""

import json
from io import StringIO
from shlex import split

import pytest
from playwright.sync_api import expect
from rich.console import Console

from rasa_convsim.api.explore import ExploreOptions, explore
from rasa_convsim.api.reporting import report
from rasa_convsim.errors import UsageError
from rasa_convsim.reports.exploration import show_exploration
from tests.support.browser import browser, page  # noqa: F401
from tests.support.made_up import made_up_run, report_of
from tests.support.suites import Suite

# ruff: noqa: F811

HOOK = (
    "calls = []\ndef reset(run):\n    calls.append(run)\n    if len(calls) == 4:\n        raise OSError('it is down')\n"
)
CASES = {
    "found": ("silent_action", {}, 1),
    "ignored": ("crashing_action", {"ignore": "crash"}, 0),
    "too_little": ("", {"min_coverage": 1}, 1),
    "outage": ("", {}, 3),
}


@pytest.fixture(scope="module")
def explored(bank, tmp_path_factory):
    """Each case's result, and its folder."""
    root, made = tmp_path_factory.mktemp("explored").resolve(), {}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(root)
        suite = Suite(root, bank)
        suite.write("eval/hooks.py", HOOK)
        for name, (defect, options, _) in CASES.items():
            patch.setenv("BANK_DEFECT", defect)
            suite.settings({"before_run": "eval/hooks.py:reset"} if name == "outage" else {})
            found = explore(ExploreOptions(runs=5, name=name, **options))
            made[name] = found, root / found.results_dir
    return made


@pytest.mark.parametrize("case", CASES)
def test_the_page_and_the_summaries_have_the_terminals_verdict_and_no_rates(explored, page, case):
    found, folder = explored[case]
    console = Console(file=StringIO())
    show_exploration(console, found)
    verdict = console.file.getvalue().splitlines()[-1]

    page.goto((folder / "report.html").as_uri())

    expect(page.locator("h1")).to_have_text(verdict)
    expect(page.locator(".verdict .sign")).to_have_text({0: "✓", 1: "✕", 3: "!"}[CASES[case][2]])
    expect(page.locator(".rate, .cell, .badge")).to_have_count(0)
    summary = json.loads((folder / "summary.json").read_text())
    assert (summary["exit_code"], summary["passed"]) == (CASES[case][2], found.passed)
    assert summary["exploration"] == found.model_dump(mode="json")
    assert [(each["pass_rate"], each["flaky"]) for each in summary["scenarios"]] == [(None, False)] * len(
        found.findings
    )
    assert all(verdict in (folder / name).read_text() for name in ("summary.txt", "summary.md"))
    assert report([folder]).exit_code == found.exit_code


def test_a_finding_has_its_sentence_file_and_command_and_opens_its_conversation(explored, page):
    found, folder = explored["found"]
    [finding] = found.findings
    page.goto((folder / "report.html").as_uri())

    shown = [", ".join(finding.places), *finding.sources, finding.mend, finding.scenario_file, finding.command]
    expect(page.locator(".found .command")).to_have_text(shown)
    assert split(finding.command) == [
        "rasa-convsim",
        "test",
        finding.scenario_file,
    ]
    page.get_by_role("link", name=finding.message).click()
    expect(page.locator(".turn[aria-current=step]")).to_contain_text("The assistant said nothing.")


def test_an_ignored_finding_is_named_and_its_conversation_has_no_verdict(explored, page):
    page.goto((explored["ignored"][1] / "report.html").as_uri())

    expect(page.get_by_role("region", name="Ignored as asked")).to_contain_text("crash:action_transfer")
    page.get_by_role("region", name="Conversations").get_by_role("link").first.click()
    expect(page.locator("h1")).to_have_text("A conversation that reached something new")
    expect(page.locator(".badge, .why")).to_have_count(0)


def test_its_verdict_cannot_be_merged_over_a_suites_failure(explored, tmp_path):
    report_of(tmp_path, [made_up_run(outcome="failed")])

    with pytest.raises(UsageError, match="cannot be merged"):
        report([explored["ignored"][1], tmp_path])
