"""Results for people: text files, the HTML report and the terminal."""

from rasa_convsim.reports.html import report_page
from rasa_convsim.reports.text import run_text, summary_text
from rasa_convsim.results import ResultsFolder, RunResult, SuiteResult

__all__ = ["write_run_report", "write_suite_reports"]


def write_run_report(folder: ResultsFolder, run: RunResult) -> None:
    """Write `run_N.txt`."""
    folder.write(folder.run_file(run.id, ".txt"), run_text(run, folder.inspector_url(run.id)))


def write_suite_reports(folder: ResultsFolder, suite: SuiteResult) -> None:
    """Write `summary.txt` and `report.html`."""
    folder.write(folder.path / "summary.txt", summary_text(suite))
    folder.write(folder.report, report_page(folder, suite))
