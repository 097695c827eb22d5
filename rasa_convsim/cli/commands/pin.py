"""`rasa-convsim pin`."""

from typing import Any

import click

from rasa_convsim.cli.flags import PATH, RUN_FILE, json_flag
from rasa_convsim.cli.flags.providers import judge_model_flag
from rasa_convsim.cli.flags.target import target_flags


@click.command("pin")
@click.argument("run", type=RUN_FILE, metavar="RUN.json")
@click.option("--out", type=PATH, required=True, metavar="FILE", help="The scenario file to write; it must be new.")
@click.option("--check", metavar="LABEL", help="Which of the run's failures to pin. [default: the earliest]")
@click.option("--budget", type=click.IntRange(min=0), metavar="N", help="Replays to spend on shrinking. [default: 100]")
@target_flags
@judge_model_flag
@click.option("--assertions-only", is_flag=True, help="Ask no judge to confirm a failed criterion.")
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Turn a run into a short scripted scenario that fails as it did.

    Exits 0 if the file was written, 2 on bad usage or files, 3 if the fault did not return.
    """
    from rasa_convsim.api.pin import PinOptions, pin
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.progress import ProgressDisplay
    from rasa_convsim.reports.words import one_line

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        with ProgressDisplay(output.messages) as display:
            result = pin(PinOptions(**flags), on_progress=display.show)
        text = "\n".join([f"Wrote {one_line(result.scenario_file)}", *result.account()])
        output.result(result, lambda console: console.print(text, soft_wrap=True))
