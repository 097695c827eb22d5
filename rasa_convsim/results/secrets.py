"""Keeping keys and tokens out of results, wherever an error message, a slot or a scenario has repeated them."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from pydantic_core import to_json

from rasa_convsim.errors import ConvsimError, InvalidFiles
from rasa_convsim.values import Record

V = TypeVar("V", bound=Record)

_SECRET_NAME = re.compile(
    r"((^|[_-])((API)?KEY|PASS|LICEN[SC]E|JWT|AUTH|AUTHORIZATION|COOKIE)|TOKEN|SECRET|PASSWORD|PASSWD)$", re.IGNORECASE
)
_VARIABLE = re.compile(r"\$\{(\w+)\}")
_SCHEME = re.compile(r"^(Bearer|Basic|Token) +", re.IGNORECASE)
_LOGIN = re.compile(r"://([^/@:\s]*:[^/@\s]+)@")
_PARAMETER = re.compile(r"[?&]([\w-]+)=([^&#\s]+)")
_SHORTEST = 8
"""Below this length a value, such as `test` or `none`, is more likely a word in the conversation than a secret."""


class Secrets:
    """The values of environment variables and settings whose names say that they are secret, and logins in URLs."""

    def __init__(self, *settings: Mapping[str, Any]) -> None:
        self._names: dict[str, str] = {}
        for source in (*settings, os.environ):
            self._collect("", source)
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(re.escape, longest_first)) or "(?!)")

    def hidden(self, text: str) -> str:
        """The text with `${NAME}` in place of each secret."""
        return self._pattern.sub(lambda match: f"${{{self._names[match[0]]}}}", text)

    def hidden_in(self, value: V) -> V:
        """The same, for every text in a value."""
        if not (self._names and self._may_be_in(data := value.model_dump())):
            return value
        clean = self._walk(data)
        return value if clean == data else type(value).model_validate(clean)

    @contextmanager
    def kept_from_errors(self) -> Iterator[None]:
        """Hide them in an error that ends the block. Whoever shows it no longer has the settings or the `.env`."""
        try:
            yield
        except Exception as error:
            if isinstance(error, InvalidFiles):
                error.faults = tuple(replace(fault, message=self.hidden(fault.message)) for fault in error.faults)
            if isinstance(error, ConvsimError) or self.hidden(str(error)) != str(error):
                error.args = (self.hidden(str(error)),)
            raise

    def _collect(self, name: str, value: Any) -> None:
        if isinstance(value, Mapping):
            for key, item in value.items():
                self._collect(str(key), item)
        elif isinstance(value, list | tuple):
            for item in value:
                self._collect(name, item)
        elif isinstance(value, str):
            if _SECRET_NAME.search(name):
                self._add(name, value)
            for login in _LOGIN.findall(value):
                self._add(f"{name}_login", login)
            for key, item in _PARAMETER.findall(value):
                self._collect(key, item)

    def _add(self, name: str, value: str) -> None:
        # A setting that is secret makes a secret of the variable that fills it, whatever that is called.
        found = {each: os.environ.get(each, "") for each in _VARIABLE.findall(value)} or {name: value}
        for known_as, text in found.items():
            if len(secret := _SCHEME.sub("", text.strip())) >= _SHORTEST:
                spellings = (encode(secret, safe="", errors="replace") for encode in (quote, quote_plus))
                self._names |= dict.fromkeys((secret, *spellings), known_as)

    def _may_be_in(self, data: Any) -> bool:
        """One quick search, since few runs hold a secret. JSON escapes it in the same way wherever it stands."""
        try:
            whole = to_json(data)
            return any(to_json(secret)[1:-1] in whole for secret in self._names)
        except ValueError:
            return True

    def _walk(self, data: Any) -> Any:
        if isinstance(data, str):
            return self.hidden(data)
        if isinstance(data, dict):
            return {self._walk(key): self._walk(item) for key, item in data.items()}
        return type(data)(map(self._walk, data)) if isinstance(data, list | tuple) else data
