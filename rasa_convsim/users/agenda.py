"""When the offline user's behaviours fall due."""

from dataclasses import dataclass
from typing import Literal

from rasa_convsim.scenario import Customer
from rasa_convsim.users.dice import Dice

Kind = Literal["corrects", "digresses", "repeats", "cancels"]


@dataclass(frozen=True)
class Aside:
    """Something to say in place of an answer."""

    kind: Kind
    after: int
    """How many answers come before it."""
    about: tuple[str, ...] = ()
    """The slot to correct, or the intents or texts to say."""

    def __str__(self) -> str:
        return f"{self.kind}: {', '.join(self.about)}" if self.about else self.kind


class Agenda:
    """The behaviours that are still to be played, each at a seeded question."""

    def __init__(self, customer: Customer, questions: int, dice: Dice) -> None:
        """`questions` is how many the user expects to be asked."""
        self._dice = dice
        self.pending: list[Aside] = []
        for behaviour in customer.behaviours:
            if behaviour.digresses:
                self.pending.append(Aside("digresses", dice.below(questions), (behaviour.digresses,)))
            self.pending += [Aside("repeats", dice.below(questions)) for _ in range(behaviour.repeats or 0)]
        choices = next((each.cancels for each in customer.behaviours if each.cancels is not None), None)
        if choices is not None:
            # Cancelling ends the conversation, so it waits for whatever else is planned.
            corrects = any(behaviour.corrects for behaviour in customer.behaviours)
            after = max([questions - 1 if corrects else dice.below(questions), *(each.after for each in self.pending)])
            self.pending.append(Aside("cancels", after, choices))

    def plan_correction(self, slot: str, answers: int, questions_left: int) -> None:
        """A wrong value has just been given."""
        self.pending.insert(0, Aside("corrects", answers + self._dice.below(questions_left), (slot,)))

    def has(self, kind: Kind) -> bool:
        return any(aside.kind == kind for aside in self.pending)

    def take_correction(self, slot: str | None = None) -> Aside | None:
        """The correction of this slot, or of any, whether or not it is due."""
        return self._take([each for each in self.pending if each.kind == "corrects" and slot in (None, *each.about)])

    def take_due(self, answers: int, *, last_chance: bool) -> Aside | None:
        """The next behaviour whose moment has come."""
        return self._take([aside for aside in self.pending if last_chance or aside.after <= answers])

    def _take(self, asides: list[Aside]) -> Aside | None:
        if not asides:
            return None
        self.pending.remove(asides[0])
        return asides[0]
