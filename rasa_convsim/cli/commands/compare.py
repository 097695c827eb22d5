"""`rasa-convsim compare`."""

from pathlib import Path

import click

from rasa_convsim.cli.flags import FOLDER, json_flag


@click.command("compare")
@click.argument("before", type=FOLDER)
@click.argument("after", type=FOLDER)
@json_flag
def command(before: Path, after: Path, as_json: bool) -> None:
    """List what regressed, was fixed, is new or is gone between two sets of results.

    Exits as `test --baseline BEFORE` does, but makes no runs to confirm a failure.
    """
    from rasa_convsim.api.reporting import compare
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.terminal import show_comparison

    with command_output(as_json=as_json) as output:
        suite = compare(before, after)
        output.result(suite, lambda console: show_comparison(console, suite))
    raise SystemExit(suite.exit_code)
