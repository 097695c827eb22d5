"""What the offline user can play of a persona."""

import re
from collections.abc import Sequence

from rasa_convsim.project import Example
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.users.rng import Rng

# A slip in a short word makes another word, which nobody could be expected to understand.
_LONG_WORD = re.compile(r"[^\W\d_]{5,}")


class Manner:
    """Terseness, typos and skipped questions. Its own random numbers keep it from moving a behaviour."""

    def __init__(self, persona: Persona | None, seed: int) -> None:
        self._persona = persona or Persona(wording="plain")
        self._rng = Rng(seed + 1)
        self._asked: set[str] = set()

    def preferred(self, examples: Sequence[Example]) -> Sequence[Example]:
        """The third of the examples that best suits its wording."""
        if self._persona.wording == "plain":
            return examples
        ranked = sorted(examples, key=_own_length, reverse=self._persona.wording == "wordy")
        return ranked[: max(len(ranked) // 3, 1)]

    def mistyped(self, example: Example) -> Example:
        """The example, perhaps with two letters swapped; never in a value, which would change a fact."""
        words = [
            (index, word)
            for index, part in enumerate(example.parts)
            if isinstance(part, str)
            for word in _LONG_WORD.finditer(part)
        ]
        if not words or not self._happens(self._persona.typos):
            return example
        index, word = self._rng.pick(words)
        text, at = word.string, word.start() + 1 + self._rng.below(len(word[0]) - 2)
        slipped = text[:at] + text[at + 1] + text[at] + text[at + 2 :]
        return Example(example.intent, (*example.parts[:index], slipped, *example.parts[index + 1 :]))

    def skips(self, slot: str) -> bool:
        """Whether to pass over this question, which happens only when it is first asked."""
        first = slot not in self._asked
        self._asked.add(slot)
        return first and self._happens(self._persona.skips)

    def _happens(self, chance: float) -> bool:
        return self._rng.below(1000) < chance * 1000


def _own_length(example: Example) -> int:
    return sum(len(part) for part in example.parts if isinstance(part, str))
