"""The calls that rule on criteria and score metrics."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Conversation
from rasa_convsim.judge.answers import Criterion, Docket, Opinion
from rasa_convsim.judge.evidence import inert, ledger, lines_by_turn, transcript
from rasa_convsim.judge.reading import read_half_or_whole, read_opinion, read_own_metrics
from rasa_convsim.judge.schemas import Schema, opinion_schema
from rasa_convsim.judge.votes import counted, polled
from rasa_convsim.llm import ChatMessage, Llm, Meter, Prompt, Request
from rasa_convsim.scenario.metrics import METRICS


@cache
def built_in(name: str) -> Prompt:
    """One of the prompts beside this file."""
    return Prompt(Path(__file__).parent / "prompts" / f"{name}.jinja2")


@dataclass(frozen=True)
class Judge:
    """A model and its prompts. Each method gives a whole answer or raises `LlmFailure`."""

    llm: Llm
    votes: int = 1
    language: str | None = None
    criteria_prompt: Prompt | None = None
    metrics_prompt: Prompt | None = None
    embedder: Llm | None = None
    engine: str = "calm"
    ballot: int = 0
    """Another number asks the same questions under other seeds."""

    async def consider(self, docket: Docket, conversation: Conversation, meter: Meter) -> Opinion:
        """Criteria and metrics under the built-in prompt: in one call, unless the model answers for one at a time."""
        opinion = await self._consider(docket, conversation, meter)
        if docket.criteria and not opinion.rulings:
            ruled = await self._consider(replace(docket, metrics=(), gated=frozenset()), conversation, meter)
            return replace(opinion, rulings=ruled.rulings)
        if docket.gated and not opinion.scores:
            scored = await self._consider(replace(docket, criteria=()), conversation, meter)
            return replace(scored, rulings=opinion.rulings)
        return opinion

    async def _consider(self, docket: Docket, conversation: Conversation, meter: Meter) -> Opinion:
        binary = [name for name in docket.metrics if METRICS[name].scale == "yes/no"]
        rules = built_in("judge").render(
            criteria=docket.criteria, binary=binary, scaled=len(docket.metrics) > len(binary), language=self.language
        )
        lines = lines_by_turn(conversation)
        questions, told = list(_questions(docket)), [line for own in lines.values() for line in own]
        content = "\n".join([*questions, "<conversation>", *told, "</conversation>"])
        messages: list[ChatMessage] = [{"role": "system", "content": rules}, {"role": "user", "content": content}]
        # Votes that answered different halves could not be counted together.
        read = partial(read_half_or_whole if self.votes == 1 else read_opinion, docket, lines)
        return await self._poll(messages, [*questions, *told], opinion_schema(docket), read, meter)

    async def rule(self, docket: Docket, conversation: Conversation, meter: Meter) -> Opinion:
        """A docket of criteria alone, under the project's prompt if it has one."""
        if self.criteria_prompt is None:
            return await self.consider(docket, conversation, meter)
        questions = [
            f"{number}. {_worded(each, each.reference or docket.reference)}"
            for number, each in enumerate(docket.criteria, 1)
        ]
        prompt = self.criteria_prompt.render(
            criteria_text="\n".join(questions),
            transcript=transcript(conversation),
            event_ledger=ledger(conversation),
            engine_version=self.engine,
        )
        read = partial(read_opinion, docket, lines_by_turn(conversation))
        return await self._poll([{"role": "user", "content": prompt}], prompt.splitlines(), None, read, meter)

    async def score_own(self, gated: Collection[str], conversation: Conversation, meter: Meter) -> Opinion:
        """The metrics of the project's prompt."""
        assert self.metrics_prompt is not None
        prompt = self.metrics_prompt.render(transcript=transcript(conversation))
        read = partial(read_own_metrics, gated)
        return await self._poll([{"role": "user", "content": prompt}], prompt.splitlines(), None, read, meter)

    async def _poll(
        self,
        messages: list[ChatMessage],
        basis: list[str],
        schema: Schema | None,
        read: Callable[[dict[str, Any]], Opinion],
        meter: Meter,
    ) -> Opinion:
        async def ask(seed: int | None) -> Opinion:
            return await self.llm.ask(Request("judge", messages, basis, schema, seed), read, meter)

        return counted(await polled(ask, self.votes, self.ballot))


def _questions(docket: Docket) -> Iterator[str]:
    if docket.criteria:
        yield "Criteria:"
        yield from (f"{number}. {_worded(each, each.reference)}" for number, each in enumerate(docket.criteria, 1))
    if docket.metrics:
        yield "Metrics:"
        yield from (f"{name} ({METRICS[name].scale}): {METRICS[name].meaning}" for name in docket.metrics)
    if docket.reference:
        yield f"Reference, to be taken as true: {inert(docket.reference)}"


def _worded(criterion: Criterion, reference: str | None) -> str:
    text = inert(criterion.text) + (f" (Reference, to be taken as true: {inert(reference)})" if reference else "")
    if not (turns := criterion.turns):
        return text
    return f"In {f'turn {turns[0]}' if len(turns) == 1 else f'turns {turns[0]} to {turns[-1]}'} only: {text}"
