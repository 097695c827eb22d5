"""YAML in Rasa's dialect, built from PyYAML's parser events so that every value keeps its line.

`ruamel.yaml` keeps lines too, but takes 20 times as long to, and has no limit on depth or aliases.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.files.document import Document, Location
from rasa_convsim.files.scalars import resolve
from rasa_convsim.files.syntax import syntax_fault
from rasa_convsim.files.text import LARGEST_MB, read_text
from rasa_convsim.files.variables import expand_variables

MAX_DEPTH = 100
MAX_VALUES = 1_000_000
MAX_ALIASED_VALUES = 100_000
MAX_ALIASED_CHARACTERS = 10_000_000

# Each value's line is kept under its whole location, so deep values cost more.
_MAX_LOCATION_PARTS = 10 * MAX_VALUES
_MOST_FAULTS = 100
_LONGEST_REREAD = 300_000


@dataclass(frozen=True)
class _Anchor:
    """A value that an alias may repeat, and how much that would add."""

    value: Any
    values: int
    characters: int
    depth: int


def read_yaml(
    path: Path,
    expands: Callable[[Location], bool] = lambda _: False,
    largest_mb: int = LARGEST_MB,
    *,
    keeps_lines: bool = True,
    expand: Callable[[str], str] = expand_variables,
) -> Document:
    """Read one document. `expands` says where an unquoted `${NAME}` is filled in, by `expand`.

    Lines take most of the memory, so without them there is no limit on the number of values.
    """
    text = read_text(path, largest_mb)
    builder = partial(_Builder, path, expands, expand, keeps_lines)
    # libyaml is quick; the Python parser accepts surrogate escapes and explains itself better.
    try:
        return builder(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))).document()
    except yaml.YAMLError as error:
        if len(text) > _LONGEST_REREAD and not any(word in str(error) for word in ("Unicode", "nesting")):
            raise InvalidFiles([syntax_fault(path, text, error)]) from None
        refusal = error
    except UnicodeDecodeError:
        raise InvalidFiles(
            [FileError(path, 1, 'a tag is not valid; put quotes around text that starts with "!"')]
        ) from None
    try:
        return builder(yaml.parse(text, yaml.SafeLoader)).document()
    except yaml.YAMLError as error:
        raise InvalidFiles([syntax_fault(path, text, error)]) from None
    except (ValueError, OverflowError):
        # The Python parser stumbles over an escape beyond Unicode.
        raise InvalidFiles([syntax_fault(path, text, refusal)]) from None


class _Builder:
    def __init__(
        self,
        path: Path,
        expands: Callable[[Location], bool],
        expand: Callable[[str], str],
        keeps_lines: bool,
        events: Iterator[Any],
    ) -> None:
        self._path = path
        self._events = events
        self._expands, self._expand = expands, expand
        self._keeps_lines = keeps_lines
        self._lines: dict[Location, int] = {}
        self._anchors: dict[str, _Anchor] = {}
        self._faults: list[FileError] = []
        self._values = self._characters = self._deepest = self._location_parts = 0
        self._aliased_values = self._aliased_characters = 0

    def document(self) -> Document:
        data = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            if data is not None and getattr(event, "value", None) != "":
                raise self._fatal(event, 'a second document follows "---"; keep one to a file')
            data = self._value(event, ()) if data is None else data
        if self._faults:
            raise InvalidFiles(self._faults)
        return Document(self._path, data, self._lines)

    def _value(self, event: Any, location: Location) -> Any:
        self._place(location, event)
        self._location_parts += len(location)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, location)
        values, characters, deepest = self._values, self._characters, self._deepest
        self._deepest = 0
        self._count(event, 1, len(getattr(event, "value", "")), len(location))
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event, location)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(item, (*location, index)) for index, item in enumerate(self._children())]
        else:
            value = self._mapping(location)
        if event.anchor:
            size = self._values - values, self._characters - characters, self._deepest - len(location)
            self._anchors[event.anchor] = _Anchor(value, *size)
        self._deepest = max(self._deepest, deepest)
        return value

    def _place(self, location: Location, event: Any) -> None:
        if self._keeps_lines:
            self._lines.setdefault(location, self._line(event))

    def _count(self, event: Any, values: int, characters: int, depth: int) -> None:
        self._values += values
        self._characters += characters
        self._deepest = max(self._deepest, depth)
        if depth > MAX_DEPTH:
            raise self._fatal(event, f"nested more than {MAX_DEPTH} deep; flatten it")
        if self._keeps_lines and (self._values > MAX_VALUES or self._location_parts > _MAX_LOCATION_PARTS):
            raise self._fatal(
                event, f"too many values (the limit is {MAX_VALUES:,}, less if nested deeply); split the file"
            )

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _mapping(self, location: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for event in self._children():
            if not isinstance(event, yaml.ScalarEvent):
                raise self._fatal(event, 'a key must be plain text; put quotes around text that starts with "{" or "["')
            key, inner = event.value, (*location, event.value)
            self._characters += len(key)
            if key in own:
                self._note(event, f'"{key}" is already given on line {lines[key]}; keep one of them')
            lines.setdefault(key, self._line(event))
            self._place(inner, event)
            value = self._value(next(self._events), inner)
            if key == "<<" and not event.style:
                merged = {**self._merged(event, value), **merged}
            else:
                own[key] = value
        return {**merged, **own}

    def _merged(self, event: Any, value: Any) -> dict[str, Any]:
        sources = value if isinstance(value, list) else [value]
        if not all(isinstance(source, dict) for source in sources):
            raise self._fatal(event, '"<<" merges maps only; point it at one')
        return {key: item for source in reversed(sources) for key, item in source.items()}

    def _scalar(self, event: Any, location: Location) -> Any:
        text: str = event.value
        if event.tag and not event.tag.startswith("tag:yaml.org,2002:"):
            self._note(event, f'YAML reads "{event.tag}" as a tag; put quotes around text that starts with "!"')
        if event.style or event.tag == "tag:yaml.org,2002:str":
            # Rasa's own tools write emoji as pairs of surrogate escapes.
            return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        if "${" in text and self._expands(location):
            try:
                return self._expand(text)
            except ValueError as error:
                self._note(event, str(error))
        return resolve(text)

    def _alias(self, event: Any, location: Location) -> Any:
        if event.anchor not in self._anchors:
            raise self._fatal(event, f'no anchor "&{event.anchor}"; put quotes around text that starts with "*"')
        anchor = self._anchors[event.anchor]
        self._aliased_values += anchor.values
        self._aliased_characters += anchor.characters
        if self._aliased_values > MAX_ALIASED_VALUES:
            raise self._fatal(event, f"aliases repeat more than {MAX_ALIASED_VALUES:,} values; use fewer")
        if self._aliased_characters > MAX_ALIASED_CHARACTERS:
            raise self._fatal(event, f"aliases repeat more than {MAX_ALIASED_CHARACTERS:,} characters; use fewer")
        self._count(event, anchor.values, anchor.characters, len(location) + anchor.depth)
        return anchor.value

    def _note(self, event: Any, message: str) -> None:
        self._faults.append(FileError(self._path, self._line(event), message))
        if len(self._faults) >= _MOST_FAULTS:
            raise InvalidFiles(self._faults)

    def _fatal(self, event: Any, message: str) -> InvalidFiles:
        self._note(event, message)
        return InvalidFiles(self._faults)

    @staticmethod
    def _line(event: Any) -> int:
        return int(event.start_mark.line) + 1
