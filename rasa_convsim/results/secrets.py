"""Keeping keys and tokens out of results, wherever an error message, a slot or a scenario has repeated them."""

import os
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from rasa_convsim.values import Value

V = TypeVar("V", bound=Value)

_SECRET_NAME = re.compile(
    r"(^|[_-])(API)?(KEY|TOKEN|SECRET|PASSWORD|PASSWD|LICEN[SC]E|JWT|AUTHORIZATION)$", re.IGNORECASE
)
_SHORTEST = 8
"""Below this length a value, such as `test` or `none`, is more likely a word in the conversation than a secret."""


class Secrets:
    """The values of environment variables and settings whose names say that they are secret."""

    def __init__(self, *settings: Mapping[str, Any]) -> None:
        self._names: dict[str, str] = {}
        for source in (*settings, os.environ):
            self._collect(source)
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def hidden(self, text: str) -> str:
        """The text with `${NAME}` in place of each secret."""
        return self._pattern.sub(lambda match: f"${{{self._names[match[0]]}}}", text)

    def hidden_in(self, value: V) -> V:
        """The same, for every text in a value."""
        data = value.model_dump()
        clean = self._walk(data)
        return value if clean == data else type(value).model_validate(clean)

    def _collect(self, source: Mapping[str, Any]) -> None:
        for name, value in source.items():
            if isinstance(value, Mapping):
                self._collect(value)
            elif isinstance(value, str) and len(value) >= _SHORTEST and _SECRET_NAME.search(name):
                self._names[value] = name

    def _walk(self, data: Any) -> Any:
        if isinstance(data, str):
            return self.hidden(data)
        if isinstance(data, dict):
            return {key: self._walk(item) for key, item in data.items()}
        return type(data)(map(self._walk, data)) if isinstance(data, list | tuple) else data
