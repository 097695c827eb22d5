"""Which assistant is tested."""

import click

from rasa_convsim.cli.flags import FOLDER, PATH, group

project_flag = click.option("--project", type=FOLDER, help="The assistant's folder.")

target_flags = group(
    project_flag,
    click.option("--model", type=PATH, help="A model archive, or a folder of them."),
    click.option("--train", is_flag=True, help="Train a new model first."),
    click.option("--rasa-python", type=PATH, help="The Python, or the environment, that has the project's Rasa."),
    click.option("--keep-warm", is_flag=True, help="Leave the assistant loaded, so that the next command is quick."),
    click.option("--actions", metavar="URL", help="Call this action server; or `stubs` to let no real action run."),
    click.option("--url", metavar="URL", help="Test a running server, started with `rasa run --enable-api`."),
    click.option("--env", metavar="NAME", help="Use one of the environments of conftest.yml."),
    click.option("--token", help="The server's --auth-token.  [env var: CONVSIM_TOKEN]"),
    click.option("--jwt", help="A JWT with the role admin.  [env var: CONVSIM_JWT]"),
    click.option("--jwt-secret", help="The server's --jwt-secret, to sign one with.  [env var: CONVSIM_JWT_SECRET]"),
    click.option("--turn-timeout", type=click.FloatRange(0, min_open=True), metavar="SECONDS", help="[default: 30]"),
    click.option("-v", "--verbose", is_flag=True, help="Show Rasa's logs and the actions' output, on stderr."),
)
