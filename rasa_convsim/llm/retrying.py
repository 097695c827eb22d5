"""Getting one answer out of a provider: the only place where calls are retried, limited and paid for."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from rasa_convsim.llm import litellm_calls, ollama
from rasa_convsim.llm.account import Account, ConcurrencyLimit, Endpoint
from rasa_convsim.llm.errors import LONGEST_WAIT_S, CallError, backoff
from rasa_convsim.llm.failures import ProviderFailure
from rasa_convsim.llm.model import ModelChoice
from rasa_convsim.llm.oauth import token_provider
from rasa_convsim.llm.request import Request
from rasa_convsim.llm.usage import Meter, Price, Usage

_RETRIES = 3
_RATE_LIMIT_RETRIES = 8
"""Their pauses add up to over a minute, which is how long most quotas take to come back."""
_STOP_CHECK_S = 0.1
"""How often a waiting call looks whether the suite has stopped."""


class RetryingCaller:
    """Calls one model, within the suite's limits, and tries again where that may help."""

    def __init__(self, choice: ModelChoice, limit: ConcurrencyLimit, account: Account) -> None:
        self._name = choice.name
        arguments = choice.arguments()
        retries = arguments.pop("num_retries", arguments.get("max_retries"))
        self._retries = None if retries is None else int(retries)
        if "oauth" in arguments:
            arguments["azure_ad_token_provider"] = token_provider(arguments.pop("oauth"))
        # The provider's SDK would multiply our retries by its own.
        self._arguments = {**arguments, "max_retries": 0}
        self._limit = limit
        self._account = account
        self._endpoint = account.endpoints.setdefault((self._name, str(arguments.get("api_base"))), Endpoint())
        self._price = account.prices.get(self._name) or account.prices.get(choice.model) or _price_in(arguments)
        if account.max_cost is not None and self._price is None and not litellm_calls.has_listed_price(self._name):
            raise ValueError(
                f"the price of {self._name} is unknown, so the spending cap could not be kept; under convsim.prices "
                f'add "{self._name}": {{input: ..., output: ...}}, in dollars for a million tokens'
            )

    async def complete(self, request: Request, meter: Meter) -> litellm_calls.Answer:
        """The model's reply, or `ProviderFailure`."""
        capabilities = self._endpoint.capabilities

        async def send(sent: Mapping[str, Any]) -> litellm_calls.Answer:
            answer = self._counted(await litellm_calls.complete(sent), request.role, meter)
            if ollama.may_be_cut(sent, answer):
                longer = self._counted(await litellm_calls.complete(ollama.padded(sent, answer)), request.role, meter)
                if ollama.was_cut(answer, longer):
                    raise CallError(ollama.PromptCut())
            return answer

        return await self._call(send, lambda: capabilities.arguments(self._arguments, request))

    async def embed(self, texts: Sequence[str], meter: Meter) -> litellm_calls.Answer:
        """The texts' embeddings, or `ProviderFailure`."""
        arguments = {**self._arguments, "input": list(texts)}
        arguments.pop("use_chat_completions_endpoint", None)
        if ollama.is_native(arguments):
            arguments["truncate"] = False
        answer = await self._call(litellm_calls.embed, lambda: arguments)
        return self._counted(answer, "embedding", meter)

    def quoted(self, text: str) -> str:
        """A provider's words, fit for a message. Secrets go first, since half of one would not be recognised."""
        line = " ".join(self._account.hidden(text).partition("\nTraceback (most recent")[0].split())
        return line if len(line) <= 300 else f"{line[:300]}..."

    async def _call(
        self,
        send: Callable[[Mapping[str, Any]], Awaitable[litellm_calls.Answer]],
        arguments: Callable[[], dict[str, Any]],
    ) -> litellm_calls.Answer:
        failures, not_before = 0, 0.0
        while True:
            await self._wait(not_before)
            async with self._limit.semaphore():
                await self._wait(not_before)
                sent = arguments()
                try:
                    return await send(sent)
                except CallError as failed:
                    error = failed
            _log().debug("call failed", model=self._name, reason=self.quoted(str(error)))
            if error.status not in (401, 402, 403, 429):
                self._endpoint.capabilities.learn(sent, str(error))
                if arguments() != sent:
                    continue
            if ollama.is_native(sent) and ollama.TOO_LONG.search(str(error)):
                error = CallError(ollama.PromptCut())
            failures += 1
            not_before = self._next_try(error, failures)

    def _next_try(self, error: CallError, failures: int) -> float:
        """When to try again; `ProviderFailure` if never."""
        said = self.quoted(str(error))
        if error.stop_reason:
            reason = f"{self._name} {error.stop_reason} ({said})"
            self._account.stop(reason)
            raise ProviderFailure(reason)
        if (wait := error.wait_s) is not None:
            if wait > LONGEST_WAIT_S:
                raise ProviderFailure(f"{self._name} asked for a wait of {wait:.0f} s, which is too long: {said}")
            self._endpoint.busy_until = max(self._endpoint.busy_until, time.monotonic() + wait)
        if not error.may_pass or failures > self._retries_after(error):
            self._endpoint.waited_in_vain |= error.status == 429
            raise ProviderFailure(f"{self._name} failed{f' {failures} times' if failures > 1 else ''}: {said}")
        return time.monotonic() + backoff(failures)

    def _retries_after(self, error: CallError) -> int:
        if self._retries is not None:
            return self._retries
        return _RATE_LIMIT_RETRIES if error.status == 429 and not self._endpoint.waited_in_vain else _RETRIES

    async def _wait(self, not_before: float) -> None:
        while not self._account.stop_reason:
            if (left := max(not_before, self._endpoint.busy_until) - time.monotonic()) <= 0:
                return
            await asyncio.sleep(min(left, _STOP_CHECK_S))
        raise ProviderFailure(f"{self._name} was not called: {self._account.stop_reason}")

    def _counted(self, answer: litellm_calls.Answer, role: str, meter: Meter) -> litellm_calls.Answer:
        self._endpoint.waited_in_vain = False
        cost = self._price.of(answer.tokens_in, answer.tokens_out) if self._price else answer.cost_usd
        meter.add(Usage.of_call(role, answer.tokens_in + answer.tokens_out, cost))
        self._account.charge(self._name, cost)
        return answer


def _log() -> Any:
    import structlog  # It is slow to import, and most commands call no model.

    return structlog.wrap_logger(logging.getLogger(__name__))


def _price_in(arguments: Mapping[str, Any]) -> Price | None:
    """A price given in litellm's own keys."""
    each_in, each_out = arguments.get("input_cost_per_token"), arguments.get("output_cost_per_token")
    if each_in is None or each_out is None:
        return None
    return Price(input=float(each_in) * 1_000_000, output=float(each_out) * 1_000_000)
