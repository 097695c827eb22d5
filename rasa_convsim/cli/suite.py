"""Showing a suite's result, at a desk or in CI."""

import os
import shlex
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

import click

from rasa_convsim.cli.output import Output
from rasa_convsim.reports.markdown import annotations, summary_markdown
from rasa_convsim.reports.terminal import Repeat, show_suite
from rasa_convsim.results import Manifest, SuiteResult

_SECRET = ("token", "jwt", "jwt_secret")
_SAY_WHICH_ASSISTANT = ("project", "model", "rasa_python", "url", "env", "actions", "turn_timeout", *_SECRET)
_SAY_WHO_PLAYS = ("user", "user_model", "strict", "replay")
_SAY_WHO_JUDGES = ("judge_model", "assertions_only")


def repeat_of(flags: Mapping[str, Any]) -> Repeat:
    """How to repeat a run that was made with these flags."""
    # Any other seed is shown anyway. This one may have overruled the settings.
    seed = ["--seed 0"] if flags.get("seed") == 0 else []
    players = (*seed, *_typed(flags, _SAY_WHO_PLAYS))
    return Repeat(tuple(_typed(flags, _SAY_WHICH_ASSISTANT)), players, tuple(_typed(flags, _SAY_WHO_JUDGES)))


def flags_in(manifest: Manifest) -> dict[str, Any]:
    """Those flags of a saved suite that its manifest tells of."""
    policy = manifest.policy
    user = "offline" if policy.offline_only else None
    return {
        "url": manifest.url,
        "user": user,
        "assertions_only": policy.assertions_only,
        "strict": policy.strict or None,
    }


def present(output: Output, suite: SuiteResult, repeat: Repeat | None = None) -> None:
    """Print the result. On GitHub Actions, also annotate the files and add to the job's summary."""
    repeat = repeat or repeat_of(click.get_current_context().params)
    output.result(suite, lambda console: show_suite(console, suite, repeat))
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    for line in annotations(suite):
        print(line, file=output.messages.file, flush=True)
    # A summary that cannot be written must not change the verdict.
    with suppress(KeyError, OSError), open(os.environ["GITHUB_STEP_SUMMARY"], "a", encoding="utf-8") as summary:
        summary.write(summary_markdown(suite))


def _typed(flags: Mapping[str, Any], names: tuple[str, ...]) -> Iterator[str]:
    """Flags as they would be typed again, with a word in capitals in place of what may be secret."""
    for name in names:
        flag, value = "--" + name.replace("_", "-"), flags.get(name)
        if value is True:
            yield flag
        elif value is False and name == "strict":
            yield "--no-strict"
        elif value and name in _SECRET:
            yield f"{flag} {name.upper()}"
        elif value and name in ("url", "actions") and {"@", "?"} & set(value):
            yield f"{flag} URL"
        elif value:
            yield f"{flag} {shlex.quote(str(value))}"
