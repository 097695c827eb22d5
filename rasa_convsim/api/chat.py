"""Talking to the assistant oneself, and keeping the conversation."""

import asyncio
from contextlib import suppress
from pathlib import Path
from typing import Protocol
from uuid import uuid4

from rasa_convsim.api.importing import Importer
from rasa_convsim.authoring.importing.saving import Imported
from rasa_convsim.authoring.writing import free_path, require_scenario_path, require_writable
from rasa_convsim.conversation import Message, Turn
from rasa_convsim.errors import AssistantUnavailable, UsageError
from rasa_convsim.results import Secrets
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running.assistant_setup import AssistantSetup, SetupFailure, TargetOptions
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.scenario import Scenario, Workspace
from rasa_convsim.scenario.workspace import open_settings
from rasa_convsim.users import Observation, typed_or_pressed


class ChatOptions(TargetOptions):
    """The arguments of `rasa-convsim chat`."""

    out: Path | None = None
    """By default a file in `eval/scenarios`, named after the conversation."""
    simulate: bool = False
    keep_personal_data: bool = False


class Person(Protocol):
    """Whoever is at the keyboard."""

    def notify(self, line: str) -> None:
        """Show news that is no part of the conversation."""

    def show(self, turn: Turn) -> None:
        """Show the assistant's side of a turn."""

    def ask(self) -> str:
        """The next line; an empty one ends the conversation."""


def chat(options: ChatOptions, person: Person) -> Imported:
    """Hold one conversation and save it, even if Ctrl-C ends it."""
    with open_settings([options.out] if options.out else [], options.project) as workspace:
        # All that could keep the conversation from being saved is better known before it is held.
        if out := options.out and options.out.absolute():
            require_scenario_path(out, workspace.eval_folder)
        require_writable(out.parent if out else workspace.eval_folder / "scenarios")
        session = _ChatSession(AssistantSetup.of(workspace, options), person)
        with suppress(KeyboardInterrupt):
            asyncio.run(session.hold(out.stem if out else "chat"))
        return _keep(session, out, workspace, options)


class _ChatSession:
    def __init__(self, assistant_setup: AssistantSetup, person: Person) -> None:
        self._assistant_setup = assistant_setup
        self._person = person
        self.dialogue: Dialogue | None = None
        self.trouble: str | None = None

    async def hold(self, slug: str) -> None:
        blank, sender = Scenario(name=slug, simulation_context="A person at the keyboard"), f"chat-{uuid4()}"
        async with self._assistant_setup.connect(self._person.notify) as assistant:
            for warning in assistant.identity.warnings:
                self._person.notify(warning)
            try:
                async with (
                    self._assistant_setup.prepared(blank, slug, sender, 0) as start,
                    Dialogue(assistant, sender, start) as live,
                ):
                    self.dialogue = live
                    await self._converse(live)
            except SetupFailure as failure:
                self.trouble = str(failure)

    async def _converse(self, dialogue: Dialogue) -> None:
        self._person.show(dialogue.conversation.turns[-1])
        while dialogue.ending is None and (line := self._person.ask().strip()):
            self._person.show(await dialogue.say(_message(line, dialogue.seen[-1])))
        if dialogue.ending and dialogue.ending.reason == "outage":
            self.trouble = dialogue.ending.detail


def _message(line: str, seen: Observation) -> Message:
    """A button's number presses it; a backslash before the number sends the number."""
    numbered = {str(number): button for number, button in enumerate(seen.buttons, 1)}
    if button := numbered.get(line):
        return Message(text=button.payload or button.title, button=button.title)
    return typed_or_pressed(line[1:] if line[0] == "\\" and line[1:].isdigit() else line, seen)


def _keep(session: _ChatSession, out: Path | None, workspace: Workspace, options: ChatOptions) -> Imported:
    turns = session.dialogue.evidence.turns if session.dialogue else ()
    trouble = session.trouble and Secrets(configuration(workspace), options.model_dump()).hidden(session.trouble)
    if len(turns) < 2:
        if trouble:
            raise AssistantUnavailable(f"{trouble}\nNothing was saved.")
        raise UsageError("nothing was said, so nothing was saved")
    importer = Importer(workspace, options, simulate=options.simulate, keep_data=options.keep_personal_data)
    importer.conversations.add(turns, importer.source(Path("a chat")), "a chat")
    importer.batch.faults.raise_any()
    if trouble:
        importer.batch.left_out.append(f"what came after turn {len(turns) - 1} was left out: {trouble}")
    [draft] = importer.batch.drafts
    if out is None or out.exists():
        folder, name = (out.parent, out.stem) if out else (workspace.eval_folder / "scenarios", draft.head["name"])
        out = free_path(folder, name, importer.taken)
    return importer.save({out: draft})
