"""The wording of a `generate` step's turn."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Message, show_value
from rasa_convsim.llm import Meter, Request, UnusableReply
from rasa_convsim.llm.replay import is_v1
from rasa_convsim.scenario import Step
from rasa_convsim.scenario.placeholders import filled
from rasa_convsim.scenario.playing import Generator
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.custom import Function
from rasa_convsim.users.guard import Guard, Objection, Proposal
from rasa_convsim.users.guard.text_rules import tokens
from rasa_convsim.users.llm_user import PromptedLlm
from rasa_convsim.users.protocol import Observation, UserCrashed, from_model, history_lines, worded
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


@dataclass(frozen=True)
class Author:
    """A generator that is ready to be called."""

    settings: Generator
    source: PromptedLlm | Function


@dataclass(frozen=True)
class TurnWriter:
    """Words the generated turns of one conversation."""

    authors: Mapping[str, Author]
    briefing: Briefing
    guard: Guard
    seed: int
    meter: Meter

    async def write(self, step: Step, seen: Sequence[Observation], tried: Sequence[str]) -> Message:
        """The step's next attempt; `tried` holds the earlier ones."""
        assert step.generator is not None
        author = self.authors[step.generator]
        variables = {**author.settings.variables, **step.variables}
        instruction = filled(step.generate or author.settings.instruction or "", variables)
        turns = author.settings.history
        window = seen if turns is None else seen[max(len(seen) - turns, 0) :]
        if isinstance(author.source, PromptedLlm):
            text = await self._ask(author.source, instruction, variables, seen, window, tried)
            return from_model(text, seen[-1], v1=is_v1(self.meter.player))
        if (words := await author.source.words(instruction, window, variables)) is None:
            raise UserCrashed(f"{author.source.name} returned None; it must return the message's text")
        return worded(words, seen[-1])

    async def _ask(
        self,
        model: PromptedLlm,
        instruction: str,
        variables: Mapping[str, Any],
        seen: Sequence[Observation],
        window: Sequence[Observation],
        tried: Sequence[str],
    ) -> str:
        history, scenario = history_lines(window), self.briefing.scenario
        given = {"user_provided_instructions": instruction, "conversation_history": "\n".join(history)}
        prompt = model.prompt.render(**{"variables": variables, **variables, **given})
        briefed = scenario.simulation_context or scenario.user
        background = self.briefing.text if briefed else self.briefing.character
        again = [f"(Word it differently from {', '.join(map(show_value, tried))}.)"] if tried else []
        values = [f"{name}: {show_value(value)}" for name, value in variables.items()]

        async def write(notes: Sequence[str]) -> Proposal:
            request = Request(
                "guard" if notes else "generator",
                [
                    {"role": "system", "content": f"{_ROLE}\n{background}".strip()},
                    {"role": "user", "content": "\n".join([prompt, *again, *notes])},
                ],
                basis=[instruction, *values, *background.splitlines(), *history, *again, *notes],
                basis_v1=[instruction, *values, *background.splitlines(), *history_lines(window, v1=True), *again],
                schema=_SCHEMA,
                seed=seed_for(self.seed, len(seen), len(notes)),
            )
            return await model.llm.ask(request, _read_reply, self.meter)

        def object_to(proposal: Proposal) -> Objection | None:
            stale = Objection("repeated an attempt", "It has been tried; use other words.", binding=False)
            fault = self.guard.of_words(proposal.text, seen, "\n".join([instruction, *values, background]), _ROLE)
            return fault or (stale if tokens(proposal.text) in map(tokens, tried) else None)

        proposal, _ = await self.guard.checked_proposal(write, object_to)
        return proposal.text


def _read_reply(reply: dict[str, Any]) -> Proposal:
    text = reply.get("message")
    if not isinstance(text, str) or not text.strip():
        raise UnusableReply('it needs "message", with the text to send')
    return Proposal(text.strip())
