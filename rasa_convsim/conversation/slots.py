"""Slot events, settled. Rasa writes a slot once as extracted and again as validated; only the last write is a fact."""

import re
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Literal

from rasa_convsim.conversation.facts import SlotSet

Writer = Literal["setup", "extraction", "form", "action", "carry_over"]


def alike(one: Any, other: Any) -> bool:
    """Whether two values say the same to a person, as "50" and 50.0 or "bob" and "Bob" do."""
    if one is None or other is None or isinstance(one, bool) != isinstance(other, bool):
        return one is other
    texts = [str(value).strip().casefold() for value in (one, other)]
    if one == other or texts[0] == texts[1]:
        return True
    # Codes such as "007" and "7" differ, and so do long account numbers that a float would round together.
    if isinstance(one, str) and isinstance(other, str) and any(re.match(r"0\d", text) for text in texts):
        return False
    try:
        return Decimal(texts[0]) == Decimal(texts[1])
    except ArithmeticError:
        return False


@dataclass(frozen=True)
class _Draft:
    """A write that a later one may still replace."""

    writer: Writer
    before: Any
    extracted: Any
    fact: SlotSet | None


class Slots:
    """Follows the slots' values, and says which writes are news."""

    def __init__(self) -> None:
        self.values: dict[str, Any] = {}
        self._last_session: dict[str, Any] = {}
        self._injected: set[str] = set()
        self._drafts: dict[str, _Draft] = {}
        self._accepted: list[tuple[str, Any, Any]] = []

    def write(self, name: str, value: Any, writer: Writer) -> tuple[SlotSet | None, SlotSet | None]:
        """The earlier fact that this write withdraws, and the fact that it makes; either may be None."""
        draft = self._drafts.get(name)
        if draft and draft.writer != writer and (draft.writer, writer) != ("extraction", "form"):
            draft = None
        earlier = self._last_session if writer == "carry_over" else self.values
        before = draft.before if draft else earlier.get(name)
        extracted = draft.extracted if draft else (value if writer == "extraction" else None)
        fact = self._fact(name, value, writer, before, extracted)
        self._drafts[name] = _Draft(writer, before, extracted, fact)
        self.values[name] = value
        return (draft.fact if draft else None), fact

    def settle(self, name: str) -> None:
        """What was written to this slot so far is final."""
        self._drafts.pop(name, None)

    def on_action(self) -> None:
        """What the last action wrote is final; what was extracted may still meet its validator."""
        self._drafts = {name: draft for name, draft in self._drafts.items() if draft.writer == "extraction"}

    def on_message(self) -> None:
        """Everything written so far is final."""
        self._drafts = {}

    def replace_all(self, values: dict[str, Any]) -> None:
        """Follow a restart, a new session or a rewind, which change slots without slot events."""
        self._last_session, self.values, self._drafts = self.values, dict(values), {}

    def _fact(self, name: str, value: Any, writer: Writer, before: Any, extracted: Any) -> SlotSet | None:
        # A new session replays old values, and a starting form validates them again.
        if value == before and extracted is None and writer in ("form", "carry_over"):
            return None
        changed = not alike(value, before)
        if writer == "setup":
            self._injected.add(name)
        elif changed or extracted is not None:
            self._injected.discard(name)
        if changed and extracted is not None:
            self._accepted.append((name, extracted, value))
        refused = not alike(value, extracted) and (value is None or not changed)
        refused = refused and not self._is_tidied(name, extracted, value)
        return SlotSet(
            name=name,
            value=value,
            changed=changed,
            overruled=extracted if refused else None,
            injected=name in self._injected,
        )

    def _is_tidied(self, name: str, extracted: Any, value: Any) -> bool:
        """A repeated "$50" that the validator again turns into 50.0 was accepted, though nothing changed."""
        if value is None:
            return False
        bare = re.sub(r"^[^\d.,-]+|\D+$|,(?=\d{3}\b)", "", str(extracted))
        return alike(bare, value) or any(
            slot == name and alike(words, extracted) and alike(result, value) for slot, words, result in self._accepted
        )
