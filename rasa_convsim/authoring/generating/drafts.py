"""The scenarios that a model wrote, and the tests of whether each is valid and new."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from rasa_convsim.authoring.draft import ScenarioDraft

TAG = "model-written"
_TOO_ALIKE = 0.85


@dataclass
class Batch:
    """The drafts of one call, and a line on each thing that was dropped."""

    drafts: list[ScenarioDraft] = field(default_factory=list)
    dropped: list[str] = field(default_factory=list)


class Deduplicator:
    """Tells a new scenario from one that has the name, or nearly the words, of another."""

    def __init__(self, existing: Iterable[Mapping[str, Any]]) -> None:
        self._known: list[tuple[str, set[str], set[str]]] = list(map(_fingerprint, existing))

    def admit(self, scenario: Mapping[str, Any]) -> bool:
        """Whether the scenario is new. A new one is remembered."""
        name, words, numbers = fingerprint = _fingerprint(scenario)
        for other_name, other_words, other_numbers in self._known:
            alike = len(words & other_words) >= _TOO_ALIKE * len(words | other_words) and numbers == other_numbers
            if name == other_name or alike:
                return False
        self._known.append(fingerprint)
        return True


def _fingerprint(scenario: Mapping[str, Any]) -> tuple[str, set[str], set[str]]:
    said = [str(step.get("user", "")) for step in scenario.get("steps") or ()]
    words = re.findall(r"\w+", " ".join([str(scenario.get("simulation_context") or ""), *said]).casefold())
    name = " ".join(re.findall(r"\w+", str(scenario["name"]).casefold()))
    return name, set(words), {word for word in words if any(map(str.isdigit, word))}
