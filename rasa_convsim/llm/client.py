"""Asking a model for one JSON object, or for embeddings."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from rasa_convsim.llm.account import Account, ConcurrencyLimit
from rasa_convsim.llm.failures import LlmFailure, NoUsableAnswer
from rasa_convsim.llm.model import ModelChoice
from rasa_convsim.llm.recording import packed, unpacked
from rasa_convsim.llm.replay import Draft
from rasa_convsim.llm.replies import UnusableReply, json_object, vectors
from rasa_convsim.llm.request import ChatMessage, Request
from rasa_convsim.llm.retrying import RetryingCaller
from rasa_convsim.llm.usage import Meter

T = TypeVar("T")

_TRIES = 3
"""The first answer and two repairs."""


class Llm:
    """One configured model, shared by all runs. One that is not `live` needs no key, and only replays."""

    def __init__(
        self,
        choice: ModelChoice,
        concurrency: ConcurrencyLimit | int,
        account: Account | None = None,
        *,
        live: bool = True,
    ) -> None:
        self.name = choice.name
        limit = ConcurrencyLimit(concurrency) if isinstance(concurrency, int) else concurrency
        self._caller = RetryingCaller(choice, limit, account or Account()) if live else None

    async def ask(self, request: Request, parse: Callable[[dict[str, Any]], T], meter: Meter) -> T:
        """The parsed reply, or `LlmFailure`. `parse` raises `UnusableReply` to have the model try again."""
        basis = request.basis or [f"{message['role']}: {message['content']}" for message in request.messages]
        if meter.player:
            if meter.player.is_v1 and request.basis_v1 is not None:
                basis = request.basis_v1
            with self._replaying():
                return parse(meter.player.reply(request.role, basis))
        with _recording(meter, request.role, basis) as draft:
            draft.reply, parsed = await self._repaired(request, parse, meter)
        return parsed

    async def embed(self, texts: Sequence[str], meter: Meter) -> list[list[float]]:
        """One vector for each text, or `LlmFailure`."""
        if not texts:
            return []
        if meter.player:
            with self._replaying():
                return vectors(unpacked(meter.player.reply("embedding", texts)), len(texts))
        with _recording(meter, "embedding", texts) as draft:
            try:
                found = vectors((await self._live().embed(texts, meter)).vectors, len(texts))
            except UnusableReply as error:
                raise LlmFailure(f"{self.name} gave no usable answer: {error}") from None
            draft.reply = packed(found)
        # Packing rounds, and a recorded run must see the very numbers that its replay will.
        return unpacked(draft.reply) if meter.recorder else found

    async def _repaired(
        self, request: Request, parse: Callable[[dict[str, Any]], T], meter: Meter
    ) -> tuple[dict[str, Any], T]:
        caller, asked = self._live(), request
        for _ in range(_TRIES):
            answer = await caller.complete(asked, meter)
            if answer.refusal:
                raise LlmFailure(f"{self.name} refused to answer: {caller.quoted(answer.refusal)}")
            try:
                reply = json_object(answer.text, answer.finish_reason)
                # `parse` gets a copy, since the recording must keep what the model said.
                return reply, parse(json.loads(json.dumps(reply)))
            except UnusableReply as error:
                fault, said = str(error), caller.quoted(answer.text)
                asked = replace(request, messages=_with_complaint(request.messages, fault, said))
        raise NoUsableAnswer(f"{self.name} gave no usable answer: {caller.quoted(fault)}. It said: {said!r}", said)

    def _live(self) -> RetryingCaller:
        if self._caller is None:
            raise LlmFailure(f"{self.name} was not called: this is a replay, and the call belongs to no recorded run")
        return self._caller

    @contextmanager
    def _replaying(self) -> Iterator[None]:
        try:
            yield
        except UnusableReply as error:
            why = f"its recorded answer no longer fits: {error}. Record it again with --record"
            raise LlmFailure(f"{self.name} cannot be replayed: {why}") from None
        except LlmFailure as failure:
            raise LlmFailure(f"{self.name} cannot be replayed: {failure}") from None


@contextmanager
def _recording(meter: Meter, role: str, basis: Sequence[str]) -> Iterator[Draft]:
    # The place is taken before the call, so that calls made at once are kept in the order of asking.
    draft = Draft(role, tuple(basis))
    if meter.recorder:
        meter.recorder.drafts.append(draft)
    try:
        yield draft
    except LlmFailure as failure:
        draft.failure = failure
        raise


def _with_complaint(messages: Sequence[ChatMessage], fault: str, said: str) -> list[ChatMessage]:
    """The same prompt with a note at its end. As a turn of its own, the bad reply would pass for part of the chat."""
    note = (
        f"[Note on format, not part of the conversation. Your last reply could not be used: {fault}. "
        f"It began: {json.dumps(said, ensure_ascii=False)}. Answer again, with one whole JSON object and nothing else.]"
    )
    if messages and messages[-1]["role"] == "user":
        return [*messages[:-1], {"role": "user", "content": f"{messages[-1]['content']}\n\n{note}"}]
    return [*messages, {"role": "user", "content": note}]
