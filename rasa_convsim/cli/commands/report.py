"""`rasa-convsim report`."""

from pathlib import Path

import click

from rasa_convsim.cli.flags import FOLDER, json_flag, junit_flag


@click.command("report")
@click.argument("folders", nargs=-1, required=True, type=FOLDER, metavar="DIR...")
@click.option("--out", type=FOLDER, help="A new folder for the merged results. [default: beside the first]")
@click.option("--open", "opens", is_flag=True, help="Open the report in a browser.")
@junit_flag
@json_flag
def command(folders: tuple[Path, ...], out: Path | None, opens: bool, junit: Path | None, as_json: bool) -> None:
    """Render saved results again, merging shards. Exits as `test` would have."""
    from rasa_convsim.api.reporting import report
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.suite import present

    with command_output(as_json=as_json) as output:
        suite = report(folders, out=out, junit=junit)
        present(output, suite)
        if opens:
            click.launch(suite.report_url)
    raise SystemExit(suite.exit_code)
