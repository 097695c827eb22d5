"""`rasa-convsim cool`."""

from pathlib import Path

import click

from rasa_convsim.cli.flags import json_flag
from rasa_convsim.cli.flags.target import project_flag


@click.command("cool")
@project_flag
@json_flag
def command(project: Path | None, as_json: bool) -> None:
    """Stop the assistant that --keep-warm left loaded. One that is in use ends when its command does."""
    from rasa_convsim.api.cool import cool
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.words import plural

    with command_output(as_json=as_json) as output:
        cooled = cool(project)
        text = f"Let go of {plural(cooled.stopped, 'warm assistant')}." if cooled.stopped else "No assistant is warm."
        output.result(cooled, lambda console: console.print(text))
