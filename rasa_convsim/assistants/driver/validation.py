"""Spares Rasa from checking its own constant schema on every action call, which is most of a turn's time."""

from __future__ import annotations

import contextlib
from functools import lru_cache
from typing import Any

import rasa
from rasa.core.actions.action import RemoteAction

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
