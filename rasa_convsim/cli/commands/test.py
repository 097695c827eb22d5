"""`rasa-convsim test`."""

from typing import Any

import click

from rasa_convsim.cli.flags import COUNT, FOLDER, json_flag
from rasa_convsim.cli.flags.providers import provider_flags
from rasa_convsim.cli.flags.target import target_flags


@click.command("test")
@click.argument("scenarios", nargs=-1, metavar="[PATH or SLUG]...")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only scenarios with this tag; may be repeated.")
@target_flags
@click.option("--user", type=click.Choice(["llm", "offline"]), help="Who plays. [default: the LLM, if one is set]")
@click.option("--assertions-only", is_flag=True, help="Judge no criteria.")
@provider_flags
@click.option("--runs", type=COUNT, metavar="N", help="Runs of each scenario. [default: 1]")
@click.option("--parallel", type=COUNT, metavar="N", help="Conversations at once. [default: 4]")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same conversations. [default: 0]")
@click.option("--strict/--no-strict", default=None, help="Fail weak passes; give no verdict on what was left out.")
@click.option("--name", metavar="NAME", help="The name of the results' folder. [default: the time]")
@click.option("--results", type=FOLDER, help="Where that folder goes. [default: eval/results]")
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Run scenarios against the assistant: those named, or all in eval/scenarios.

    Exits 0 if the gate holds, 1 if the assistant failed, 2 on bad usage or files, 3 if there is no verdict.
    """
    from rasa_convsim.api.suites import run
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.reports.terminal import show_suite
    from rasa_convsim.running import Options

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        with ProgressDisplay(output.messages) as display:
            suite = run(Options(**flags), on_progress=display.show)
        output.result(suite, lambda console: show_suite(console, suite))
    raise SystemExit(suite.exit_code)
