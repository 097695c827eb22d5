"""The versions in which a scenario is played: one for each persona and each value of a fact."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

from rasa_convsim.scenario.models import Scenario
from rasa_convsim.scenario.personas import Persona
from rasa_convsim.scenario.placeholders import filled
from rasa_convsim.values import as_written

_LONGEST_NAME = 60


@dataclass(frozen=True)
class Variant:
    """A scenario with one customer."""

    scenario: Scenario
    name: str = ""
    """A folder's name; empty where the scenario has no other variant."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What sets it apart from the others, by which reports break results down."""


def variants_of(scenario: Scenario) -> list[Variant]:
    """Each version of the scenario, with at most one persona and one value for each fact."""
    facts = scenario.user.fact_values if scenario.user else {}
    personas: list[tuple[Persona, ...]] = [(persona,) for persona in scenario.persona] or [()]
    variants = [
        _variant(scenario, persona, dict(zip(facts, values, strict=True)))
        for persona, *values in product(personas, *facts.values())
    ]
    # Some file systems cannot tell "Bob" from "bob".
    uses = Counter(variant.name.casefold() for variant in variants)
    return [
        replace(each, name=_marked(each.name, each.labels)) if uses[each.name.casefold()] > 1 else each
        for each in variants
    ]


def _variant(scenario: Scenario, persona: tuple[Persona, ...], facts: dict[str, Any]) -> Variant:
    labels = {"persona": persona[0].label} if len(scenario.persona) > 1 else {}
    one = scenario.model_copy(update={"persona": persona})
    if scenario.user:
        for slot, values in scenario.user.fact_values.items():
            if len(values) > 1:
                labels[f"fact {slot}" if slot == "persona" else slot] = str(as_written(facts[slot]))
        one = filled(one.model_copy(update={"user": scenario.user.model_copy(update={"facts": facts})}), facts)
    return Variant(one, _folder_name(labels), labels)


def _folder_name(labels: Mapping[str, str]) -> str:
    whole = "_".join(f"{key}-{value}" for key, value in labels.items())
    safe = re.sub(r"[^A-Za-z0-9_-]+", "-", whole)[:_LONGEST_NAME].strip("-")
    return whole if safe == whole else _marked(safe or "variant", labels)


def _marked(name: str, labels: Mapping[str, str]) -> str:
    return f"{name}-{hashlib.sha256(json.dumps(dict(labels)).encode()).hexdigest()[:8]}"
