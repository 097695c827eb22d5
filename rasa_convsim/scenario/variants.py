"""The versions in which a scenario is played."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rasa_convsim.scenario.models import Scenario


@dataclass(frozen=True)
class Variant:
    """A scenario with one customer."""

    scenario: Scenario
    name: str = ""
    """A folder's name; empty where the scenario has no other variant."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What sets it apart from the others, by which reports break results down."""


def variants_of(scenario: Scenario) -> list[Variant]:
    """Each version of the scenario."""
    return [Variant(scenario)]
