"""Data as the page holds it. Values are worded here, since JavaScript would round long numbers."""

import json
import re
from typing import Any

from rasa_convsim.conversation import show_value
from rasa_convsim.reports.words import harmless

View = dict[str, Any]

ONE_LINE = 60
_BETWEEN_DIRECTION_MARKS = re.compile(r"[^\u202a-\u202e\u2066-\u2069]+")


class ChatText(str):
    """Text that stood in the chat. It keeps its direction marks, whose effect ends with its bubble."""


def laid_out(value: Any) -> str:
    """A value as JSON, on several lines if it is long."""
    short = show_value(value)
    return short if len(short) <= ONE_LINE else json.dumps(value, ensure_ascii=False, indent=2, default=str)


def embedded(data: Any) -> str:
    """JSON that cannot end the element that holds it."""
    return json.dumps(_spelt_out(data), ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")


def _spelt_out(data: Any) -> Any:
    """The data with its control characters visible, and without the keys that hold None."""
    if isinstance(data, ChatText):
        return _BETWEEN_DIRECTION_MARKS.sub(lambda match: _spelt_out(match[0]), str(data))
    if isinstance(data, str):
        return harmless(data.replace("\r\n", "\n"))
    if isinstance(data, dict):
        return {key: _spelt_out(value) for key, value in data.items() if value is not None}
    return [_spelt_out(item) for item in data] if isinstance(data, list | tuple) else data
