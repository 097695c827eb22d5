"""`report.html`: one file that needs no server and fetches nothing."""

from pathlib import Path

from rasa_convsim.conversation import show_crash, show_fact, show_understanding, show_value
from rasa_convsim.reports.words import VERDICTS, caveats, check_mark, harmless, score, tally
from rasa_convsim.results import ResultsFolder, SuiteResult


def report_page(folder: ResultsFolder, suite: SuiteResult) -> str:
    """The overview, and each run's transcript beside its facts and checks."""
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    wording = (caveats, check_mark, score, show_crash, show_fact, show_understanding, show_value, tally)
    page = environment.get_template("report.html.jinja2").render(
        {function.__name__: function for function in wording},
        suite=suite,
        folder=folder,
        runs=folder.runs(folder.manifest()),
        verdicts=VERDICTS,
    )
    return harmless(page)
