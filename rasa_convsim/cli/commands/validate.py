"""`rasa-convsim validate`."""

from pathlib import Path

import click

from rasa_convsim.cli.flags import json_flag
from rasa_convsim.cli.flags.target import project_flag


@click.command("validate")
@click.argument("paths", nargs=-1, metavar="[PATH or SLUG]...")
@project_flag
@json_flag
def command(paths: tuple[str, ...], project: Path | None, as_json: bool) -> None:
    """Check scenarios and settings, and their names against the project. No model is loaded.

    Exits 0 if the files are sound, 2 if not.
    """
    from rasa_convsim.api.validate import validate
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.reports.words import harmless, plural

    with command_output(as_json=as_json) as output:
        found = validate(paths, project)
        text = harmless("\n".join([*found.warnings, f"No faults in {plural(len(found.files), 'file')}."]))
        output.result(found, lambda console: console.print(text, soft_wrap=True))
