"""Sending a few messages to the assistant, with no scenario and no check."""

from collections.abc import Sequence
from uuid import uuid4

from rasa_convsim.api.suites import Listener
from rasa_convsim.conversation import Turn
from rasa_convsim.errors import AssistantUnavailable
from rasa_convsim.results import Ending, Secrets
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running import Notice, Status
from rasa_convsim.running.assistant_setup import AssistantSetup, SetupFailure, TargetOptions
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.scenario import Scenario, open_settings
from rasa_convsim.users import typed_or_pressed
from rasa_convsim.values import Record


class Talk(Record):
    """One conversation, with secrets hidden."""

    turns: tuple[Turn, ...]
    ending: Ending | None
    """Set where the assistant's side ended it, as a crash does."""


async def talk(options: TargetOptions, messages: Sequence[str], tell: Listener) -> Talk:
    """Send the messages in a new conversation, with the settings' stubs and hooks. A button's title presses it."""
    blank, sender = Scenario(name="talk", simulation_context="A few given messages"), f"talk-{uuid4()}"
    with open_settings([], options.project) as workspace:
        setup, secrets = AssistantSetup.of(workspace, options), Secrets(configuration(workspace), options.model_dump())
        with secrets.kept_from_errors():
            async with setup.connect(lambda line: tell(Status(line))) as assistant:
                for warning in assistant.identity.warnings:
                    tell(Notice(secrets.hidden(warning)))
                try:
                    async with setup.prepared(blank, "talk", sender, 0) as start:
                        live = await _send(Dialogue(assistant, sender, start), messages)
                except SetupFailure as failure:
                    raise AssistantUnavailable(str(failure)) from None
        from_hooks = {**start.slots, **start.seeds, **start.metadata}
        return secrets.including(from_hooks).hidden_in(Talk(turns=live.conversation.turns, ending=live.ending))


async def _send(dialogue: Dialogue, messages: Sequence[str]) -> Dialogue:
    async with dialogue:
        for text in messages:
            if dialogue.ending is None:
                await dialogue.say(typed_or_pressed(text, dialogue.seen[-1]))
    return dialogue
