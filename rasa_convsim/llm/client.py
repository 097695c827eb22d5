"""Asking a model for one JSON object."""

import asyncio
import logging
import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, TypeVar

import structlog

from rasa_convsim.llm.model import ModelChoice
from rasa_convsim.llm.replies import UnusableReply, json_object
from rasa_convsim.llm.request import ChatMessage, Request
from rasa_convsim.llm.usage import Meter, Usage

T = TypeVar("T")

_log = structlog.wrap_logger(logging.getLogger(__name__))
_PAUSES_S = (0.0, 0.5, 1.0)
"""The wait before each attempt."""


class LlmFailure(Exception):
    """The model gave no usable answer. This says nothing about the assistant."""


class Llm:
    """One configured model, shared by all runs."""

    def __init__(self, choice: ModelChoice, concurrency: int) -> None:
        self.name = choice.name
        self._arguments = choice.arguments()
        self._slots = asyncio.Semaphore(concurrency)

    async def ask(self, request: Request, parse: Callable[[dict[str, Any]], T], meter: Meter) -> T:
        """The parsed reply. `parse` raises `UnusableReply` to have the model try again."""
        trouble = ""
        for pause in _PAUSES_S:
            await asyncio.sleep(pause)
            try:
                reply = await self._complete(request.messages, meter)
            except Exception as error:
                trouble = f"failed: {str(error).strip().splitlines()[0] if str(error).strip() else repr(error)}"
                if not _may_pass(error):
                    break
                continue
            try:
                return parse(json_object(reply))
            except UnusableReply as error:
                trouble = f"gave no usable answer: {error}. It said: {reply[:200]!r}"
                _log.debug("unusable reply", model=self.name, reason=str(error))
        raise LlmFailure(f"{self.name} {trouble}")

    async def _complete(self, messages: Sequence[ChatMessage], meter: Meter) -> str:
        litellm = await asyncio.to_thread(_litellm)
        async with self._slots:
            # Retrying is done above, once; the provider's SDK would multiply it.
            response = await litellm.acompletion(messages=list(messages), **{"max_retries": 0, **self._arguments})
        tokens = getattr(getattr(response, "usage", None), "total_tokens", 0) or 0
        # litellm prices some models that it does not know at zero.
        meter.add(Usage(llm_calls=1, tokens=tokens, cost_usd=response._hidden_params.get("response_cost") or None))
        return str(response.choices[0].message.content or "") if response.choices else ""


def _may_pass(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return isinstance(status, int) and (status in (408, 409, 429) or status >= 500)


@cache
def _litellm() -> Any:
    # On import litellm would otherwise fetch its price list, and load a .env from wherever it is installed.
    for name in ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"):
        os.environ.setdefault(name, "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.telemetry = False
    litellm.suppress_debug_info = True
    return litellm
