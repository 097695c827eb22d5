"""`rasa-convsim mcp`."""

import os
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

import click

from rasa_convsim.cli.flags.target import target_flags

_OLDEST_SDK = (1, 28)


@click.command("mcp")
@click.option(
    "--root",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The folder that holds eval/.  [default: found from the current one]",
)
@target_flags
@click.option("--skill", is_flag=True, help="Print the skill file that teaches an agent the loop, and exit.")
def command(root: Path | None, skill: bool, **flags: Any) -> None:
    """Serve coding agents over stdio, by the Model Context Protocol."""
    if skill:
        from rasa_convsim.integrations import mcp

        click.echo(mcp.skill(), nl=False)
        return
    _require_sdk()
    from rasa_convsim.integrations.mcp.server import serve
    from rasa_convsim.running.assistant_setup import TargetOptions
    from rasa_convsim.scenario.discovery import find_eval_folder

    # A bare --rasa-python may be a command on the PATH.
    paths = {name: each.absolute() for name, each in flags.items() if isinstance(each, Path) and each.exists()}
    target = TargetOptions(**flags | paths)
    root = (root or find_eval_folder([], target.project).parent).resolve()
    os.chdir(root)
    serve(root, target)


# Training is asked for call by call.
command.params = [each for each in command.params if each.name != "train"]


def _require_sdk() -> None:
    try:
        found = version("mcp")
    except PackageNotFoundError:
        found = None
    if found is None or tuple(int(part) for part in found.split(".")[:2] if part.isdigit()) < _OLDEST_SDK:
        state = f"is version {found}, and 1.28 or later is needed" if found else "is not installed"
        raise click.UsageError(f"the MCP SDK {state}; run: pip install 'rasa-convsim[mcp]'")
