"""Texts that fit a regular expression."""

import re
import string
import sys
from importlib import import_module
from typing import Any

_PARSER = import_module("re._parser" if sys.version_info >= (3, 11) else "sre_parse")
_ALPHABET = "123456789" + string.ascii_letters + "0 -_.@"
_CATEGORIES = {"DIGIT": r"\d", "WORD": r"\w", "SPACE": r"\s", "NOT_DIGIT": r"\D", "NOT_WORD": r"\W", "NOT_SPACE": r"\S"}
_LONGEST = 80


def samples(pattern: str) -> list[str]:
    """Up to two short texts that match; none where the pattern is beyond this."""
    try:
        tree = _PARSER.parse(pattern)
        return list(dict.fromkeys(text for turn in (0, 1) if (text := _text(tree, turn)) and re.search(pattern, text)))
    except (re.error, ValueError, OverflowError):
        return []


def _text(tree: Any, turn: int) -> str:
    text = "".join(_piece(str(kind), detail, turn) for kind, detail in tree)
    if len(text) > _LONGEST:
        raise ValueError("nobody would type it")
    return text


def _piece(kind: str, detail: Any, turn: int) -> str:
    if kind == "LITERAL":
        return chr(detail)
    if kind in ("MAX_REPEAT", "MIN_REPEAT"):
        least, most, inner = detail
        return _text(inner, turn) * min(max(least, 2) if least else 0, most, _LONGEST + 1)
    if kind == "SUBPATTERN":
        return _text(detail[-1], turn)
    if kind == "BRANCH":
        return _text(detail[1][turn % len(detail[1])], turn)
    if kind == "IN":
        own = "".join(chr(item if str(key) == "LITERAL" else item[0]) for key, item in detail if _names_one(key))
        fitting = [char for char in dict.fromkeys(_ALPHABET + own) if _admits(detail, char)]
        return fitting[turn % len(fitting)] if fitting else ""
    return "a" if kind in ("ANY", "NOT_LITERAL") else ""


def _names_one(key: Any) -> bool:
    return str(key) in ("LITERAL", "RANGE")


def _admits(members: Any, char: str) -> bool:
    def has(kind: str, detail: Any) -> bool:
        if kind == "CATEGORY":
            return bool(re.match(_CATEGORIES[str(detail).removeprefix("CATEGORY_")], char))
        return bool(detail[0] <= ord(char) <= detail[1] if kind == "RANGE" else detail == ord(char))

    return any(has(str(kind), detail) for kind, detail in members) != (str(members[0][0]) == "NEGATE")
