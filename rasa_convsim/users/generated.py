"""The wording of a `generate` step's turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Message, show_value
from rasa_convsim.llm import ChatMessage, Meter, Request, UnusableReply
from rasa_convsim.llm.replay import is_v1
from rasa_convsim.scenario import Step
from rasa_convsim.scenario.placeholders import filled
from rasa_convsim.scenario.playing import Generator
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.custom import Function
from rasa_convsim.users.guard import Guard, Objection, Proposal
from rasa_convsim.users.guard.text_rules import tokens
from rasa_convsim.users.llm_user import PromptedLlm
from rasa_convsim.users.protocol import Observation, from_model, history_lines, worded
from rasa_convsim.users.rng import seed_for

GENERATOR_PROMPT = Path(__file__).with_name("generated.jinja2")
# This stands apart from the prompt, so that a project's own need say nothing of the reply's shape.
_ROLE = (
    "You write one message of a customer to a company's automated assistant, as a real person types it. "
    "Never speak for the assistant. To press a [button], send just that, in its brackets. "
    'Begin with "/" only if you are given that command.\n'
    'Reply with one JSON object: {"message": "<what you type>"}'
)
_SCHEMA = {
    "type": "object",
    "properties": {"message": {"type": "string"}},
    "required": ["message"],
    "additionalProperties": False,
}
_STALE = Objection("repeated an attempt", "It has been tried; use other words.", binding=False)

Author = PromptedLlm | Function


@dataclass(frozen=True)
class TurnWriter:
    """Words the generated turns of one conversation."""

    generators: Mapping[str, Generator]
    authors: Mapping[str, Author]
    briefing: Briefing
    guard: Guard
    seed: int
    meter: Meter

    async def write(self, step: Step, seen: Sequence[Observation], tried: Sequence[str]) -> Message:
        """The step's next attempt; `tried` holds the earlier ones."""
        assert step.generator is not None
        settings, author = self.generators[step.generator], self.authors[step.generator]
        variables = {**settings.variables, **step.variables}
        instruction = filled(step.generate or settings.instruction or "", variables)
        window = seen if settings.history is None else seen[max(len(seen) - settings.history, 0) :]
        if isinstance(author, Function):
            return worded(await author.words(instruction, window, variables), seen[-1])
        v1, scenario = is_v1(self.meter.player), self.briefing.scenario
        history = history_lines(window, v1=v1)
        given = {"user_provided_instructions": instruction, "conversation_history": "\n".join(history)}
        prompt = author.prompt.render(**{"variables": variables, **variables, **given})
        background = self.briefing.text if scenario.simulation_context or scenario.user else self.briefing.character
        again = [f"(Word it differently from {', '.join(map(show_value, tried))}.)"] if tried else []
        values = [f"{name}: {show_value(value)}" for name, value in variables.items()]
        brief = [instruction, *values, *background.splitlines()]
        chat: list[ChatMessage] = [
            {"role": "system", "content": f"{_ROLE}\n{background}".strip()},
            {"role": "user", "content": "\n".join([prompt, *again])},
        ]
        request = Request("generator", chat, [*brief, *history, *again], _SCHEMA, seed_for(self.seed, len(seen), 0))
        ask = partial(author.llm.ask, parse=_read_reply, meter=self.meter)
        proposal, _ = await self.guard.checked(ask, request, partial(self._objection, seen, "\n".join(brief), tried))
        return from_model(proposal.text, seen[-1], v1=v1)

    def _objection(
        self, seen: Sequence[Observation], brief: str, tried: Sequence[str], proposal: Proposal
    ) -> Objection | None:
        stale = _STALE if tokens(proposal.text) in map(tokens, tried) else None
        return self.guard.of_words(proposal.text, seen, brief, _ROLE) or stale


def _read_reply(reply: dict[str, Any]) -> Proposal:
    text = reply.get("message")
    if not isinstance(text, str) or not text.strip():
        raise UnusableReply('it needs "message", with the text to send')
    return Proposal(text.strip())
