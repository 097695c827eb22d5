"""Turns that are worded by the project's own Python functions."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.project.callables import call, load_callable
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.protocol import Leave, Move, Observation, UserCrashed, worded


@dataclass(frozen=True)
class Function:
    """A user or a generator: given an instruction, the history and some values, it returns the next message."""

    name: str
    function: Callable[..., Any]

    @classmethod
    def load(cls, name: str, root: Path) -> "Function":
        return cls(name, load_callable(name, root))

    async def words(
        self, instruction: str, seen: Sequence[Observation], values: dict[str, Any], *, may_leave: bool = False
    ) -> str:
        """Its message; an empty one where it may leave, and has returned None."""
        try:
            text = await call(self.function, instruction, _history(seen), deepcopy(values))
        except (Exception, SystemExit) as error:
            raise UserCrashed(f"{self.name} raised {type(error).__name__}: {error}") from None
        if not (isinstance(text, str) and text.strip()) and not (may_leave and text is None):
            raise UserCrashed(f"{self.name} returned {text!r:.80}; it must return the message's text")
        return text or ""


@dataclass(frozen=True)
class CustomUser:
    """The scenario's `played_by`. Like a script it is trusted, so no guard watches it."""

    function: Function
    briefing: Briefing

    async def next(self, seen: Sequence[Observation]) -> Move:
        brief, facts = self.briefing.text, self.briefing.customer.facts
        text = await self.function.words(brief, seen, facts, may_leave=len(seen) > 1)
        return worded(text, seen[-1]) if text else Leave()


def _history(seen: Sequence[Observation]) -> list[dict[str, Any]]:
    history: list[dict[str, Any]] = []
    for turn in seen:
        history += [{"role": "user", "text": turn.typed, "buttons": []}] if turn.sent else []
        history += [
            {"role": "assistant", "text": said.text or "", "buttons": [button.title for button in said.buttons]}
            for said in turn.replies
        ]
    return history
