"""The calls that rule on criteria and score metrics."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Conversation
from rasa_convsim.judge.answers import Criterion, JudgeRequest, JudgeResponse
from rasa_convsim.judge.evidence import Evidence, inert
from rasa_convsim.judge.evidence_v1 import fact_lines_v1
from rasa_convsim.judge.reading import Lines, read_half_or_whole, read_own_metrics, read_response
from rasa_convsim.judge.schemas import response_schema
from rasa_convsim.judge.votes import counted, polled
from rasa_convsim.llm import ChatMessage, Llm, LlmFailure, Meter, Prompt, Request
from rasa_convsim.scenario.metrics import FAULTS

LONGEST_PROMPT = 400_000
"""In characters: about 100,000 tokens."""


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
    day: date = field(default_factory=date.today)
    """When the conversation took place. It is in no basis, so that a recording replays on any day."""

    @property
    def today(self) -> str:
        return f"{self.day:%A %Y-%m-%d}"

    async def consider(self, request: JudgeRequest, conversation: Conversation, meter: Meter) -> JudgeResponse:
        """Criteria and metrics under the built-in prompt: in one call, unless the model answers for one at a time."""
        response = await self._consider(request, conversation, meter)
        if request.criteria and not response.rulings:
            ruled = await self._consider(replace(request, metrics=(), gated=frozenset()), conversation, meter)
            return replace(response, rulings=ruled.rulings)
        if request.gated and not response.scores:
            scored = await self._consider(replace(request, criteria=()), conversation, meter)
            return replace(scored, rulings=response.rulings)
        return response

    async def _consider(self, request: JudgeRequest, conversation: Conversation, meter: Meter) -> JudgeResponse:
        binary = [metric for metric in request.metrics if metric.scale == "yes/no"]
        rules = built_in("judge").render(
            criteria=request.criteria,
            binary=binary,
            scaled=len(request.metrics) > len(binary),
            faults=FAULTS,
            language=self.language,
        )
        questions = list(_questions(request))
        lines, lines_v1 = (
            [line for own in evidence.lines_by_turn().values() for line in own] for evidence in _forms(conversation)
        )
        content = "\n".join([f"Today is {self.today}.", *questions, "<conversation>", *lines, "</conversation>"])
        messages: list[ChatMessage] = [{"role": "system", "content": rules}, {"role": "user", "content": content}]
        call = Request("judge", messages, questions + lines, response_schema(request), basis_v1=questions + lines_v1)
        # Votes that answered different halves could not be counted together.
        read = read_half_or_whole if self.votes == 1 else read_response
        return await self._poll(call, partial(read, request, _quotable(conversation, meter)), meter)

    async def rule(self, request: JudgeRequest, conversation: Conversation, meter: Meter) -> JudgeResponse:
        """Criteria alone, under the project's prompt if it has one."""
        if self.criteria_prompt is None:
            return await self.consider(request, conversation, meter)
        questions = [
            f"{number}. {_worded(each, each.reference or request.reference)}"
            for number, each in enumerate(request.criteria, 1)
        ]

        def variables(evidence: Evidence) -> dict[str, str]:
            return {
                "criteria_text": "\n".join(questions),
                "transcript": evidence.transcript(),
                "event_ledger": evidence.ledger(),
                "engine_version": self.engine,
            }

        call = self._own_call(self.criteria_prompt, *map(variables, _forms(conversation)))
        return await self._poll(call, partial(read_response, request, _quotable(conversation, meter)), meter)

    async def score_own(self, gated: Collection[str], conversation: Conversation, meter: Meter) -> JudgeResponse:
        """The metrics of the project's prompt."""
        assert self.metrics_prompt is not None
        variables = ({"transcript": evidence.transcript()} for evidence in _forms(conversation))
        call = self._own_call(self.metrics_prompt, *variables)
        return await self._poll(call, partial(read_own_metrics, gated), meter)

    def _own_call(self, prompt: Prompt, variables: dict[str, str], variables_v1: dict[str, str]) -> Request:
        return Request(
            "judge",
            [{"role": "user", "content": prompt.render(**variables, today=self.today)}],
            basis=prompt.render(**variables, today="(today)").splitlines(),
            basis_v1=prompt.render(**variables_v1).splitlines(),
        )

    async def _poll(
        self, call: Request, read: Callable[[dict[str, Any]], JudgeResponse], meter: Meter
    ) -> JudgeResponse:
        if not _replays_v1(meter):
            _refuse_if_too_long(call)

        async def ask(seed: int | None) -> JudgeResponse:
            return await self.llm.ask(replace(call, seed=seed), read, meter)

        return counted(await polled(ask, self.votes, self.ballot))


def _forms(conversation: Conversation) -> tuple[Evidence, Evidence]:
    """The evidence as it is shown now, and as recordings of format 1 hold it."""
    return Evidence(conversation), Evidence(conversation, fact_lines_v1)


def _replays_v1(meter: Meter) -> bool:
    return meter.player is not None and meter.player.is_v1


def _quotable(conversation: Conversation, meter: Meter) -> Lines:
    """The lines that the judge read when it answered."""
    now, recorded = _forms(conversation)
    return (recorded if _replays_v1(meter) else now).lines_by_turn()


def _refuse_if_too_long(call: Request) -> None:
    """Cutting is no way out: a pass or a failure might rest on what was left out."""
    size = sum(len(message["content"]) for message in call.messages)
    if size > LONGEST_PROMPT:
        longest = max(call.basis, key=len)
        raise LlmFailure(
            f"was not asked: the evidence has {size:,} characters, and {LONGEST_PROMPT:,} is the most that is sent. "
            f'Its longest line has {len(longest):,} and begins "{longest[:60]}"; '
            "make that shorter, or check this scenario with assertions"
        )


def _questions(request: JudgeRequest) -> Iterator[str]:
    if request.criteria:
        yield "Criteria:"
        yield from (f"{number}. {_worded(each, each.reference)}" for number, each in enumerate(request.criteria, 1))
    if request.metrics:
        yield "Metrics:"
        yield from (f"{metric.name} ({metric.scale}): {inert(metric.meaning)}" for metric in request.metrics)
    if request.reference:
        yield f"Reference, to be taken as true: {inert(request.reference)}"


def _worded(criterion: Criterion, reference: str | None) -> str:
    text = inert(criterion.text) + (f" (Reference, to be taken as true: {inert(reference)})" if reference else "")
    if not (turns := criterion.turns):
        return text
    return f"In {f'turn {turns[0]}' if len(turns) == 1 else f'turns {turns[0]} to {turns[-1]}'} only: {text}"
