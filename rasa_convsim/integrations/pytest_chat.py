"""Conversations written by hand in a test. What has no underscore in `Chat` and `Exchange` is public."""

import warnings
from collections.abc import Mapping
from contextlib import AsyncExitStack, ExitStack
from pathlib import Path
from typing import Any, NoReturn
from uuid import uuid4

import pytest

from rasa_convsim.authoring.draft import Line, ScenarioDraft
from rasa_convsim.checks.detectors import spoke
from rasa_convsim.checks.verdict import weakly
from rasa_convsim.conversation import Conversation, show_crash, show_message, show_said
from rasa_convsim.errors import ConvsimError, InvalidFiles, UsageError
from rasa_convsim.integrations.pytest_session import Worker
from rasa_convsim.reports.words import harmless, one_line
from rasa_convsim.results import RunId
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.scenario import Scenario, open_settings
from rasa_convsim.users import typed_or_pressed


class Chats:
    """The conversations of one test, and the assistant that holds them."""

    def __init__(self, worker: Worker, test_file: Path, name: str) -> None:
        self._worker, self._name = worker, name
        self._connections = AsyncExitStack()
        with ExitStack() as files:
            workspace = files.enter_context(open_settings([_eval_around(test_file)], worker.options.project))
            self._context = RunContext.of(workspace, [], worker.options)
            self._assistant = worker.wait(
                self._connections.enter_async_context(worker.assistant(self._context.assistant_setup))
            )
            self._files = files.pop_all()
        self._opened = 0

    def start(self, **setup: Any) -> "Chat":
        """Begin a conversation. The keywords are those of a scenario's `setup`."""
        __tracebackhide__ = True
        self._opened += 1
        options, settings = self._worker.options, self._context.assistant_setup.workspace.conftest.convsim
        seed = RunId(slug=self._name, index=self._opened).seed(settings.seed if options.seed is None else options.seed)
        dialogue = self._worker.wait(self._open(_parsed(self._context, setup, {}), seed))
        chat = Chat(self._worker, self._context, dialogue)
        chat._require_sound()
        return chat

    async def _open(self, scenario: Scenario, seed: int) -> Dialogue:
        conversation_id = f"sim-{uuid4()}"
        enter = self._connections.enter_async_context
        start = await enter(self._context.assistant_setup.prepared(scenario, self._name, conversation_id, seed))
        return await enter(Dialogue(self._assistant, conversation_id, start))

    def close(self) -> None:
        with self._files:
            self._worker.wait(self._connections.aclose())


class Chat:
    """One conversation with the assistant."""

    def __init__(self, worker: Worker, context: RunContext, dialogue: Dialogue) -> None:
        self._worker, self._context, self._dialogue = worker, context, dialogue

    def say(self, text: str, *, metadata: Mapping[str, Any] | None = None) -> "Exchange":
        """Send a message, or a button's payload. If an action crashes, the test fails."""
        __tracebackhide__ = True
        if not isinstance(text, str) or not text.strip():
            raise UsageError(f"say() takes the user's message as text, not {text!r}")
        self._require_sound()
        if self._dialogue.ending:
            self._fail("the assistant has ended the session")
        message = typed_or_pressed(text, self._dialogue.seen[-1]).model_copy(update={"metadata": dict(metadata or {})})
        turn = self._worker.wait(self._dialogue.say(message))
        self._require_sound()
        # As in a script, the first turn's checks also see the start-up.
        return Exchange(self, Conversation(self._dialogue.conversation.turns if turn.number == 1 else (turn,)))

    def check(self, **assertions: Any) -> None:
        """Fail the test unless these assertions, written as in a scenario, hold of the conversation so far."""
        __tracebackhide__ = True
        self._check(self._dialogue.evidence, assertions)

    def _check(self, seen: Conversation, written: Mapping[str, Any]) -> None:
        __tracebackhide__ = True
        if not written:
            raise UsageError('check() needs an assertion, such as check(action_executed="action_name")')
        goals = {"assertions": [{key: value} for key, value in written.items()]}
        assertions = _parsed(self._context, {}, goals).goals.assertions
        if judged := [each.key for each in assertions if each.judged]:
            raise UsageError(f'"{judged[0]}" needs a judge; write it in a scenario file')
        verdicts, whole = [each.check(seen) for each in assertions], self._dialogue.evidence
        by_absence = all((each.status, each.turn) == ("holds", None) for each in verdicts)
        if by_absence and not any(spoke(turn) for turn in whole.turns if turn.user or not whole.last_turn):
            verdicts = [weakly("the assistant never answered, so this could not have failed", None)] * len(verdicts)
        failures = []
        for assertion, verdict in zip(assertions, verdicts, strict=True):
            line = one_line(f"{assertion.label}: {verdict.message}")
            if verdict.status != "holds" or (verdict.weak and self._context.strict):
                failures.append(line)
            elif verdict.weak:
                warnings.warn(self._context.secrets.hidden(f"weak pass: {line}"), stacklevel=3)
        if failures:
            self._fail("\n".join(failures))

    def _require_sound(self) -> None:
        __tracebackhide__ = True
        ending = self._dialogue.ending
        if ending and ending.reason == "outage":
            raise ConvsimError(self._context.secrets.hidden(f"No verdict: {ending.detail}"))
        for crash in self._dialogue.conversation.turns[-1].crashes:
            self._fail(f"{show_crash(crash)}\n{crash.traceback}".strip())

    def _fail(self, why: str) -> NoReturn:
        __tracebackhide__ = True
        lines = [why, ""]
        for turn in self._dialogue.conversation.turns:
            lines += [f"{turn.number:>3} user: {one_line(show_message(turn.user))}"] if turn.user else []
            lines += [f"     bot: {one_line(show_said(said))}" for said in turn.replies]
        pytest.fail(harmless(self._context.secrets.hidden("\n".join(lines))))


class Exchange:
    """One message, and what followed from it."""

    def __init__(self, chat: Chat, seen: Conversation) -> None:
        self._chat, self._seen = chat, seen

    @property
    def replies(self) -> list[str]:
        """The texts that the assistant sent."""
        return [said.text for said in self._seen.turns[-1].replies if said.text]

    def check(self, **assertions: Any) -> None:
        """Fail the test unless these assertions hold of this turn, as a step's must."""
        __tracebackhide__ = True
        self._chat._check(self._seen, assertions)


def _parsed(context: RunContext, setup: Mapping[str, Any], goals: Mapping[str, Any]) -> Scenario:
    """Parsed as a scenario's keys are, so that a misspelt name is caught."""
    __tracebackhide__ = True
    try:
        draft = ScenarioDraft({"name": "chat", "setup": setup}, (Line("-"),), goals, from_run=True)
        return draft.file(context.assistant_setup.workspace).scenario
    except InvalidFiles as invalid:
        raise UsageError("; ".join(fault.message for fault in invalid.faults)) from None


def _eval_around(test_file: Path) -> Path:
    """The nearest `eval/` above the test, so that it does not matter where pytest was started."""
    return next((folder / "eval" for folder in test_file.parents if (folder / "eval").is_dir()), test_file)
