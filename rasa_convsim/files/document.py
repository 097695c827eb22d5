"""A file's data that remembers its lines, so that faults can point at them."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from rasa_convsim.errors import FileError, InvalidFiles

Location = tuple[str | int, ...]
M = TypeVar("M", bound=BaseModel)

_EXPECTED = {
    "model_type": "a map of keys and values",
    "dict_type": "a map of keys and values",
    "tuple_type": 'a list, each item starting with "- "',
    "list_type": 'a list, each item starting with "- "',
    "string_type": "text",
    "bool_type": "true or false",
    "bool_parsing": "true or false",
    "int_type": "a whole number",
    "int_parsing": "a whole number",
    "int_from_float": "a whole number",
    "float_type": "a number",
    "float_parsing": "a number",
}


@dataclass(frozen=True)
class Document:
    """Plain data, and the line on which each key and item stands."""

    path: Path
    data: Any
    lines: Mapping[Location, int]

    def fault(self, location: Location, message: str) -> FileError:
        """A fault at the deepest part of the location that is in the file; shorthands leave parts out."""
        found: Location = ()
        for part in location:
            if (*found, part) in self.lines:
                found = (*found, part)
        return FileError(self.path, self.lines.get(found, 1), message)

    def parse(self, model: type[M], context: Any = None) -> M:
        """The data as a model, or every fault in it."""
        try:
            return model.model_validate(self.data, context=context)
        except ValidationError as error:
            raise InvalidFiles(self.fault(each["loc"], explain(each)) for each in real_errors(error)) from None


def real_errors(error: ValidationError) -> list[ErrorDetails]:
    """Without pydantic's complaint that a list is too short when its items were merely faulty."""
    errors = error.errors()
    return [each for each in errors if not (each["type"] == "too_short" and each["input"])]


def explain(error: ErrorDetails) -> str:
    """A pydantic error in the words of the file."""
    key = next((part for part in reversed(error["loc"]) if isinstance(part, str)), "the file")
    if error["type"] == "value_error":
        return error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        return f'"{key}" is missing; add it'
    if error["type"] == "too_short":
        return f'"{key}" is empty; give it at least one item or remove it'
    if expected := _EXPECTED.get(error["type"]):
        return f'"{key}" must be {expected}, not {_kind_of(error["input"])}'
    return f'"{key}" {error["msg"].removeprefix("Input ")}'


def _kind_of(value: Any) -> str:
    if isinstance(value, dict):
        return "a map"
    if isinstance(value, list):
        return "a list"
    return "empty" if value is None else repr(value)[:60]
