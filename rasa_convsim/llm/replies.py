"""Finding what was asked for in a model's reply."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any, NoReturn

LONGEST_REPLY = 200_000
"""In characters."""

_OBJECT_START = re.compile(r'\{\s*"')
_MOST_AFTERTHOUGHTS = 50
_UNFINISHED = {
    "length": "it was cut off at the token limit, so it must be shorter",
    "content_filter": "the provider's content filter cut it off",
}


class UnusableReply(Exception):
    """The reply is not what was asked for; the message tells the model why."""


def json_object(reply: str, finish_reason: str | None = None) -> dict[str, Any]:
    """The object that begins at the first `{`, which passes over fences, a preamble and a `<think>` block."""
    # What comes before a cut may well parse, and be a draft that the rest would have overturned.
    if finish_reason in _UNFINISHED:
        raise UnusableReply(_UNFINISHED[finish_reason])
    if len(reply) > LONGEST_REPLY:
        raise UnusableReply(f"it is longer than {LONGEST_REPLY:,} characters")
    answer = _after_thinking(reply.strip())
    if "{" not in answer:
        raise UnusableReply("it holds no JSON object" if answer else "it is empty")
    try:
        found, end = _decode(answer, answer.index("{"))
    except (ValueError, RecursionError) as error:
        raise UnusableReply(f"it is not valid JSON ({error})") from None
    if any(other != found and other.keys() & found.keys() for other in _objects(answer[end:])):
        raise UnusableReply("it holds more than one answer")
    return found


def vectors(found: Sequence[Any], count: int) -> list[list[float]]:
    """So many embeddings, all of one length."""
    if len(found) != count or not all(isinstance(vector, list) and vector for vector in found):
        raise UnusableReply(f"it does not hold one embedding for each of the {count} texts")
    if len(set(map(len, found))) > 1:
        raise UnusableReply("its embeddings differ in length")
    if not all(type(number) in (int, float) and abs(number) < 1e38 for vector in found for number in vector):
        raise UnusableReply("its embeddings are not all numbers")
    return [list(map(float, vector)) for vector in found]


def _after_thinking(reply: str) -> str:
    # Some chat templates put the opening tag in the prompt, so that only the closing one is seen.
    if reply.startswith("<think>") or ("</think>" in reply and not reply.startswith(("{", "```"))):
        return reply.partition("</think>")[2]
    return reply


def _objects(text: str) -> Iterator[dict[str, Any]]:
    for start in islice(_OBJECT_START.finditer(text), _MOST_AFTERTHOUGHTS):
        with suppress(ValueError, RecursionError):
            yield _decode(text, start.start())[0]


def _decode(text: str, start: int) -> tuple[dict[str, Any], int]:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_map, parse_constant=_no_number, parse_float=_finite)
    return decoder.raw_decode(text, start)


def _map(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs:
        if found[key] != value:
            raise ValueError(f'"{key}" is given twice')
    return found


def _finite(text: str) -> float:
    return number if math.isfinite(number := float(text)) else _no_number(text)


def _no_number(text: str) -> NoReturn:
    raise ValueError(f"{text} is not a number")
