"""When the offline user's behaviours fall due."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from rasa_convsim.users.rng import Rng

Kind = Literal["corrects", "digresses", "repeats", "cancels"]


@dataclass(frozen=True)
class Aside:
    """Something to say in place of an answer."""

    kind: Kind
    about: str = ""
    """The slot to correct, or the intent or text to say."""

    def __str__(self) -> str:
        return f"{self.kind}: {self.about}" if self.about else self.kind


@dataclass(frozen=True)
class Moment:
    """A question: the slot that is asked for, and the one that was given just before."""

    slot: str
    previous: str | None = None


Suits = Callable[[Aside, Moment], bool]


class Agenda:
    """The behaviours that are still to be played. Each is as likely at one question that suits it as at another."""

    def __init__(self, asides: Sequence[Aside], suits: Suits, rng: Rng) -> None:
        self.pending = list(asides)
        self._suits = suits
        self._rng = rng
        self._passed_over: set[tuple[Aside, str]] = set()

    @property
    def cancelling(self) -> Aside | None:
        return next((aside for aside in self.pending if aside.kind == "cancels"), None)

    def take(self, kind: Kind | None = None, about: str | None = None) -> Aside | None:
        """The first such behaviour, whether or not it is due."""
        found = next((each for each in self.pending if kind in (None, each.kind) and about in (None, each.about)), None)
        if found:
            self.pending.remove(found)
        return found

    def take_due(self, now: Moment, ahead: Sequence[Moment], *, more_to_come: bool = False) -> Aside | None:
        """A behaviour to play now, given the questions that are sure to follow."""
        cancel = self.cancelling
        # Cancelling ends the conversation, so all else comes before its last chance, and it waits for them.
        while cancel and ahead and not self._suits(cancel, ahead[-1]):
            ahead = ahead[:-1]
        others = [aside for aside in self.pending if aside.kind != "cancels"]
        due = next((aside for aside in others if self._is_due(aside, now, ahead)), None)
        if not due and cancel and not (ahead and (others or more_to_come)) and self._is_due(cancel, now, ahead):
            due = cancel
        return self.take(due.kind, due.about) if due else None

    def _is_due(self, aside: Aside, now: Moment, ahead: Sequence[Moment]) -> bool:
        if not self._suits(aside, now):
            return False
        later = sum(self._suits(aside, moment) for moment in ahead)
        if later and ((aside, now.slot) in self._passed_over or self._rng.below(later + 1)):
            self._passed_over.add((aside, now.slot))
            return False
        return True
