"""A user's message, as its channel would hand it to Rasa."""

from __future__ import annotations

from typing import Any

from rasa.core.channels.channel import CollectingOutputChannel, UserMessage

from .messages import Json, split_channel


def user_message(sender: str, text: str, metadata: Json) -> Any:
    """The message, on the channel that its metadata names."""
    channel, rest = split_channel(metadata)
    return UserMessage(text, output_channel(channel), sender, input_channel=channel, metadata=rest or None)


def output_channel(name: str) -> Any:
    """Rasa picks a response's variation by the output channel's name, which for REST is `collector`."""
    output = CollectingOutputChannel()
    if name != "rest":
        output.name = lambda: name
    return output
