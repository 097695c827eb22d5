"""Showing a suite's result, at a desk or in CI."""

import os
import shlex
from collections.abc import Iterator
from contextlib import suppress

import click

from rasa_convsim.cli.output import Output
from rasa_convsim.reports.markdown import annotations, summary_markdown
from rasa_convsim.reports.terminal import Repeat, show_suite
from rasa_convsim.results import SuiteResult

# No flag that holds a secret is among these.
_SAY_WHICH_ASSISTANT = ("project", "model", "rasa_python", "url", "env", "actions")
_SAY_WHO_PLAYS = ("user", "user_model", "judge_model", "assertions_only", "strict", "replay")


def present(output: Output, suite: SuiteResult) -> None:
    """Print the result. On GitHub Actions, also annotate the files and add to the job's summary."""
    repeat = Repeat(tuple(_given(_SAY_WHICH_ASSISTANT)), tuple(_given(_SAY_WHO_PLAYS)))
    output.result(suite, lambda console: show_suite(console, suite, repeat))
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for line in annotations(suite):
        print(line, file=output.messages.file, flush=True)
    # A summary that cannot be written must not change the verdict.
    with suppress(KeyError, OSError), open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(summary_markdown(suite))


def _given(names: tuple[str, ...]) -> Iterator[str]:
    """Those of this command's flags, as they would be typed again."""
    values = click.get_current_context().params
    for name in (name for name in names if values.get(name)):
        flag, value = "--" + name.replace("_", "-"), str(values[name])
        if values[name] is True:
            yield flag
        else:
            yield f"{flag} {shlex.quote('URL' if name == 'url' and {'@', '?'} & set(value) else value)}"
