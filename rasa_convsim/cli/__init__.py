"""The `rasa-convsim` command. Each subcommand imports its work only when it runs, so `--help` is quick."""

import gc
import os
import pkgutil
import signal
import sys
import threading
from importlib import import_module
from importlib.metadata import version

import click

from rasa_convsim.cli import commands
from rasa_convsim.cli.group import Commands
from rasa_convsim.tuning import GC_THRESHOLD

_GRACE_S = 5
_PYDANTIC_1 = (
    "Error: rasa-convsim needs pydantic 2, and installing Rasa 3.6 after it has put pydantic 1 back. "
    "Install rasa-convsim again, or give it an environment of its own with `uv tool install` or `pipx install`."
)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="rasa-convsim")
def main() -> None:
    """Test a Rasa assistant with simulated customers."""
    gc.set_threshold(GC_THRESHOLD)


for _module in pkgutil.iter_modules(commands.__path__):
    main.add_command(import_module(f"{commands.__name__}.{_module.name}").command)


def script() -> None:
    """Run `main` as the whole process, which ends even if an action has left a thread of its own running."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if version("pydantic").startswith("1."):
        print(_PYDANTIC_1, file=sys.stderr)
        raise SystemExit(2)
    try:
        main(prog_name="rasa-convsim")
    except SystemExit as leaving:
        last_resort = threading.Timer(_GRACE_S, os._exit, [leaving.code or 0])
        last_resort.daemon = True
        last_resort.start()
        raise
