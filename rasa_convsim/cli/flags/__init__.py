"""Groups of flags that several commands share. Each flag is named like its field in the options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

FOLDER = click.Path(file_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)
RATE = click.FloatRange(0, 1, min_open=True)
COUNT = click.IntRange(min=1)

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document on stdout, and nothing else.")
junit_flag = click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML here.")
coverage_flag = click.option("--min-coverage", type=RATE, metavar="RATE", help="Fail if less than this is reached.")


def group(*flags: Decorator) -> Decorator:
    """Several flags as one decorator, in this order."""

    def decorate(command: Any) -> Any:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate
