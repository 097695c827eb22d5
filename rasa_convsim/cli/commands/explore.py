"""`rasa-convsim explore`."""

from typing import Any

import click

from rasa_convsim.cli.flags import COUNT, FOLDER, coverage_flag, json_flag, results_flags
from rasa_convsim.cli.flags.target import target_flags


@click.command("explore")
@click.option("--out", type=FOLDER, metavar="DIR", help="Where findings are saved. [default: eval/findings]")
@click.option("--runs", type=COUNT, metavar="N", help="The most conversations to try. [default: 300]")
@click.option("--seconds", type=COUNT, metavar="N", help="The longest time to try, in place of that number.")
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same conversations. [default: 0]")
@click.option("--ignore", multiple=True, metavar="KIND[:SUBJECT]", help="Leave such findings out; may be repeated.")
@coverage_flag
@target_flags
@click.option("--allow-server", is_flag=True, help="Explore a running server, although it runs its real actions.")
@results_flags
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Look for faults with no scenario and no LLM, and save each as a scenario. Custom actions really run.

    Exits 0 if nothing certain was found, 1 on a finding, 2 on bad usage or files, 3 if there is no verdict.
    """
    from rasa_convsim.api.explore import ExploreOptions, explore
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.reports.exploration import show_exploration

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        with ProgressDisplay(output.messages) as display:
            found = explore(ExploreOptions(**flags), on_progress=display.show)
        output.result(found, lambda console: show_exploration(console, found))
    raise SystemExit(found.exit_code)
