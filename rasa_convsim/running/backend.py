"""Reading the team's backend around a run, and keeping other runs from changing it meanwhile."""

import asyncio
import os
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rasa_convsim.assistants import Assistant, Target
from rasa_convsim.assistants.driven import DrivenAssistant
from rasa_convsim.assistants.driver import backend
from rasa_convsim.assistants.workers import Workers
from rasa_convsim.checks.backend import Backend, backend_checks
from rasa_convsim.results import Ending
from rasa_convsim.running.hooks import SetupFailure
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.scenario import Scenario, Workspace

_POLL_SECONDS = 0.02


@dataclass(frozen=True)
class BackendReader:
    """Reads what one run's `backend` assertions name."""

    checks: list[Backend]
    assistant: Assistant
    target: Target
    workspace: Workspace
    run: dict[str, Any]
    """The attributes of the function's `run` argument."""

    async def read(self, when: str) -> dict[str, Any]:
        """The values by the checks' calls, or a `SetupFailure`."""
        values: dict[str, Any] = {}
        for check in self.checks:
            self._require_reach(check)
            if check.call not in values:
                reply = await self._call(check)
                if "value" not in reply:
                    raise SetupFailure(f"{check.call} could not read the backend {when} the run: {reply['failure']}")
                values[check.call] = reply["value"]
            if fault := check.fault_in(values[check.call]):
                raise SetupFailure(f"{when} the run, {fault}")
        return values

    def _require_reach(self, check: Backend) -> None:
        # Here a backend that is kept in memory would be a copy, which never changes.
        if (self.target.server or self.target.actions_url or self.target.stubs_only) and not check.external:
            raise SetupFailure(
                f"with --url or --actions, {check.function} cannot run in the actions' process. If it reaches "
                'their backend from outside, as over HTTP or SQL, add "external: true" to the assertion'
            )

    async def _call(self, check: Backend) -> dict[str, Any]:
        timeout = self.target.turn_timeout
        request = {"function": check.function, "arguments": check.arguments, "run": self.run}
        request["home"] = str(self.workspace.root)
        if isinstance(self.assistant, DrivenAssistant | Workers):
            return await self.assistant.read_backend(self.run["conversation_id"], request)
        return await backend.read_here(request, self.workspace.project.layout.root, timeout)


def requiring_readings(played: PlayedConversation, scenario: Scenario) -> PlayedConversation:
    """No verdict for a conversation, such as a saved tracker, that lacks a reading which the scenario needs."""
    unread = [
        each for each in backend_checks(scenario.goals.assertions) if each.call not in played.conversation.backend
    ]
    if not unread or played.cut_short:
        return played
    detail = f"this conversation was saved without a reading of {unread[0].call}; play the scenario with `test`"
    return replace(played, ending=Ending(reason="outage", detail=detail))


class RunLock:
    """Lets runs play side by side, except that one which reads a shared backend plays alone. First come, first served.

    A lock on the folder does the same between commands, such as shards or pytest-xdist's workers on one machine.
    """

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._queue = asyncio.Lock()
        self._playing = 0
        self._empty = asyncio.Event()

    @asynccontextmanager
    async def held(self, *, alone: bool) -> AsyncIterator[None]:
        """Wait for the run's turn; the block is the run."""
        if alone:
            async with self._queue:
                while self._playing:
                    self._empty.clear()
                    await self._empty.wait()
                async with self._among_commands(alone=True):
                    yield
            return
        async with self._queue:
            self._playing += 1
        try:
            async with self._among_commands(alone=False):
                yield
        finally:
            self._playing -= 1
            self._empty.set()

    @asynccontextmanager
    async def _among_commands(self, *, alone: bool) -> AsyncIterator[None]:
        if sys.platform == "win32":
            yield
            return
        import fcntl

        descriptor = os.open(self._folder, os.O_RDONLY)
        try:
            while not _try_lock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB):
                await asyncio.sleep(_POLL_SECONDS)
            yield
        finally:
            # Closing alone would leave the lock with any process that an action has forked.
            _try_lock(descriptor, fcntl.LOCK_UN)
            os.close(descriptor)


def _try_lock(descriptor: int, how: int) -> bool:
    import fcntl

    try:
        fcntl.flock(descriptor, how)
    except OSError as error:
        # Some network file systems have no locks.
        return not isinstance(error, BlockingIOError)
    return True
