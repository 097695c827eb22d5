"""Putting the template, styles, scripts and data together in one file."""

import base64
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from uuid import uuid4

from rasa_convsim.errors import ConvsimError
from rasa_convsim.reports.exploration import exploration_verdict
from rasa_convsim.reports.html.embedding import embedded
from rasa_convsim.reports.html.inspector import Inspector
from rasa_convsim.reports.html.overview import Overview
from rasa_convsim.reports.words import harmless, tally
from rasa_convsim.results import ResultsFolder, SuiteResult

_HERE = Path(__file__).parent
_STYLES = ("theme", "overview", "inspector")
_SCRIPTS = (
    "dom",
    "data",
    "place",
    "parts",
    "figures",
    "changes",
    "scenarios",
    "overview",
    "exploration",
    "turns",
    "panels",
    "beside",
    "inspector",
    "main",
)
"""They share one scope, and each may use those before it."""


def write_report(folder: ResultsFolder, suite: SuiteResult) -> None:
    """Write the report aside, holding one run at a time, and rename it into place."""
    aside = folder.report.with_name(f".{uuid4().hex}.tmp")
    try:
        with aside.open("w", encoding="utf-8", newline="\n") as file:
            file.writelines(_pieces(folder, suite))
        os.replace(aside, folder.report)
    except OSError as error:
        raise ConvsimError(f"cannot write {folder.report}: {error.strerror}; the runs saved so far are kept") from None
    finally:
        aside.unlink(missing_ok=True)


def _pieces(folder: ResultsFolder, suite: SuiteResult) -> Iterator[str]:
    from jinja2 import Environment, StrictUndefined

    manifest = folder.manifest()
    overview = Overview(folder.path.name, suite, manifest)
    inspector = Inspector(folder, suite, manifest)

    def runs() -> Iterator[str]:
        for run in folder.runs(manifest):
            line, details = inspector.views(run)
            overview.add(run, line)
            yield embedded(details)

    style = "\n".join(_source(f"styles/{name}.css") for name in _STYLES)
    script = "\n".join(_source(f"scripts/{name}.js") for name in _SCRIPTS)
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.from_string(_source("report.html.jinja2")).generate(
        name=harmless(folder.path.name),
        tally=exploration_verdict(suite.exploration) if suite.exploration else tally(suite),
        style=style,
        script=script,
        digest=_digest,
        runs=runs(),
        overview=lambda: embedded(overview.view()),
    )


def _source(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


def _digest(source: str) -> str:
    """The name by which the page's security policy allows this source, and no other."""
    return "sha256-" + base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
