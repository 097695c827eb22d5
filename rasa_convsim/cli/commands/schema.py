"""`rasa-convsim schema`."""

from pathlib import Path
from typing import Literal

import click

from rasa_convsim.cli.flags import FOLDER


@click.command("schema")
@click.argument("kind", type=click.Choice(["scenario", "conftest"]), required=False)
@click.option("--out", type=FOLDER, metavar="DIR", help="Write KIND.schema.json here; with no KIND, both.")
def command(kind: Literal["scenario", "conftest"] | None, out: Path | None) -> None:
    """Print the JSON Schema of scenario files or of conftest.yml, with which editors complete and check them."""
    from rasa_convsim.files import write_text
    from rasa_convsim.scenario.schemas import schema_text

    if out is None:
        click.echo(schema_text(kind or "scenario"), nl=False)
        return
    for each in (kind,) if kind else ("scenario", "conftest"):
        path = out / f"{each}.schema.json"
        try:
            write_text(path, schema_text(each))
        except OSError as error:
            raise click.UsageError(f"cannot write {path}: {error.strerror}; choose another --out") from None
        click.echo(f"Wrote {path}")
