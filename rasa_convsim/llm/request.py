"""One thing asked of a model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

Role = Literal["user", "generator", "guard", "reviewer", "judge", "author"]


class ChatMessage(TypedDict):
    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True)
class Request:
    """A prompt that asks for one JSON object."""

    role: Role
    messages: Sequence[ChatMessage]
    basis: Sequence[str] = ()
    """All that the answer depends on, a line each, apart from our own wording: the brief, criteria, conversation."""
    schema: Mapping[str, Any] | None = None
    """The reply's JSON Schema, for models that can be held to one."""
    seed: int | None = None
    basis_v1: Sequence[str] | None = None
    """The basis as recordings of format 1 hold it, where that differs."""
