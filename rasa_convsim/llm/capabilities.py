"""Which arguments a model accepts, learnt from the calls that it has refused."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from rasa_convsim.llm import ollama
from rasa_convsim.llm.request import Request

_TEXT_COMPLETION_TOKENS = 2048
_DISPENSABLE = ("temperature", "seed", "top_p", "presence_penalty", "frequency_penalty")
_ABOUT_FORMAT = re.compile(
    r"response.?(format|schema|mime)|json.?(schema|object|mode)|structured.?output|grammar", re.IGNORECASE
)
_ONLY_STREAMS = re.compile(r"only supports? stream|stream\W+must be|must\b.{0,20}\bstream|\bdata: ?\{", re.IGNORECASE)


@dataclass
class Capabilities:
    """What one model has refused so far."""

    refused: set[str] = field(default_factory=set)
    ollama_context: int = 0
    """In tokens. It never shrinks, since each change loads the model again."""

    def arguments(self, configured: Mapping[str, Any], request: Request) -> dict[str, Any]:
        """The arguments of a completion. What the settings say beats what we would choose."""
        # Some providers take only a signed 32-bit seed.
        seed = None if request.seed is None else request.seed % 2**31
        ours = {"seed": seed, "response_format": self._format(request)}
        arguments = {**ours, **configured, "messages": [dict(message) for message in request.messages]}
        if "max_tokens" in self.refused and "max_tokens" in arguments:
            arguments["max_completion_tokens"] = arguments.pop("max_tokens")
        if "whole_reply" in self.refused:
            arguments["stream"] = True
        if arguments.pop("use_chat_completions_endpoint", True) is False:
            arguments = _as_text_completion(arguments)
        if ollama.is_native(arguments):
            self.ollama_context = max(self.ollama_context, ollama.likely_context(arguments))
            arguments = ollama.chat_arguments(arguments, self.ollama_context)
        return {name: value for name, value in arguments.items() if value is not None and name not in self.refused}

    def learn(self, sent: Mapping[str, Any], complaint: str) -> None:
        """Note whatever part of the call the complaint names."""
        self.refused |= {name for name in _DISPENSABLE if name in sent and re.search(rf"\b{name}\b", complaint, re.I)}
        if isinstance(form := sent.get("response_format"), Mapping) and _ABOUT_FORMAT.search(complaint):
            self.refused.add(str(form.get("type")))
        if "max_tokens" in sent and "max_completion_tokens" in complaint:
            self.refused.add("max_tokens")
        if _ONLY_STREAMS.search(complaint):
            self.refused.add("whole_reply")
        if ollama.is_native(sent) and ollama.TOO_LONG.search(complaint):
            self.ollama_context = max(self.ollama_context, ollama.larger_context(sent))

    def _format(self, request: Request) -> dict[str, Any] | None:
        if request.schema and "json_schema" not in self.refused:
            schema = {"name": "reply", "schema": dict(request.schema), "strict": _is_closed(request.schema)}
            return {"type": "json_schema", "json_schema": schema}
        # OpenAI refuses JSON mode to a prompt without the word.
        if "json_object" not in self.refused and any("json" in each["content"].lower() for each in request.messages):
            return {"type": "json_object"}
        return None


def _as_text_completion(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """The call for a self-hosted server's `/completions`, which takes one text and no schema."""
    prompt = "".join(f"{message['role']}: {message['content']}\n\n" for message in arguments["messages"])
    return {
        # litellm would send OpenAI's key, and such a server stops after 16 tokens.
        "api_key": os.environ.get("HOSTED_VLLM_API_KEY") or "none",
        "max_tokens": _TEXT_COMPLETION_TOKENS,
        **arguments,
        "model": "text-completion-openai/" + arguments["model"].partition("/")[2],
        "messages": [{"role": "user", "content": f"{prompt}assistant:"}],
        "response_format": None,
    }


def _is_closed(schema: Any) -> bool:
    """Whether every object requires all of its keys and allows no other, which strict mode demands."""
    if isinstance(schema, list | tuple):
        return all(map(_is_closed, schema))
    if not isinstance(schema, Mapping):
        return True
    if schema.get("type") == "object":
        optional = set(schema.get("properties", ())) - set(schema.get("required", ()))
        if optional or schema.get("additionalProperties") is not False:
            return False
    return all(map(_is_closed, schema.values()))
