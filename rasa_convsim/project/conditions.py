"""The conditions in CALM's flows, as far as they compare a slot with a literal."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from rasa_convsim.files.patterns import is_found

_LITERAL = r"""'[^']*'|"[^"]*"|-?\d+(?:\.\d+)?|\b(?:true|false)\b"""
_TEST = re.compile(
    r"slots\.(?P<slot>[\w-]+)"
    rf"(?:\s*(?P<sign>[<>!=]=?|is not\b|is\b|matches\b)\s*(?P<literal>{_LITERAL}))?"
    r"(?=\s*(?:\)|and\b|or\b|$))",
    re.IGNORECASE,
)
_EQUALS = ("=", "==", "is")
_SIGNS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys(_EQUALS, operator.eq),
    **dict.fromkeys(("!=", "is not"), operator.ne),
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True)
class Comparison:
    """One part of a condition, such as `slots.amount > 500`."""

    slot: str
    sign: str | None
    """None where the slot need only be true or filled."""
    literal: Any

    def holds(self, value: Any) -> bool:
        """Raises `ValueError` where a text is compared with a number."""
        if self.sign is None:
            return bool(value)
        if self.sign == "matches":
            return is_found(self.literal, str(value))
        is_number = isinstance(self.literal, int | float) and not isinstance(self.literal, bool)
        return _SIGNS[self.sign](float(value) if is_number else value, self.literal)


def comparisons(condition: str) -> Iterator[Comparison]:
    """Each comparison in the condition."""
    return map(_comparison, _TEST.finditer(condition))


def holds(condition: str, values: dict[str, Any]) -> bool | None:
    """Whether it is true of these slots; None where it needs others, or says more than can be read here."""

    def decided(found: re.Match[str]) -> str:
        return str(_comparison(found).holds(values[found["slot"]]))

    with suppress(KeyError, TypeError, ValueError, SyntaxError, RecursionError, re.error):
        return _truth(ast.parse(_TEST.sub(decided, " ".join(condition.split())), mode="eval").body)
    return None


def needed_for(condition: str) -> dict[str, Any] | None:
    """The slots' values, or `...` for any, that make it true; None where that cannot be told."""
    unset = dict.fromkeys(each.slot for each in comparisons(condition))
    wanted = {each.slot: each.literal if each.sign in _EQUALS else ... for each in comparisons(condition)}
    return {} if holds(condition, unset) else wanted if holds(condition, wanted) else None


def _comparison(found: re.Match[str]) -> Comparison:
    text = found["literal"] or "''"
    literal = text[1:-1] if text[0] in "'\"" else text.lower() == "true" if text.isalpha() else float(text)
    if found["sign"] == "matches":
        literal = re.sub(r"^/(.*)/$", r"\1", str(literal))
    return Comparison(found["slot"], found["sign"] and found["sign"].lower(), literal)


def _truth(node: ast.expr) -> bool:
    if isinstance(node, ast.BoolOp):
        return (all if isinstance(node.op, ast.And) else any)(map(_truth, node.values))
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return not _truth(node.operand)
    if isinstance(node, ast.Constant) and isinstance(node.value, bool):
        return node.value
    raise ValueError("it is no plain condition")
