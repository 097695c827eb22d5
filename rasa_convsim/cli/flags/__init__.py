"""Groups of flags that several commands share. Each flag is named like its field in the options."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]

ENCODING = "rasa_convsim.encoding"
"""Where the context keeps `--encoding` for `command_output`."""

FOLDER = click.Path(file_okay=False, path_type=Path)
PATH = click.Path(path_type=Path)
RATE = click.FloatRange(0, 1, min_open=True)
COUNT = click.IntRange(min=1)


class _Results(click.Path):
    """A path, which may also begin with the name of results in `eval/results`."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        from rasa_convsim.scenario.discovery import find_eval_folder, results_path

        return super().convert(results_path(Path(value), find_eval_folder([], None)), param, ctx)


RESULTS = _Results(file_okay=False, path_type=Path)
RUN_FILE = _Results(path_type=Path)

json_flag = click.option("--json", "as_json", is_flag=True, help="Print one JSON document on stdout, and nothing else.")
junit_flag = click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Also write JUnit XML here.")
coverage_flag = click.option("--min-coverage", type=RATE, metavar="RATE", help="Fail if less than this is reached.")
change_flag = click.option(
    "--fail-on-change", is_flag=True, help="Fail if any reply or event is not as in the baseline."
)


def group(*flags: Decorator) -> Decorator:
    """Several flags as one decorator, in this order."""

    def decorate(command: Any) -> Any:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return decorate


results_flags = group(
    click.option("--name", metavar="NAME", help="The name of the results' folder. [default: the time]"),
    click.option("--results", type=FOLDER, help="Where that folder goes. [default: eval/results]"),
)


def _remember_encoding(context: click.Context, _: click.Parameter, name: str | None) -> None:
    try:
        "a".encode(name or "utf-8")
    except (LookupError, ValueError):
        raise click.BadParameter(f'there is no encoding "{name}"; give one such as cp1250 or shift_jis') from None
    context.meta[ENCODING] = name


encoding_flag = click.option(
    "--encoding",
    metavar="NAME",
    expose_value=False,
    callback=_remember_encoding,
    help="Of tables and texts that are not Unicode, such as cp1250. [default: guessed]",
)
