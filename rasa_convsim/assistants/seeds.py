"""Mantle's seeds: initial values that ride on the first message, where other slots are set after it."""

from collections.abc import Collection, Mapping
from typing import Any


def split_seeds(values: Mapping[str, Any], fields: Collection[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The plain slots, and the seeds under their bare names."""
    bare = {name: name.removeprefix("project.") for name in values}
    slots = {name: value for name, value in values.items() if bare[name] not in fields}
    return slots, {bare[name]: value for name, value in values.items() if name not in slots}
