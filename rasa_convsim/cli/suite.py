"""Showing a suite's result, at a desk or in CI."""

import os
from contextlib import suppress

import click

from rasa_convsim.cli.output import Output
from rasa_convsim.reports.markdown import annotations, summary_markdown
from rasa_convsim.reports.terminal import show_suite
from rasa_convsim.results import Repeat, SuiteResult


def present(output: Output, suite: SuiteResult, repeat: Repeat | None = None) -> None:
    """Print the result. On GitHub Actions, also annotate the files and add to the job's summary."""
    repeat = repeat or Repeat.of(click.get_current_context().params)
    output.result(suite, lambda console: show_suite(console, suite, repeat))
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for line in annotations(suite):
        print(line, file=output.messages.file, flush=True)
    # A summary that cannot be written must not change the verdict.
    with suppress(KeyError, OSError), open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(summary_markdown(suite))
