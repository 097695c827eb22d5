"""A place in one of Rasa's YAML test files."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.writing import Variable
from rasa_convsim.errors import InvalidFiles, nearest
from rasa_convsim.files import Document, Location, read_yaml
from rasa_convsim.values import as_written


@dataclass(frozen=True)
class Node:
    """A value that knows its line, and so can refuse to be of the wrong kind."""

    document: Document
    location: Location
    value: Any

    @classmethod
    def read(cls, path: Path) -> "Node":
        """A whole file. Its `${NAME}`s are kept for whoever runs the scenario, so no secret is written out."""
        document = read_yaml(path, expands=lambda _: True, expand=Variable)
        return cls(document, (), document.data)

    @property
    def line(self) -> int:
        return self.document.fault(self.location, "").line or 1

    def refusal(self, message: str) -> InvalidFiles:
        return InvalidFiles([self.document.fault(self.location, message)])

    def __getitem__(self, key: str) -> "Node":
        return self.entries().get(key) or Node(self.document, (*self.location, key), None)

    def __contains__(self, key: str) -> bool:
        return key in self.entries()

    def entries(self) -> dict[str, "Node"]:
        """A map's values by key."""
        if self.value is not None and not isinstance(self.value, dict):
            raise self.refusal(f'{self._name} must be a map of keys and values; check for a missing ": "')
        return {key: Node(self.document, (*self.location, key), item) for key, item in (self.value or {}).items()}

    def items(self) -> list["Node"]:
        """A list's items. A single item may stand for the list."""
        if not isinstance(self.value, list):
            return [] if self.value is None else [self]
        return [Node(self.document, (*self.location, index), item) for index, item in enumerate(self.value)]

    def text(self) -> str:
        """A text that must be there."""
        text = as_written(self.value)
        if isinstance(text, dict | list):
            raise self.refusal(f'{self._name} must be text; put quotes around text that holds ": " or brackets')
        if text is None or not str(text).strip():
            raise self.refusal(f"{self._name} is missing or empty; write it")
        return text if isinstance(text, Variable) else str(text).strip()

    def text_of(self, key: str) -> str | None:
        """The text under a key that need not be there."""
        return self[key].text() if key in self else None

    def left_out(self, *known: str) -> list[str]:
        """A note on each key besides these. One that looks like a misspelling is refused, for it may hold a check."""
        others = {key: node for key, node in self.entries().items() if key not in known}
        for key, node in others.items():
            if close := nearest(key, known, 0.8):
                raise node.refusal(f'unknown key "{key}"; did you mean "{close}"?')
        return [f'"{key}" on line {node.line} was left out' for key, node in others.items()]

    def slots(self, key: str = "slot_was_set") -> list[dict[str, Any]]:
        """Each slot of a step's list such as `[parcel, {status: sent}]`, by `name` and, if one is given, `value`."""
        found: list[dict[str, Any]] = []
        for item in self[key].items():
            if isinstance(item.value, dict):
                found += [{"name": name, "value": value} for name, value in item.value.items()]
            else:
                found.append({"name": item.text()})
        if key in self and not found:
            raise self[key].refusal(f'"{key}" is empty; name a slot or remove it')
        return found

    @property
    def _name(self) -> str:
        key = next((part for part in reversed(self.location) if isinstance(part, str)), None)
        if key is None:
            return "the file"
        return f'"{key}"' if self.location[-1] == key else f'an item of "{key}"'
