"""`rasa-convsim report`."""

from pathlib import Path
from typing import Any

import click

from rasa_convsim.cli.flags import FOLDER, RESULTS, json_flag, junit_flag


@click.command("report")
@click.argument("folders", nargs=-1, required=True, type=RESULTS, metavar="DIR...")
@click.option("--out", type=FOLDER, help="A new folder for the merged results. [default: beside the first]")
@click.option("--open", "opens", is_flag=True, help="Open the report in a browser.")
@click.option("--upload", is_flag=True, help="Put the conversations on a Rasa server, for its Inspector.")
@click.option("--url", metavar="URL", help="That server.")
@click.option("--env", metavar="NAME", help="Or one of the environments of conftest.yml.")
@click.option("--token", help="Its --auth-token.  [env var: CONVSIM_TOKEN]")
@click.option("--jwt", help="A JWT with the role admin.  [env var: CONVSIM_JWT]")
@junit_flag
@json_flag
def command(
    folders: tuple[Path, ...],
    out: Path | None,
    opens: bool,
    upload: bool,
    junit: Path | None,
    as_json: bool,
    **server: Any,
) -> None:
    """Render saved results again, merging shards. Exits as `test` would have."""
    from rasa_convsim.api.reporting import report
    from rasa_convsim.cli.output import command_output
    from rasa_convsim.cli.suite import present
    from rasa_convsim.errors import UsageError
    from rasa_convsim.results import ResultsFolder
    from rasa_convsim.running.environments import TargetOptions

    with command_output(as_json=as_json) as output:
        if any(server.values()) and not upload:
            raise UsageError("a server is named only to upload to it; add --upload")
        suite = report(folders, out=out, junit=junit, upload_to=TargetOptions(**server) if upload else None)
        present(output, suite, ResultsFolder(Path(suite.results_dir)).manifest().repeat)
        if opens:
            click.launch(suite.report_url)
    raise SystemExit(suite.exit_code)
