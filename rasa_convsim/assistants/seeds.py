"""Mantle's seeds: initial values that ride on the first message, where other slots are set after it."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from rasa_convsim.files import read_yaml


def seed_fields(root: Path) -> frozenset[str]:
    """The fields that the project's memory.yml marks `seed: true`."""
    path = root / "memory.yml"
    fields = read_yaml(path).data if path.is_file() else None
    if not isinstance(fields, dict):
        return frozenset()
    return frozenset(name for name, field in fields.items() if isinstance(field, dict) and field.get("seed") is True)


def split_seeds(values: Mapping[str, Any], fields: Collection[str]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The plain slots, and the seeds under their bare names."""
    bare = {name: name.removeprefix("project.") for name in values}
    slots = {name: value for name, value in values.items() if bare[name] not in fields}
    return slots, {bare[name]: value for name, value in values.items() if name not in slots}
