"""The settings for `explore`."""

from typing import Any, Literal, get_args

from pydantic import Field, field_validator

from rasa_convsim.errors import suggestion
from rasa_convsim.values import Count, Many, Text, UserInput

FindingKind = Literal[
    "crash",
    "silence",
    "placeholder",
    "fallback",
    "loop",
    "unfinishable",
    "inescapable",
    "swallowed",
    "digression",
    "correction",
    "order",
    "asked_again",
    "bad_value",
    "mismatch",
    "wrong_reply",
    "negation",
    "bypass",
]


class Exploring(UserInput):
    """What `explore` and `init --play` cannot learn from the project's files."""

    runs: Count = 300
    """The most conversations to try; replays of a finding are not counted."""
    seconds: Count | None = None
    """The longest time to try; given alone, it lifts the limit on conversations."""
    ignore: Many[Text] = ()
    """Kinds of finding, or `kind:subject` for a single one."""
    avoid: Many[Text] = ()
    """Intents and flows that are never asked for."""
    facts: dict[Text, Many[Text]] = Field(default_factory=dict)
    """Values to try first, by slot, or by the response or action that asks."""
    openings: dict[Text, Text] = Field(default_factory=dict)
    """How to ask for a task, where the project's own examples do not start it."""
    initial_slots: dict[Text, Any] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)

    @property
    def setup(self) -> dict[str, Any]:
        """The `setup` of each conversation."""
        return self.model_dump(mode="json", include={"initial_slots", "metadata"}, exclude_defaults=True)

    @field_validator("ignore")
    @classmethod
    def _known_kinds(cls, entries: tuple[str, ...]) -> tuple[str, ...]:
        for kind in (entry.partition(":")[0] for entry in entries):
            if kind not in get_args(FindingKind):
                raise ValueError(f'no kind of finding "{kind}"; {suggestion(kind, get_args(FindingKind))}')
        return entries


class ExploreSettings(UserInput):
    """Explore's part of our settings."""

    explore: Exploring = Field(default_factory=Exploring)
