"""From a one-key map in a scenario to the assertion of that key."""

from functools import cache
from typing import Annotated, Any

from pydantic import Field, PlainValidator, TypeAdapter, ValidationInfo

from rasa_convsim.checks.assertion import BY_KEY, AllOf, Assertion, Nothing
from rasa_convsim.errors import suggestion

_RASA_ALLOWS_EMPTY = ("sequencing", "slot_was_set", "slot_was_not_set")


def parse_assertion(data: Any, info: ValidationInfo) -> Assertion:
    """The assertion that was written, with faults located under its key."""
    if not isinstance(data, dict) or not data:
        raise ValueError('an assertion is a key and what it expects, such as "- action_executed: action_name"')
    key, *others = data
    if others:
        raise ValueError(f'an assertion has one key; indent "{others[0]}" under "{key}", or start it with its own "- "')
    if key not in BY_KEY:
        raise ValueError(f'no assertion "{key}"; {suggestion(key, BY_KEY)}')
    if data[key] is None:
        raise ValueError(f'"{key}" is empty; say what it expects')
    if data[key] == [] and key in _RASA_ALLOWS_EMPTY:
        return Nothing(under=key)
    if not (BY_KEY[key].takes_list and isinstance(data[key], list)):
        single: Assertion = _adapter(key, listed=False).validate_python(data, context=info.context)[key]
        return single
    items: list[Assertion] = _adapter(key, listed=True).validate_python(data, context=info.context)[key]
    return items[0] if len(items) == 1 else AllOf.model_construct(items=tuple(items))


@cache
def _adapter(key: str, *, listed: bool) -> TypeAdapter[Any]:
    kind: Any = BY_KEY[key]
    payload: Any = Annotated[list[kind], Field(min_length=1)] if listed else kind
    return TypeAdapter(dict[str, payload])


AnyAssertion = Annotated[Assertion, PlainValidator(parse_assertion)]
