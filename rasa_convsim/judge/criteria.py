"""One call that rules on all of a run's criteria."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Conversation
from rasa_convsim.judge.evidence import ledger, transcript
from rasa_convsim.llm import Llm, Meter, Prompt, Request, UnusableReply


@dataclass(frozen=True)
class Ruling:
    """The judge's word on one criterion."""

    passed: bool
    reason: str


class Judge:
    """The model and the prompt that rule on criteria."""

    def __init__(self, llm: Llm, prompt: Path | None) -> None:
        self.llm = llm
        self._prompt = Prompt(prompt or Path(__file__).with_name("criteria.jinja2"))

    async def rule(self, criteria: Sequence[str], conversation: Conversation, meter: Meter) -> list[Ruling]:
        """One ruling for each criterion, in order, or `LlmFailure`: a partial answer is no answer."""
        prompt = self._prompt.render(
            criteria_text="\n".join(f"{index}. {' '.join(text.split())}" for index, text in enumerate(criteria, 1)),
            transcript=transcript(conversation),
            event_ledger=ledger(conversation),
            engine_version="calm",
        )
        return await self.llm.ask(
            Request("judge", [{"role": "user", "content": prompt}]), partial(_rulings, len(criteria)), meter
        )


def _rulings(count: int, reply: dict[str, Any]) -> list[Ruling]:
    entries = reply.get("criteria")
    if not isinstance(entries, list) or not all(isinstance(entry, dict) for entry in entries):
        raise UnusableReply('it needs "criteria", a list of objects')
    by_index = {entry["criterion_index"]: entry for entry in entries if type(entry.get("criterion_index")) is int}
    if len(entries) != count or sorted(by_index) != list(range(1, count + 1)):
        raise UnusableReply(f'it needs exactly one entry for each "criterion_index" from 1 to {count}')
    if not all(isinstance(entry.get("passed"), bool) for entry in entries):
        raise UnusableReply('each entry needs "passed", true or false')
    return [
        Ruling(entry["passed"], str(entry.get("reasoning") or "the judge gave no reason"))
        for _, entry in sorted(by_index.items())
    ]
