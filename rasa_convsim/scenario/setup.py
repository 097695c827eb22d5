"""The assistant's side of a test: where it runs, and the state in which a conversation begins."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field, PositiveFloat

from rasa_convsim.project import SlotName
from rasa_convsim.scenario.slot_types import check_slot_types
from rasa_convsim.values import Written


class Setup(Written):
    """A scenario's `setup:` section."""

    initial_slots: Annotated[dict[SlotName, Any], AfterValidator(check_slot_types)] = Field(default_factory=dict)
    metadata: dict[str, Any] = Field(default_factory=dict)
    """Sent with every message."""


class AssistantSettings(Written):
    """The settings that say how to reach the assistant."""

    turn_timeout: PositiveFloat = 30.0
