"""Spares Rasa work around each action and prediction that has no bearing on their outcome."""

from __future__ import annotations

from contextlib import ExitStack, suppress
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from rasa.core.actions.action import RemoteAction
from rasa.shared.core.events import Event

from .cache import Cache

_PATCHES = ExitStack()
COPYING_FOR_LOGS = ("processor", "actions.forms", "policies.memoization", "policies.rule_policy")
"""Modules of `rasa.core` whose only deep copies are for debug lines, even where those are not shown."""


def spare_overheads(on: bool) -> None:
    """Leave that work out, or go back to Rasa's own way."""
    _PATCHES.close()
    if not on:
        return
    with suppress(AttributeError, ImportError):
        from jsonschema.validators import validator_for  # type: ignore[import-untyped]

        schema = RemoteAction.action_response_format_spec()
        validator, verdicts = validator_for(schema)(schema), Cache()
        stock = RemoteAction._validate_action_result

        def validate(action: Any, result: Any) -> Any:
            # An invalid reply takes the slow way, and so gets Rasa's own error.
            return verdicts.get(result, lambda: validator.is_valid(result)) or stock(action, result)

        resolve = staticmethod(_remembering(Event.resolve_by_type))
        _PATCHES.enter_context(patch.object(RemoteAction, "_validate_action_result", validate))
        _PATCHES.enter_context(patch.object(Event, "resolve_by_type", resolve))
        for module in COPYING_FOR_LOGS:
            _PATCHES.enter_context(patch(f"rasa.core.{module}.copy", SimpleNamespace(deepcopy=lambda value: value)))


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
