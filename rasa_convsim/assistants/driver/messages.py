"""What passes in and out of the driver."""

from __future__ import annotations

import json
from typing import Any, Dict, Mapping

Json = Dict[str, Any]

CHANNEL_KEY = "convsim_channel"
"""As in `conversation.messages`, which the driver cannot import."""


class Refusal(Exception):
    """Why the assistant cannot be loaded, worded for the user."""

    def __init__(self, message: str, usage: bool = False, elsewhere: bool = False) -> None:
        """`elsewhere` means that a new process would not refuse."""
        super().__init__(message)
        self.reply: Json = {"error": message, "usage": usage, "elsewhere": elsewhere}


def split_channel(metadata: Mapping[str, Any]) -> tuple[str, Json]:
    """The channel that a message's metadata names, and the rest, which is for Rasa."""
    rest = dict(metadata)
    return str(rest.pop(CHANNEL_KEY, "rest")), rest


def plain(value: Any) -> Any:
    """A copy made of JSON's own types only."""
    return json.loads(json.dumps(value, default=_simplified))


def _simplified(value: Any) -> Any:
    # Every numpy scalar and array has `tolist`.
    return value.tolist() if hasattr(value, "tolist") else str(value)
