"""What unquoted YAML scalars mean to Rasa: YAML 1.2, where `no`, `12:30` and dates are text."""

import re
from typing import Any

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_DECIMAL = re.compile(r"[-+]?[0-9][0-9_]*")
_OTHER_BASE = re.compile(r"[-+]?0(b[01_]+|o[0-7_]+|x[0-9a-fA-F_]+)")
_FLOAT = re.compile(r"[-+]?([0-9][0-9_]*(\.[0-9_]*)?([eE][-+]?[0-9]+)?|\.[0-9_]+([eE][-+][0-9]+)?)")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


class _SpeltInt(int):
    written: str


class _SpeltFloat(float):
    written: str


def resolve(text: str) -> Any:
    """The scalar's value. A number spelt unusually (`007`, `9.50`) keeps that spelling as `written`."""
    if text in _WORDS:
        return _WORDS[text]
    try:
        number = _number(text)
        if number is None or str(number) == text:
            return text if number is None else number
    except ValueError:
        return text
    spelt = _SpeltInt(number) if isinstance(number, int) else _SpeltFloat(number)
    spelt.written = text
    return spelt


def _number(text: str) -> int | float | None:
    digits = text.replace("_", "")
    if _DECIMAL.fullmatch(text):
        return int(digits)
    if _OTHER_BASE.fullmatch(text):
        return int(digits, 0)
    if _FLOAT.fullmatch(text):
        return float(digits)
    return float(text.replace(".", "")) if _NOT_FINITE.fullmatch(text) else None
