"""`rasa-convsim check`."""

from typing import Any

import click

from rasa_convsim.cli.flags import RUN_FILE, json_flag, results_flags
from rasa_convsim.cli.flags.providers import judge_model_flag
from rasa_convsim.cli.flags.target import project_flag


@click.command("check")
@click.argument("scenario")
@click.argument("tracker", type=RUN_FILE, metavar="TRACKER.json")
@project_flag
@click.option("--variant", metavar="NAME", help="Which of the scenario's variants the conversation is.")
@click.option("--assertions-only", is_flag=True, help="Judge no criteria.")
@judge_model_flag
@click.option("--strict/--no-strict", default=None, help="Fail weak passes; give no verdict on what was left out.")
@results_flags
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Check a saved conversation: a tracker, a list of events or one of our runs. Needs no Rasa.

    Exits 0 if the checks hold, 1 if the assistant failed, 2 on bad usage or files, 3 if there is no verdict.
    """
    from rasa_convsim.api.check import CheckOptions, check
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.terminal import show_suite, warning_line

    with command_output(as_json=as_json) as output:
        suite = check(CheckOptions(**flags))
        for warning in suite.warnings:
            output.messages.print(warning_line(warning), soft_wrap=True)
        output.result(suite, lambda console: show_suite(console, suite))
    raise SystemExit(suite.exit_code)
