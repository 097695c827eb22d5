"""Users' regular expressions: written for Python's `re`, as Rasa's are, and run by `regex`, which can be timed out.

A pattern is split into pieces first, because `regex` alone refuses `Order {id}` and lets `a{e}` match anything.
One difference remains: its word characters include combining marks, such as Hindi's vowel signs.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

from rasa_convsim.errors import ConvsimError

SEARCH_TIMEOUT_S = 2.0
MAX_UNROLLED = 100_000
"""`regex` spells out counted repeats, so that `a{999999999}` would fill the memory."""

_PIECE = re.compile(
    r"\\N\{[^}]*\}|\\.|(?P<set>\[\^?\]?(?:\\.|[^\]\\])*\])|(?P<repeat>\{(?=[\d,])(?P<least>\d*)(?:,\d*)?\})|.",
    re.DOTALL | re.ASCII,
)


def usable(pattern: str) -> str:
    """The pattern, or the `ValueError` that says why it cannot be searched for."""
    _compiled(pattern)
    return pattern


def is_found(pattern: str, text: str) -> bool:
    """Whether the pattern matches anywhere in the text."""
    with _timed(pattern):
        return _compiled(pattern).search(text, timeout=SEARCH_TIMEOUT_S) is not None


def replaced(pattern: str, mark: str, text: str) -> tuple[str, list[str]]:
    """The text with the mark in place of each match that is not empty, and those matches."""
    found: list[str] = []

    def note(match: Any) -> str:
        found.extend(filter(None, [match[0]]))
        return mark if match[0] else ""

    with _timed(pattern):
        return _compiled(pattern).sub(note, text, timeout=SEARCH_TIMEOUT_S), found


@contextmanager
def _timed(pattern: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, MemoryError):
        raise ConvsimError(
            f"the search for /{pattern}/ was given up after {SEARCH_TIMEOUT_S:g} s; rewrite it so that no repeat "
            "holds another, or a choice that can match in two ways. This says nothing about the assistant"
        ) from None


@lru_cache(maxsize=512)
def _compiled(pattern: str) -> Any:
    import regex  # type: ignore[import-untyped]

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            re.compile(pattern)
        pieces = list(_PIECE.finditer(pattern))
        if _unrolled(pieces) > MAX_UNROLLED:
            raise ValueError(f"this pattern is longer than {MAX_UNROLLED:,} with its repeats spelt out; use + or *")
        return regex.compile("".join(map(_plain, pieces)), regex.VERSION0)
    except (re.error, regex.error, OverflowError, RecursionError) as error:
        raise ValueError(f"not a regular expression ({error}); put a backslash before special characters") from None


def _plain(piece: re.Match[str]) -> str:
    """To `re`, `{e}` and `[[:alpha:]]` are just characters; to `regex` they would be a fuzzy match and a class."""
    if piece["set"]:
        return "[" + re.sub(r"(\\.)|\[", lambda each: each[1] or r"\[", piece[0][1:], flags=re.DOTALL)
    return r"\{" if piece[0] == "{" else piece[0]


def _unrolled(pieces: list[re.Match[str]]) -> int:
    groups, last = [0], 0
    for piece in pieces:
        if piece[0] == "(":
            groups.append(0)
            continue
        if piece[0] == ")" and len(groups) > 1:
            last = groups.pop()
        elif piece["repeat"]:
            last *= max(int(piece["least"] or 0) - 1, 0)
        else:
            last = 1
        groups[-1] += last
    return sum(groups)
