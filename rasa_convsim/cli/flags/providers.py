"""Which models are called."""

import click

from rasa_convsim.cli.flags import group

judge_model_flag = click.option("--judge-model", metavar="NAME", help="The model that judges, by its litellm name.")

provider_flags = group(
    click.option("--user-model", metavar="NAME", help="The model that plays the user, by its litellm name."),
    judge_model_flag,
)
