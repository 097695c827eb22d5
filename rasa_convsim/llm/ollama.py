"""Keeping Ollama from answering a prompt that it has read only in part.

When a prompt outgrows the context, Ollama drops early messages, cuts what is left and answers 200. Its own API can be
told to refuse instead, and be given a larger context. Its OpenAI-style API takes neither setting.
"""

import re
from collections.abc import Mapping
from typing import Any

from rasa_convsim.llm.litellm_calls import Answer

_FINGERPRINT = "fp_ollama"
"""The `system_fingerprint` of every reply from the OpenAI-style API."""
TOO_LONG = re.compile(r"(exceeds|longer than) the (available )?context|exceed_context_size", re.IGNORECASE)

_SMALLEST_CONTEXT = 8192
_ROOM_FOR_REPLY = 4096
_BYTES_PER_TOKEN = 3
_CONTEXT_STEP = 2048
"""The default contexts and the models' own limits are multiples of this."""
_SLACK = 8


class PromptCut(Exception):
    """Ollama could not read the whole prompt."""

    def __init__(self) -> None:
        super().__init__(
            "the prompt with its answer exceeds the context, so Ollama would answer from a part of it. With "
            "`provider: ollama` and no `num_ctx`, the context grows as far as the model allows"
        )


def is_native(arguments: Mapping[str, Any]) -> bool:
    """Whether the call goes to Ollama's own API."""
    return str(arguments["model"]).startswith(("ollama/", "ollama_chat/"))


def chat_arguments(arguments: Mapping[str, Any], context: int) -> dict[str, Any]:
    """The call as `/api/chat` takes it, with cutting turned off. A `num_ctx` in the settings beats `context`."""
    # litellm's `ollama/` joins all messages into one, and reports a reply that was cut off as finished.
    changed = {
        "model": "ollama_chat/" + arguments["model"].partition("/")[2],
        "num_ctx": arguments.get("num_ctx", context),
        "extra_body": {**arguments.get("extra_body", {}), "truncate": False, "shift": False},
    }
    if address := arguments.get("api_base"):
        changed["api_base"] = re.sub(r"(/v1|/api/generate)?/*$", "", address)
    return {**arguments, **changed}


def likely_context(arguments: Mapping[str, Any]) -> int:
    """A context that should hold the call. There are few sizes, since each change loads the model again."""
    needed = _prompt_bytes(arguments) // _BYTES_PER_TOKEN + _ROOM_FOR_REPLY
    return max(_SMALLEST_CONTEXT, 1 << (needed - 1).bit_length())


def larger_context(refused: Mapping[str, Any]) -> int:
    """The context to try next. No token is shorter than a byte, so past that size the limit is the model's own."""
    context: int = refused["num_ctx"]
    return context * 2 if context < _prompt_bytes(refused) + _ROOM_FOR_REPLY else context


def may_be_cut(sent: Mapping[str, Any], answer: Answer) -> bool:
    """Whether the answer is Ollama's, and could rest on a part of the prompt."""
    if not is_native(sent):
        return answer.fingerprint == _FINGERPRINT and answer.tokens_in > 0
    # Older releases ignore `truncate`. Their count of tokens then stops at the end of the context.
    first, last = answer.tokens_in - _SLACK, answer.tokens_in + answer.tokens_out + _SLACK
    return first > 0 and (last >= sent["num_ctx"] or first // _CONTEXT_STEP != last // _CONTEXT_STEP)


def padded(sent: Mapping[str, Any], answer: Answer) -> dict[str, Any]:
    """The call made longer by the answer's length, in the message that Ollama drops first. See `was_cut`."""
    messages = [dict(message) for message in sent["messages"]]
    first = next((message for message in messages if message["role"] != "system"), messages[-1])
    first["content"] += " x" * (answer.tokens_out + _SLACK)
    kept = {name: value for name, value in sent.items() if name not in ("max_completion_tokens", "num_predict")}
    return {**kept, "messages": messages, "max_tokens": 1}


def was_cut(answer: Answer, answer_to_padded: Answer) -> bool:
    """Whether padding went uncounted. If it was counted, the prompt and the answer both had room."""
    return answer_to_padded.tokens_in <= answer.tokens_in + answer.tokens_out


def _prompt_bytes(arguments: Mapping[str, Any]) -> int:
    return sum(len(message["content"].encode(errors="replace")) for message in arguments["messages"])
