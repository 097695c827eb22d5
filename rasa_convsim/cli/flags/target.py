"""Which assistant is tested."""

import click

from rasa_convsim.cli.flags import FOLDER, PATH, group

project_flag = click.option("--project", type=FOLDER, help="The assistant's folder.")

target_flags = group(
    project_flag,
    click.option("--model", type=PATH, help="A model archive, or a folder of them."),
    click.option("--train", is_flag=True, help="Train a new model first."),
    click.option("--turn-timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="[default: 30]"),
    click.option("-v", "--verbose", is_flag=True, help="Show Rasa's logs and the actions' output, on stderr."),
)
