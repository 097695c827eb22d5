"""Finding the JSON in a model's reply."""

import json
from typing import Any


class UnusableReply(Exception):
    """The reply is not what was asked for; the message tells the model why."""


def json_object(reply: str) -> dict[str, Any]:
    """The object that begins at the first `{`, which passes over fences, a preamble and a `<think>` block."""
    answer = reply.rpartition("</think>")[2] if reply.lstrip().startswith("<think>") else reply
    if "{" not in answer:
        raise UnusableReply("it holds no JSON object")
    try:
        found: dict[str, Any] = json.JSONDecoder(strict=False).raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError) as error:
        raise UnusableReply(f"it is not valid JSON ({error})") from None
    return found
