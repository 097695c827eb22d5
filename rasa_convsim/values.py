"""The two kinds of frozen value that move between packages."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveInt, ValidationError, model_validator
from pydantic_core import InitErrorDetails, PydanticCustomError

from rasa_convsim.errors import nearest, suggestion

T = TypeVar("T")


class Record(BaseModel):
    """Something we record. Unknown keys are ignored, so that adding a key breaks no reader."""

    # Schemas are built on first use, which keeps quick commands quick.
    model_config = ConfigDict(frozen=True, defer_build=True, protected_namespaces=())


class UserInput(Record):
    """Something a user wrote. An unknown key is a fault: a misspelt check must not be skipped in silence."""

    model_config = ConfigDict(extra="forbid")

    shorthand: ClassVar[str | None] = None
    """The field that is meant when a bare value stands in place of the map."""

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        """The full form of what was written."""
        return {cls.shorthand: data} if cls.shorthand and not isinstance(data, dict) else data

    @model_validator(mode="wrap")
    @classmethod
    def _suggest_keys(cls, data: Any, handler: Any) -> Any:
        if isinstance(data, cls):
            return data
        data = cls.spelt_out(data)
        if not isinstance(data, dict):
            return handler(data)
        fields = cls.model_fields
        # A key with nothing after it is how people leave a section empty.
        given = {k: v for k, v in data.items() if k in fields and (v is not None or fields[k].annotation is Any)}
        unknown = [str(key) for key in data if key not in fields]
        if not unknown:
            return handler(given)
        problems = [problem(f'unknown key "{key}"; {suggestion(key, fields)}', key) for key in unknown]
        misspelt = {(nearest(key, fields),) for key in unknown}
        try:
            handler(given)
        except ValidationError as error:
            # What merely follows from the misspelling would bury it.
            own = (e for e in error.errors() if e["loc"] and not (e["type"] == "missing" and e["loc"] in misspelt))
            problems += [problem(e["msg"], *e["loc"], kind=e["type"], value=e["input"]) for e in own]
        raise ValidationError.from_exception_data(cls.__name__, problems)


def problem(message: str, *location: str | int, kind: str = "value_error", value: Any = None) -> InitErrorDetails:
    """One entry of a `ValidationError`, for validators that find several faults or know a finer location."""
    return {"type": PydanticCustomError(kind, "{message}", {"message": message}), "loc": location, "input": value}


def as_written(value: Any) -> Any:
    """A number or boolean as the text that stood in the file, so that `007` is not said as `7`."""
    if isinstance(value, bool):
        return str(value).lower()
    return getattr(value, "written", str(value)) if isinstance(value, int | float) else value


def map_texts(data: Any, change: Callable[[str], Any]) -> Any:
    """The data with each text changed, at any depth. Keys stay as they are."""
    if isinstance(data, Mapping):
        return {key: map_texts(item, change) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [map_texts(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def parse_text(value: Any) -> Any:
    """Text, for which a number or boolean may stand."""
    if isinstance(value, dict):
        raise ValueError('expected text, found a map; put quotes around text that holds ": " or starts with "{"')
    if isinstance(value, str) and not value.strip():
        raise ValueError("this text is empty; write it or remove it")
    return as_written(value)


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError(f"expected a whole number, found {as_written(value)}; say how many")
    return value


def parse_many(value: Any) -> Any:
    """A list, or a single item as one."""
    return value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(parse_text)]
Count = Annotated[PositiveInt, BeforeValidator(_not_boolean)]
Many = Annotated[tuple[T, ...], BeforeValidator(parse_many)]
"""A list, for which a single item may stand."""
