"""Which models are called."""

import math

import click

from rasa_convsim.cli.flags import FOLDER, group


def _dollars(_context: click.Context, _flag: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("give an amount above 0, such as 2.50")
    return value


judge_model_flag = click.option("--judge-model", metavar="NAME", help="The model that judges, by its litellm name.")

max_cost_flag = click.option(
    "--max-cost", type=float, callback=_dollars, metavar="USD", help="Stop once calls to models have cost this much."
)

provider_flags = group(
    click.option("--user-model", metavar="NAME", help="The model that plays the user, by its litellm name."),
    judge_model_flag,
    max_cost_flag,
    click.option("--record", type=FOLDER, help="Keep the simulator's and the judge's replies in this folder."),
    click.option("--replay", type=FOLDER, help="Take their replies from this folder, and call no provider."),
)
