"""`rasa-convsim compare`."""

from pathlib import Path

import click

from rasa_convsim.cli.flags import RESULTS, change_flag, json_flag


@click.command("compare")
@click.argument("before", type=RESULTS)
@click.argument("after", type=RESULTS)
@change_flag
@json_flag
def command(before: Path, after: Path, fail_on_change: bool, as_json: bool) -> None:
    """Show what the assistant does otherwise, and what regressed or was fixed, between two sets of results.

    Exits as `test --baseline BEFORE` does, but makes no runs to confirm a failure.
    """
    from rasa_convsim.api.reporting import compare
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.terminal import show_suite

    with command_output(as_json=as_json) as output:
        suite = compare(before, after, fail_on_change=fail_on_change)
        output.result(suite, lambda console: show_suite(console, suite, saved=False))
    raise SystemExit(suite.exit_code)
