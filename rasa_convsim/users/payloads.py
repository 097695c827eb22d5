"""What pressing a button would tell the assistant."""

import json
import re
from dataclasses import dataclass, field
from typing import Any

_SET_SLOTS = re.compile(r"/SetSlots\((.*)\)", re.DOTALL)
_INTENT = re.compile(r"/([^{@\s]+)(?:@[\d.]+)?\s*(\{.*\})?", re.DOTALL)


@dataclass(frozen=True)
class Payload:
    """The intent, and the values by entity or slot name, that a payload carries."""

    intent: str | None = None
    values: dict[str, Any] = field(default_factory=dict)


def read_payload(text: str) -> Payload:
    """Read `/intent{"entity": "value"}` or `/SetSlots(slot=value)`; plain text carries neither."""
    if slots := _SET_SLOTS.fullmatch(text.strip()):
        pairs = (pair.partition("=") for pair in slots[1].split(","))
        return Payload(values={name.strip(): value.strip() for name, _, value in pairs})
    if not (command := _INTENT.fullmatch(text.strip())):
        return Payload()
    try:
        return Payload(command[1], json.loads(command[2] or "{}"))
    except (ValueError, RecursionError):
        return Payload(command[1])
