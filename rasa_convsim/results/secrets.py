"""Keeping keys and tokens out of results, wherever an error message, a slot or a scenario has repeated them."""

import json
import os
import re
from collections.abc import Container, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar
from urllib.parse import quote, quote_plus

from pydantic_core import to_json

from rasa_convsim.errors import ConvsimError, InvalidFiles
from rasa_convsim.results.secret_sources import is_secret_name, secrets_in
from rasa_convsim.values import Record

V = TypeVar("V", bound=Record)

_LONG = 8
"""From this length on, a value does not turn up inside other text by chance."""
_WORD_LIKE = re.compile(r"[^\W\d_]{1,7}|[\d.,]{1,7}|\W{1,3}|(?i:password|postgres|localhost)")
_IN_ANY_SENTENCE = re.compile(r"\d\d?|\W+|a|an|and|at|for|i|in|is|it|not|of|the|to", re.IGNORECASE)
_ERROR_BEGINS = re.compile(r"\b([A-Z][a-z]+[A-Z]\w*|\w*(Error|Exception|error)): |\b(answered|status|HTTP) [45]\d\d\b")
_INTRODUCTION = re.compile(
    r"""(://([^/@\s]*:)?|(key|token|secret|passw(or)?d|pwd|pin|bearer|basic)"""
    r"""(( \w+){0,2}["']? ?[:=] ?| is | )["']?)\Z""",
    re.IGNORECASE,
)
_LOOK_BACK = 600


class Secrets:
    """Replaces the secrets of some settings, and of the environment, with `${NAME}`.

    A long secret is hidden wherever it stands, and a short one where it is a whole word. One that could be an ordinary
    word or number, such as `test`, is hidden only in an error's text or after a word such as "password".
    """

    def __init__(self, *settings: Mapping[str, Any], typed: Sequence[Mapping[str, Any]] = ()) -> None:
        """`typed` holds secrets that the user may have given as an answer."""
        self._settings = settings
        self._typed = {secret for _, secret in secrets_in(typed)}
        found = secrets_in([typed, settings, os.environ])
        self._names = {spelling: name for name, secret in found for spelling in _spellings(secret)}
        longest_first = sorted(self._names, key=len, reverse=True)
        self._pattern = re.compile("|".join(map(_pattern, longest_first)) or "(?!)")

    def including(self, more: Mapping[str, Any]) -> "Secrets":
        """These, and the secrets of further settings."""
        return Secrets(*self._settings, more) if more else self

    def hidden(self, text: str) -> str:
        """The text with `${NAME}` in place of each secret."""
        return self._replaced(text, ())

    def hidden_in_error(self, text: str) -> str:
        """The same, for a text that is known to be another program's error message."""
        return self._replaced(text, [secret for secret in self._names if not _IN_ANY_SENTENCE.fullmatch(secret)])

    def hidden_in(self, value: V) -> V:
        """The same, for every text in a value."""
        if not (self._names and self._may_be_in(data := value.model_dump())):
            return value
        clean = self._walk(data)
        return value if clean == data else type(value).model_validate(clean)

    def hidden_in_data(self, data: Any) -> Any:
        """The same, for maps and lists."""
        return self._walk(data) if self._names else data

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

    def _replaced(self, text: str, certain: Container[str]) -> str:
        def mark(match: re.Match[str]) -> str:
            is_ordinary = _WORD_LIKE.fullmatch(match[0]) and match[0] not in certain and not _is_quoted(match)
            return match[0] if is_ordinary else f"${{{self._names[match[0]]}}}"

        text = self._pattern.sub(mark, text)
        return "...".join(map(self._without_beginning, text.split("..."))) if "..." in text else text

    def _without_beginning(self, text: str) -> str:
        """A long message is cut short, perhaps in the middle of a secret."""
        for secret, name in self._names.items():
            start = text.rfind(secret[:_LONG]) if len(secret) > 2 * _LONG else -1
            if start >= 0 and secret.startswith(text[start:]):
                return f"{text[:start]}${{{name}}}"
        return text

    def _may_be_in(self, data: Any) -> bool:
        """One quick search, since few runs hold a secret. JSON escapes it in the same way wherever it stands."""
        try:
            whole = to_json(data)
            return any(to_json(secret[:_LONG])[1:-1] in whole for secret in self._names)
        except ValueError:
            return True

    def _walk(self, data: Any, key: Any = None) -> Any:
        if isinstance(data, str):
            if data in self._names and is_secret_name(str(key)):
                return f"${{{self._names[data]}}}"
            return self._replaced(data, self._typed if key in ("text", "value") else ())
        if isinstance(data, dict):
            # A slot's event has its name beside its value.
            names = {"value": data["name"]} if is_secret_name(str(data.get("name", ""))) else {}
            return {self._walk(key): self._walk(item, names.get(key, key)) for key, item in data.items()}
        return type(data)(self._walk(item, key) for item in data) if isinstance(data, list | tuple) else data


def _spellings(secret: str) -> Iterator[str]:
    """As it is, and as a URL, `repr`, JSON or a message that was put on one line would have it."""
    yield from (secret, " ".join(secret.split()), repr(secret)[1:-1], json.dumps(secret)[1:-1])
    yield from (encode(secret, safe="", errors="replace") for encode in (quote, quote_plus))


def _pattern(secret: str) -> str:
    if _WORD_LIKE.fullmatch(secret):
        return rf"(?<!\w)(?<!\$\{{)(?<!\w[.,/-]){re.escape(secret)}(?![.,/-]?\w)"
    if len(secret) < _LONG:
        return rf"(?:(?<![^\W_])|(?<=%\w\w)|(?<=\\[nt])){re.escape(secret)}(?![^\W_])"
    return re.escape(secret)


def _is_quoted(match: re.Match[str]) -> bool:
    """Whether a word stands in an error's text, or where a secret would."""
    before = match.string[max(0, match.start() - _LOOK_BACK) : match.start()].rpartition("\n")[2]
    in_error = _ERROR_BEGINS.search(before) and not _IN_ANY_SENTENCE.fullmatch(match[0])
    return bool(in_error or _INTRODUCTION.search(before))
