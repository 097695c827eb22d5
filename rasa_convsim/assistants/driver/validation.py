"""Spares Rasa from working out the same constants for every action's reply, which is most of a turn's time."""

from __future__ import annotations

import contextlib
from functools import lru_cache
from typing import Any

import rasa
from rasa.core.actions.action import RemoteAction
from rasa.shared.core.events import Event

from .edition import is_known


@lru_cache(maxsize=None)
def validate_replies_quickly() -> None:
    """Build the validator once, on the versions whose private method is known. Others keep Rasa's own."""
    if not is_known(rasa.__version__):
        return
    with contextlib.suppress(AttributeError, ImportError):
        from jsonschema.validators import validator_for  # type: ignore[import-untyped]

        schema = RemoteAction.action_response_format_spec()
        validator = validator_for(schema)(schema)
        stock = RemoteAction._validate_action_result

        def validate(action: Any, result: Any) -> Any:
            # An invalid reply takes the slow way, and so gets Rasa's own error.
            return validator.is_valid(result) or stock(action, result)

        RemoteAction._validate_action_result = validate
        Event.resolve_by_type = staticmethod(_remembering(Event.resolve_by_type))


def _remembering(resolve: Any) -> Any:
    """Rasa walks all its event classes for each event. A name that it did not find may yet get a class."""
    classes: dict[str, Any] = {}

    def resolve_by_type(type_name: Any, default: Any = None) -> Any:
        if isinstance(type_name, str) and type_name in classes:
            return classes[type_name]
        found = resolve(type_name, default)
        if found is not None and found.type_name == type_name:
            classes[type_name] = found
        return found

    return resolve_by_type
