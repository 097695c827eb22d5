"""Telling another variation of a response from a change to it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_convsim.conversation.facts import Button, Said
from rasa_convsim.conversation.messages import said
from rasa_convsim.conversation.visible import visible
from rasa_convsim.values import Record

_PLACEHOLDER = re.compile(r"\{([\w.-]+)\}")
_NO_BRACES = str.maketrans("", "", "{}")
"""A payload's braces are doubled in the domain, and single when sent."""


def wording(message: Said) -> str:
    """All that a message shows, and what its buttons send."""
    parts = visible(message).parts
    return " ".join(f"[{p.title}]({p.url or p.payload})" if isinstance(p, Button) else str(p) for p in parts)


class Variation(Record):
    """One way in which the domain words a response."""

    template: str
    when: str = ""
    """Its condition and channel. Rasa draws at random only among variations that have the same."""

    @classmethod
    def of(cls, entry: Mapping[str, Any]) -> "Variation":
        """From an item of the domain's `responses`."""
        when = [entry[key] for key in ("condition", "channel") if entry.get(key)]
        return cls(template=wording(said({"text": entry.get("text"), "data": entry})), when=str(when or ""))

    def values_in(self, text: str) -> dict[str, str] | None:
        """What fills each placeholder, or None if the text is not this variation."""
        first, *rest = (piece.translate(_NO_BRACES) for piece in _PLACEHOLDER.split(self.template))
        text = text.translate(_NO_BRACES)
        if not text.startswith(first):
            return None
        values, start = {}, len(first)
        for number in range(0, len(rest), 2):
            name, literal = rest[number : number + 2]
            end = text.rfind(literal, start) if number + 2 == len(rest) else text.find(literal, start)
            if end < 0:
                return None
            values[name], start = text[start:end], end + len(literal)
        return values if start == len(text) else None


@dataclass(frozen=True)
class Responses:
    """Each response's variations on the two sides of a comparison. A side that is not known is taken as the other."""

    before: Mapping[str, Sequence[Variation]] = field(default_factory=dict)
    after: Mapping[str, Sequence[Variation]] = field(default_factory=dict)

    def edit(self, response: str, old: str, new: str) -> tuple[str, str] | None:
        """The variations that were taken out and put in, where a response has several, whichever were drawn."""
        before, after = self._sides(response)
        was, now = _drawn(before, old), _drawn(after, new)
        if not (was and now) or was[0].when != now[0].when:
            return None
        were, are = ([each.template for each in side if each.when == now[0].when] for side in (before, after))
        if set(were) == set(are) or len(were) == len(are) == 1:
            return None
        gone, added = [each for each in were if each not in are], [each for each in are if each not in were]
        return (" | ".join(gone), " | ".join(added)) if gone and added else (" | ".join(were), " | ".join(are))

    def is_reworded(self, response: str, old: str, new: str) -> bool:
        """Whether one of the texts comes from a variation that the other side does not have."""
        before, after = self._sides(response)
        if response in self.before and response in self.after:
            drawn = (_drawn(before, old), _drawn(after, new))
            return any(each and not (each[0] in before and each[0] in after) for each in drawn)
        return (_drawn(after, old) is None) != (_drawn(after, new) is None)

    def values(self, response: str, old: str, new: str) -> list[tuple[str, str]] | None:
        """Where the texts are two draws from one set of variations, the values that both hold. Else None."""
        before, after = self._sides(response)
        was, now = _drawn(before, old), _drawn(after, new)
        if not (was and now) or was[0] == now[0] or was[0].when != now[0].when or self.is_reworded(response, old, new):
            return None
        return [(value, now[1][name]) for name, value in was[1].items() if name in now[1]]

    def _sides(self, response: str) -> tuple[Sequence[Variation], Sequence[Variation]]:
        before, after = self.before.get(response, ()), self.after.get(response, ())
        return before or after, after or before


def _drawn(variations: Sequence[Variation], text: str) -> tuple[Variation, dict[str, str]] | None:
    """The variation that leaves least of the text to its placeholders, and their values."""
    fitting = [(each, values) for each in variations if (values := each.values_in(text)) is not None]
    return min(fitting, key=lambda fit: sum(map(len, fit[1].values())), default=None)
