"""`rasa-convsim test`."""

from pathlib import Path
from typing import Any

import click

_FOLDER = click.Path(file_okay=False, path_type=Path)
_COUNT = click.IntRange(min=1)


@click.command()
@click.argument("scenarios", nargs=-1, metavar="[PATH or SLUG]...")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only scenarios with this tag; may be repeated.")
@click.option("--project", type=_FOLDER, help="The assistant's folder.")
@click.option("--model", type=click.Path(path_type=Path), help="A model archive, or a folder of them.")
@click.option("--train", is_flag=True, help="Train a new model first.")
@click.option("--turn-timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="[default: 30]")
@click.option("--user", type=click.Choice(["llm", "offline"]), help="Who plays. [default: the LLM, if one is set]")
@click.option("--user-model", metavar="NAME", help="The model that plays the user, by its litellm name.")
@click.option("--judge-model", metavar="NAME", help="The model that judges criteria, by its litellm name.")
@click.option("--assertions-only", is_flag=True, help="Judge no criteria.")
@click.option("--runs", type=_COUNT, metavar="N", help="Runs of each scenario. [default: 1]")
@click.option("--parallel", type=_COUNT, metavar="N", help="Conversations at once. [default: 4]")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same conversations. [default: 0]")
@click.option("--strict/--no-strict", default=None, help="Fail weak passes; give no verdict on what was left out.")
@click.option("--name", metavar="NAME", help="The name of the results' folder. [default: the time]")
@click.option("--results", type=_FOLDER, help="Where that folder goes. [default: eval/results]")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON document on stdout, and nothing else there.")
@click.option("-v", "--verbose", is_flag=True, help="Show Rasa's logs and the actions' output, on stderr.")
def test(as_json: bool, **flags: Any) -> None:
    """Run scenarios against the assistant: those named, or all in eval/scenarios.

    Exits 0 if the gate holds, 1 if the assistant failed, 2 on bad usage or files, 3 if there is no verdict.
    """
    from rasa_convsim.api import run
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.reports.terminal import show_suite
    from rasa_convsim.running import Options

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        with ProgressDisplay(output.messages) as display:
            suite = run(Options(**flags), on_progress=display.show)
        output.result(suite, lambda console: show_suite(console, suite))
    raise SystemExit(suite.exit_code)
