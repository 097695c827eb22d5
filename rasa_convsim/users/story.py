"""The offline user's facts, and which of them it has told."""

from collections.abc import Collection
from typing import Any

from rasa_convsim.scenario import Customer
from rasa_convsim.users.agenda import Moment
from rasa_convsim.users.wish import Wish


class Story:
    """What the customer has to tell, and so which questions it still expects."""

    def __init__(self, customer: Customer, wish: Wish, filled: Collection[str]) -> None:
        """`filled` names the slots for which no question is expected."""
        self.facts = customer.facts
        self.wrong = {slot: value for each in customer.behaviours for slot, value in (each.corrects or {}).items()}
        self.told = set(filled)
        self.latest: str | None = None
        self._wish = wish

    def value(self, slot: str) -> Any:
        """What the customer would say now: the wrong value, until it is corrected."""
        return self.wrong.get(slot, self.facts[slot])

    def tell(self, slot: str) -> None:
        self.told.add(slot)
        self.latest = slot

    @property
    def untold(self) -> list[str]:
        return [slot for slot in self.facts if slot not in self.told]

    @property
    def is_waiting(self) -> bool:
        """Whether the wanted flow must still have something to ask."""
        unasked = set(self._wish.slots) - self.told
        return bool(unasked & self.facts.keys() if self.facts else unasked)

    def ahead(self, asked: str, *, cancelling: bool) -> list[Moment]:
        """The questions that are sure to follow this one."""
        left = [slot for slot in self._wish.slots or self.facts if slot not in self.told and slot != asked]
        slots = [slot for slot in left if slot in self.facts]
        lacking = next((slot for slot in left if slot not in self.facts), None)
        # One who means to cancel can do so at a question that it cannot answer, but a yes or no may rule that one out.
        if cancelling and lacking and not any(isinstance(value, bool) for value in self.facts.values()):
            slots = left[: left.index(lacking) + 1]
        return [Moment(slot, previous) for previous, slot in zip([asked, *slots], slots, strict=False)]
