"""`{{ fact }}` in a scenario's texts, by which its checks follow a fact that has several values."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel

from rasa_convsim.values import as_written

T = TypeVar("T")

_PLACEHOLDER = re.compile(r"\{\{\s*([^\W\d][\w.-]*)\s*\}\}")


def filled(value: T, facts: Mapping[str, Any], key: str = "") -> T:
    """The value with each placeholder that names a fact replaced, at any depth. `key` is the field that holds it."""
    result: Any = value
    if isinstance(value, BaseModel):
        changed = {name: new for name, old in value if (new := filled(old, facts, name)) != old}
        result = value.model_copy(update=changed) if changed else value
    elif isinstance(value, dict):
        result = {name: filled(item, facts, "value") for name, item in value.items()}
    elif isinstance(value, list | tuple):
        result = type(value)(filled(item, facts, key) for item in value)
    elif isinstance(value, re.Pattern):
        result = re.compile(filled(value.pattern, facts, "matches"), value.flags)
    elif isinstance(value, str):
        result = _filled_text(value, facts, key)
    return result  # type: ignore[no-any-return]


def placeholders(value: Any, *place: str | int) -> Iterator[tuple[tuple[str | int, ...], str]]:
    """Each placeholder's place and name, apart from those of `generate`, which may name a generator's variables."""
    if isinstance(value, BaseModel | dict):
        for key, item in dict(value).items():
            yield from placeholders(item, *place, key) if key != "generate" else ()
    elif isinstance(value, list | tuple):
        for index, item in enumerate(value):
            yield from placeholders(item, *place, index)
    elif isinstance(text := getattr(value, "pattern", value), str):
        yield from ((place, name) for name in _PLACEHOLDER.findall(text))


def _filled_text(text: str, facts: Mapping[str, Any], key: str) -> Any:
    whole = _PLACEHOLDER.fullmatch(text)
    if whole and whole[1] in facts and key == "value":
        return facts[whole[1]]

    def words(found: re.Match[str]) -> str:
        if found[1] not in facts:
            return found[0]
        written = str(as_written(facts[found[1]]))
        return re.escape(written) if "match" in key else written

    return _PLACEHOLDER.sub(words, text)
