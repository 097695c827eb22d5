"""Single calls through litellm, which is kept quiet and on an event loop of its own.

litellm leaves connections and background tasks on whichever loop calls it, and they complain when that loop ends.
"""

import asyncio
import atexit
import importlib
import json
import logging
import os
import re
import threading
import warnings
from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import Future, wait
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from rasa_convsim.llm.errors import CallError
from rasa_convsim.llm.replies import LONGEST_REPLY

T = TypeVar("T")

_CLOSING_S = 2
_IMPORT_S = 60
_CLAUDE_HOSTS = ("anthropic/", "bedrock/")
_CUT_OFF = ("max_tokens", "model_context_window_exceeded")


@dataclass(frozen=True)
class Answer:
    """What one call brought back."""

    tokens_in: int
    tokens_out: int
    cost_usd: float | None
    text: str = ""
    finish_reason: str | None = None
    refusal: str = ""
    """Why the model declined, if it did."""
    vectors: tuple[Any, ...] = ()
    fingerprint: str | None = None


async def complete(arguments: Mapping[str, Any]) -> Answer:
    """One chat completion, or `CallError`."""

    async def call(litellm: Any) -> Answer:
        _list_if_ollama(litellm, arguments["model"])
        log: dict[str, Any] = {}
        may_be_claude = arguments["model"].startswith(_CLAUDE_HOSTS) or "claude" in arguments["model"]
        response = await litellm.acompletion(**({"logger_fn": log.update} if may_be_claude else {}), **arguments)
        if arguments.get("stream"):
            return await _gathered(response)
        if not response.choices:
            return _answer(response)
        choice = response.choices[0]
        stop_reason = _raw_stop_reason(log)
        return _answer(
            response,
            text=str(choice.message.content or ""),
            finish_reason="length" if stop_reason in _CUT_OFF else choice.finish_reason,
            refusal="it gave no reason" if stop_reason == "refusal" else _refusal(choice.message),
        )

    return await asyncio.wrap_future(_submit(call, arguments["timeout"]))


async def embed(arguments: Mapping[str, Any]) -> Answer:
    """One call for embeddings, or `CallError`."""

    async def call(litellm: Any) -> Answer:
        _list_if_ollama(litellm, arguments["model"])
        response = await litellm.aembedding(**arguments)
        in_order = sorted(response.data, key=lambda item: item["index"] or 0)
        return _answer(response, vectors=tuple(item["embedding"] for item in in_order))

    return await asyncio.wrap_future(_submit(call, arguments["timeout"]))


def has_listed_price(model: str) -> bool:
    """Whether the price list that ships with litellm has the model."""

    async def call(litellm: Any) -> bool:
        # The list does not name the API by which a Bedrock model is reached.
        listed = re.sub(r"^bedrock/(converse|invoke)/", "bedrock/", model)
        provider, _, bare = listed.partition("/")
        entry = litellm.model_cost.get(bare, {})
        entry = litellm.model_cost.get(listed) or (
            entry if entry.get("litellm_provider", "").startswith(provider) else {}
        )
        return bool(entry.get("input_cost_per_token"))

    return _submit(call, None).result()


@cache
def preload() -> None:
    """Begin litellm's slow import, without waiting for it."""

    async def nothing(_: Any) -> None:
        pass

    # A thread that is cut off in the middle of an import can crash the interpreter, and so change the exit code.
    atexit.register(wait, [_submit(nothing, None)], _IMPORT_S)


def _list_if_ollama(litellm: Any, model: str) -> None:
    """Put an Ollama model on litellm's list, which otherwise asks localhost about it, whatever `api_base` says."""
    if (provider := model.partition("/")[0]) in ("ollama", "ollama_chat"):
        entry = {"litellm_provider": provider, "mode": "chat", "input_cost_per_token": 0, "output_cost_per_token": 0}
        litellm.model_cost.setdefault(model, entry)


def _answer(response: Any, **content: Any) -> Answer:
    usage = getattr(response, "usage", None)
    tokens_in, tokens_out = (getattr(usage, name, 0) or 0 for name in ("prompt_tokens", "completion_tokens"))
    # litellm prices some models that it does not know at zero.
    cost = getattr(response, "_hidden_params", {}).get("response_cost") or None
    return Answer(tokens_in, tokens_out, cost, fingerprint=getattr(response, "system_fingerprint", None), **content)


def _refusal(message: Any) -> str:
    return str((getattr(message, "provider_specific_fields", None) or {}).get("refusal") or "")


def _raw_stop_reason(log: Mapping[str, Any]) -> Any:
    """Why Claude stopped. litellm says "stop" for a reason that it does not know, and whenever a tool held the JSON."""
    with suppress(KeyError, TypeError, ValueError):
        body = json.loads(log["original_response"])
        return body.get("stop_reason") or body.get("stopReason")
    return None


async def _gathered(stream: Any) -> Answer:
    text, finish_reason, counted = "", None, None
    async for chunk in stream:
        counted = chunk if getattr(chunk, "usage", None) else counted
        for choice in chunk.choices:
            text += choice.delta.content or ""
            finish_reason = choice.finish_reason or finish_reason
        if len(text) > LONGEST_REPLY:
            break
    return _answer(counted, text=text, finish_reason=finish_reason)


def _submit(call: Callable[[Any], Awaitable[T]], timeout: float | None) -> "Future[T]":
    async def bounded() -> T:
        litellm = _litellm()
        # litellm's own timeout is for each read, so it never ends a reply that drips.
        try:
            return await asyncio.wait_for(call(litellm), timeout)
        except asyncio.TimeoutError:
            raise CallError(TimeoutError(f"timed out after {timeout:g} s")) from None
        except Exception as error:
            raise CallError(error) from None

    return asyncio.run_coroutine_threadsafe(bounded(), _loop())


@cache
def _loop() -> asyncio.AbstractEventLoop:
    loop = asyncio.new_event_loop()
    # Our calls report through their futures; all else on this loop is litellm's housekeeping.
    loop.set_exception_handler(lambda *_: None)
    threading.Thread(target=loop.run_forever, name="convsim-llm", daemon=True).start()
    return loop


@cache
def _litellm() -> Any:
    # On import litellm would otherwise fetch its price list, and load a .env from wherever it is installed.
    for name in ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(name, "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    if "LITELLM_LOG" not in os.environ:
        for name in ("LiteLLM", "LiteLLM Router", "LiteLLM Proxy"):
            logging.getLogger(name).addFilter(lambda _: False)
    warnings.filterwarnings("ignore", module=r"litellm\b")
    warnings.filterwarnings("ignore", message="Pydantic serializer warnings|Items? .* on TypedDict class")
    import litellm

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    with suppress(AttributeError, ImportError):
        _send_messages_as_they_are()
    # Registered after litellm's own handlers, so that it runs before them.
    atexit.register(_close, litellm)
    return litellm


def _send_messages_as_they_are() -> None:
    """OpenAI's SDK walks each message once for every type that it might have, and leaves plain ones as they were."""
    sdk: Any = importlib.import_module("openai._utils._transform")
    stock = sdk.async_transform

    async def transform(data: Any, expected_type: Any) -> Any:
        # Actions in this process may use the SDK too, on a loop of their own.
        if isinstance(data, dict) and "messages" in data and asyncio.get_running_loop() is _loop():
            return {**await stock({**data, "messages": []}, expected_type), "messages": data["messages"]}
        return await stock(data, expected_type)

    sdk.async_transform = transform


def _close(litellm: Any) -> None:
    async def wind_down() -> None:
        tasks = asyncio.all_tasks() - {asyncio.current_task()}
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        await litellm.close_litellm_async_clients()

    # The process is ending, and older releases have nothing to close.
    with suppress(Exception):
        asyncio.run_coroutine_threadsafe(wind_down(), _loop()).result(_CLOSING_S)
