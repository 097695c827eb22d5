"""What a model is asked for, and the test of whether each scenario that it writes is new."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from rasa_convsim.authoring.draft import Batch, Data
from rasa_convsim.llm import UnusableReply
from rasa_convsim.project.sections import as_map

TAG = "model-written"
_TOO_ALIKE = 0.85


@dataclass(frozen=True)
class Assignment:
    """A prompt that asks for so many items under `key`, and what makes a draft of each."""

    prompt: str
    count: int
    key: str
    add: Callable[[Data, Batch], None]

    def read(self, reply: Data) -> Batch:
        """The drafts in a reply. One that gives none is asked for again."""
        if not isinstance(items := reply.get(self.key), list) or not any(map(as_map, items)):
            raise UnusableReply(f'it needs "{self.key}", a list of objects')
        batch = Batch()
        for item in items:
            self.add(as_map(item), batch)
        if not batch.drafts:
            raise UnusableReply(batch.left_out[0])
        return batch


class Deduplicator:
    """Tells a new scenario from one that has the name, or nearly the words, of another."""

    def __init__(self, existing: Iterable[Data]) -> None:
        self._known: list[tuple[str, set[str], set[str]]] = list(map(_fingerprint, existing))

    def admit(self, scenario: Data) -> bool:
        """Whether the scenario is new. A new one is remembered."""
        name, words, numbers = fingerprint = _fingerprint(scenario)
        for other_name, other_words, other_numbers in self._known:
            alike = len(words & other_words) >= _TOO_ALIKE * len(words | other_words) and numbers == other_numbers
            if name == other_name or alike:
                return False
        self._known.append(fingerprint)
        return True


def _fingerprint(scenario: Data) -> tuple[str, set[str], set[str]]:
    said = [str(step.get("user", "")) for step in scenario.get("steps") or ()]
    words = re.findall(r"\w+", " ".join([str(scenario.get("simulation_context") or ""), *said]).casefold())
    name = " ".join(re.findall(r"\w+", str(scenario["name"]).casefold()))
    return name, set(words), {word for word in words if any(map(str.isdigit, word))}
