"""`rasa-convsim chat`."""

from pathlib import Path
from typing import Any

import click

from rasa_convsim.cli.commands.import_ import present, retelling_flags
from rasa_convsim.cli.flags import json_flag
from rasa_convsim.cli.flags.target import target_flags


@click.command("chat")
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="[default: a new file in eval/scenarios]")
@retelling_flags
@target_flags
@json_flag
def command(as_json: bool, **flags: Any) -> None:
    """Talk to the assistant yourself, and keep the conversation as a scenario.

    A number presses that button. An empty line, Ctrl-D or Ctrl-C ends the conversation and saves it.
    """
    from rasa_convsim.api.chat import ChatOptions, chat
    from rasa_convsim.cli.keyboard import Keyboard
    from rasa_convsim.cli.output import command_output

    with command_output(as_json=as_json, verbose=flags["verbose"]) as output:
        person = Keyboard(output.messages if as_json else output.results, output.messages)
        present(output, chat(ChatOptions(**flags), person))
