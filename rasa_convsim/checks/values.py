"""How a value in a scenario is compared with one from the assistant."""

import json
from typing import Any

from rasa_convsim.conversation import alike
from rasa_convsim.values import as_written


def same(actual: Any, expected: Any) -> bool:
    """Whether they are equal, with `true` and `1` told apart."""
    return bool(actual == expected) and isinstance(actual, bool) == isinstance(expected, bool)


def items_of(value: Any) -> list[Any]:
    """A list's items; any other value is its only item, as it is for Rasa's list slots."""
    return value if isinstance(value, list) else [value]


def is_forbidden(actual: Any, forbidden: Any) -> bool:
    """Whether the value is or lists the forbidden one. Forbidding 50 must not be got round by "50" or by [20, 50]."""
    items = items_of(actual)
    if isinstance(forbidden, list):
        return len(items) == len(forbidden) and all(map(_spelt_alike, items, forbidden))
    return alike(actual, forbidden) or (forbidden is not None and any(_spelt_alike(item, forbidden) for item in items))


def _spelt_alike(one: Any, other: Any) -> bool:
    """An entity or a command gives `true` as text."""
    return alike(*(as_written(each) if isinstance(each, bool) else each for each in (one, other)))


def decoded(result: Any) -> Any:
    """A tool's result as data. Mantle and MCP tools give theirs as JSON text."""
    try:
        return json.loads(result) if isinstance(result, str) else result
    except (ValueError, RecursionError):
        return result
