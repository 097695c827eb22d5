"""The file that keeps one run's calls."""

import base64
import struct
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from pydantic import NonNegativeInt, model_validator

from rasa_convsim.llm.replies import UnusableReply
from rasa_convsim.values import Record

_V1_NOTES = ("(Your reply ", "(You meant to leave, ")


class Call(Record):
    """What one answer depended on, and the answer."""

    role: str
    shared: NonNegativeInt = 0
    """How many lines come before `basis` that are as in the role's previous call, which keeps a long chat small."""
    basis: tuple[str, ...]
    reply: dict[str, Any] | None = None
    failure: str | None = None

    @model_validator(mode="after")
    def _has_one_result(self) -> "Call":
        if (self.reply is None) == (self.failure is None):
            raise ValueError("a call has either a reply or a failure")
        return self


class Recording(Record):
    """One run's calls, in the order of asking."""

    format_version: Literal[1, 2]
    """In format 1 the judge's basis holds less evidence, a typed button title is a press, and nothing is reviewed."""
    models: dict[str, str]
    """The model of each section of the settings that had one."""
    calls: tuple[Call, ...]

    @classmethod
    def of(cls, models: Mapping[str, str], whole_calls: Sequence[Call]) -> "Recording":
        previous: dict[str, tuple[str, ...]] = {}
        calls = []
        for call in whole_calls:
            pairs = list(zip(previous.get(call.role, ()), call.basis, strict=False))
            shared = next((index for index, (old, new) in enumerate(pairs) if old != new), len(pairs))
            calls.append(call.model_copy(update={"shared": shared, "basis": call.basis[shared:]}))
            previous[call.role] = call.basis
        return cls(format_version=2, models=dict(sorted(models.items())), calls=tuple(calls))

    def whole_calls(self) -> Iterator[Call]:
        """Each call with all of its basis."""
        previous: dict[str, tuple[str, ...]] = {}
        for call in self.calls:
            previous[call.role] = previous.get(call.role, ())[: call.shared] + call.basis
            yield call.model_copy(update={"shared": 0, "basis": previous[call.role]})


def without_retries(calls: Sequence[Call]) -> list[Call]:
    """Format 1's calls, each of the user's turns with only its last answer, whichever rules made it try again."""
    kept: list[Call] = []
    for call in calls:
        if call.role == "guard":
            notes = (at for at, line in enumerate(call.basis) if line.startswith(_V1_NOTES))
            basis = call.basis[: next(notes, None)]
            role = kept.pop().role if kept and kept[-1].basis == basis else "user"
            call = call.model_copy(update={"role": role, "basis": basis})
        kept.append(call)
    return kept


def packed(vectors: Sequence[Sequence[float]]) -> dict[str, Any]:
    """Embeddings as a reply, a line each: little-endian 32-bit floats in base64."""
    return {"vectors": [base64.b64encode(struct.pack(f"<{len(each)}f", *each)).decode() for each in vectors]}


def unpacked(reply: Mapping[str, Any]) -> list[list[float]]:
    """The reverse of `packed`."""
    try:
        return [[number for (number,) in struct.iter_unpack("<f", base64.b64decode(each))] for each in reply["vectors"]]
    except (KeyError, TypeError, ValueError, struct.error):
        raise UnusableReply("its embeddings are damaged") from None
