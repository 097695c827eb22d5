"""What is to be written, and what cannot be."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rasa_convsim.values import Record

Data = dict[str, Any]


@dataclass(frozen=True)
class Draft:
    """One scenario file."""

    title: str
    """The file is named after it."""
    comment: str
    scenario: Mapping[str, Any]
    needs: str | None = None
    """What a person must supply before it can run."""


class Omission(Record):
    """A scenario that was not written."""

    subject: str
    reason: str


def present(**keys: Any) -> Data:
    """Those of the keys that hold something."""
    return {key: value for key, value in keys.items() if value}


def in_words(name: str) -> str:
    """A name from the project, as it would stand in a sentence."""
    return " ".join(name.replace("_", " ").replace("-", " ").replace("/", ": ").split())
