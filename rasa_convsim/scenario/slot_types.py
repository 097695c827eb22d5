"""Initial slots must suit their types: Rasa would store a wrong one, and the assistant would get the blame."""

from typing import Any

from pydantic import ValidationError, ValidationInfo

from rasa_convsim.project import Project
from rasa_convsim.project.skills import seed_fields
from rasa_convsim.values import problem

_NEEDS: dict[str, tuple[tuple[type, ...], str]] = {
    "text": ((str,), "text; put quotes around it"),
    "bool": ((bool,), "true or false"),
    "float": ((int, float), "a number, without quotes"),
    "list": ((list,), "a list"),
}


def check_slot_types(slots: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    """The slots, if each value is null or of its slot's type."""
    declared = info.context.domain.slots if isinstance(info.context, Project) else {}
    problems = [
        problem(f'"{name}" is a {declared[name].type} slot, so its value must be {need}', name)
        for name, value in slots.items()
        if name in declared and (need := _unmet_need(declared[name].type, value))
    ]
    if isinstance(info.context, Project) and info.context.layout.is_mantle:
        seeds = seed_fields(info.context.layout.root)
        bare = (name for name in slots if "." not in name and name not in seeds)
        problems += [
            problem(f'"{name}" is no seed, so Mantle needs its scope; write "project.{name}"', name) for name in bare
        ]
    if problems:
        raise ValidationError.from_exception_data("initial_slots", problems)
    return slots


def _unmet_need(slot_type: str, value: Any) -> str | None:
    if value is None or slot_type not in _NEEDS:
        return None
    types, need = _NEEDS[slot_type]
    return None if isinstance(value, types) and isinstance(value, bool) == (slot_type == "bool") else need
