"""Asking a model for scenarios, and the test of whether each is new."""

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from rasa_convsim.authoring.draft import Batch
from rasa_convsim.llm import Llm, Meter, Request, UnusableReply

TAG = "model-written"
_TOO_ALIKE = 0.85


async def ask_for_drafts(
    llm: Llm, prompt: str, key: str, add: Callable[[Any, Batch], None], meter: Meter, seed: int
) -> Batch:
    """What `add` makes of each item under the reply's `key`. A reply that gives no draft is asked for again."""

    def read(reply: dict[str, Any]) -> Batch:
        if not isinstance(items := reply.get(key), list) or not items:
            raise UnusableReply(f'it needs "{key}", a list of objects')
        batch = Batch()
        for item in items:
            add(item, batch)
        if not batch.drafts:
            raise UnusableReply(batch.left_out[0])
        return batch

    return await llm.ask(Request("author", [{"role": "user", "content": prompt}], seed=seed), read, meter)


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
