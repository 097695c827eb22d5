"""From flags, settings and a scenario to the assistant's side of a run."""

from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from pydantic import PositiveFloat

from rasa_convsim.assistants import Assistant, Start, Target, connect
from rasa_convsim.scenario import Scenario, Workspace
from rasa_convsim.values import Written


class TargetOptions(Written):
    """The flags that say which assistant is tested."""

    project: Path | None = None
    model: Path | None = None
    train: bool = False
    turn_timeout: PositiveFloat | None = None
    verbose: bool = False
    """Show Rasa's own logs, on stderr."""


class SetupFailure(Exception):
    """A run's surroundings could not be prepared or cleared, which says nothing about the assistant."""


@dataclass(frozen=True)
class Venue:
    """Where conversations take place. Its paths are absolute."""

    workspace: Workspace
    target: Target

    @classmethod
    def of(cls, workspace: Workspace, options: TargetOptions) -> "Venue":
        """Combine flags and settings, or raise the `UsageError` that stands in the way."""
        workspace.project.require()
        target = Target(
            model=options.model.resolve() if options.model else None,
            train=options.train,
            turn_timeout=options.turn_timeout or workspace.conftest.convsim.turn_timeout,
            show_logs=options.verbose,
        )
        return cls(workspace, target)

    def connect(self, notify: Callable[[str], None]) -> AbstractAsyncContextManager[Assistant]:
        """The assistant, ready to talk while the block lasts."""
        return connect(self.workspace.project.layout, self.target, notify)

    @asynccontextmanager
    async def prepared(self, scenario: Scenario, slug: str, conversation_id: str, seed: int) -> AsyncIterator[Start]:
        """How one run's conversation begins; the block is that conversation."""
        yield Start(seed, scenario.setup.initial_slots, {"is_simulation": True, **scenario.setup.metadata})
