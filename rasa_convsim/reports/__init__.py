"""Results for people and for CI: text, Markdown, JUnit, the HTML report and the terminal."""

from collections.abc import Iterable

from rasa_convsim.gate import summarise
from rasa_convsim.reports.exploration import exploration_text
from rasa_convsim.reports.html import write_report
from rasa_convsim.reports.junit import prepare_junit, write_junit
from rasa_convsim.reports.markdown import summary_markdown
from rasa_convsim.reports.text import run_text, summary_text
from rasa_convsim.results import ResultsFolder, RunResult, SuiteResult

__all__ = ["prepare_junit", "save_suite", "write_junit", "write_run_report", "write_suite_reports"]


def write_run_report(folder: ResultsFolder, run: RunResult) -> None:
    """Write `run_N.txt`."""
    folder.write(folder.run_file(run, ".txt"), run_text(run, folder.inspector_url(run)))


def write_suite_reports(folder: ResultsFolder, suite: SuiteResult) -> None:
    """Write `summary.txt`, `summary.md` and `report.html`."""
    text = exploration_text(suite.exploration) if suite.exploration else summary_text(suite)
    folder.write(folder.path / "summary.txt", text)
    folder.write(folder.path / "summary.md", summary_markdown(suite))
    write_report(folder, suite)


def save_suite(folder: ResultsFolder, runs: Iterable[RunResult], wall_clock_s: float) -> SuiteResult:
    """Save runs that are all over, with their summary and reports."""
    for run in runs:
        write_run_report(folder, run)
        folder.save_run(run)
    folder.save_summary(suite := summarise(folder, wall_clock_s))
    write_suite_reports(folder, suite)
    return suite
