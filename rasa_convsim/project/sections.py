"""Forgiving access to a project's YAML. Judging its shape is the job of `rasa data validate`, not ours."""

from collections.abc import Iterable, Iterator
from typing import Any

from rasa_convsim.values import as_written


def as_map(value: Any) -> dict[str, Any]:
    """The map, or an empty one."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    """The list, for which a single item or nothing may stand."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def names_in(section: Any) -> list[str]:
    """The names in a section that is a map, or a list of names and one-key maps."""
    return [str(as_written(name)) for item in as_list(section) for name in (item if isinstance(item, dict) else [item])]


def items_of(files: Iterable[dict[str, Any]], *sections: str) -> Iterator[dict[str, Any]]:
    """The maps listed under these top-level keys, across files."""
    return (as_map(item) for data in files for section in sections for item in as_list(data.get(section)))
