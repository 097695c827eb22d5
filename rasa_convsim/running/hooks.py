"""The project's own functions that prepare and clear a run's test data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rasa_convsim.project.callables import call, load_callable


class SetupFailure(Exception):
    """A run's surroundings could not be prepared or cleared, which says nothing about the assistant."""


@dataclass(frozen=True)
class HookedRun:
    """What a hook is told. Changes that `before_run` makes to `slots` and `metadata` go into the conversation."""

    slug: str
    tags: tuple[str, ...]
    conversation_id: str
    seed: int
    slots: dict[str, Any]
    metadata: dict[str, Any]
    environment: str | None
    """The name given as `--env`."""
    action_environment: Mapping[str, str] = field(repr=False)


@dataclass(frozen=True)
class Hooks:
    """The functions of one setting, by the names that it gives them."""

    setting: str
    functions: tuple[tuple[str, Callable[..., Any]], ...]

    @classmethod
    def load(cls, setting: str, names: Sequence[str], root: Path) -> "Hooks":
        """Import them, or raise a `UsageError`."""
        return cls(setting, tuple((name, load_callable(name, root)) for name in names))

    async def run(self, run: HookedRun) -> None:
        """Call each in turn, up to the first that fails."""
        for name, function in self.functions:
            try:
                await call(function, run)
            except (Exception, SystemExit) as error:
                raise SetupFailure(f"the {self.setting} hook {name} raised {type(error).__name__}: {error}") from None
