"""A customer played by an LLM."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.conversation import Message, show_said
from rasa_convsim.llm import ChatMessage, Llm, Meter, Prompt, Request, UnusableReply
from rasa_convsim.project import Project
from rasa_convsim.scenario import Scenario
from rasa_convsim.users.brief import brief
from rasa_convsim.users.dice import Dice
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Say, Seen


@dataclass(frozen=True)
class Simulator:
    """The model and the prompt that all LLM-played users share."""

    llm: Llm
    prompt: Prompt

    @classmethod
    def of(cls, llm: Llm, prompt: Path | None) -> "Simulator":
        return cls(llm, Prompt(prompt or Path(__file__).with_name("played.jinja2")))


class PlayedUser:
    """Shows the model what a customer would see, with the roles swapped, and sends what it writes."""

    def __init__(self, simulator: Simulator, scenario: Scenario, project: Project, seed: int, meter: Meter) -> None:
        self._llm = simulator.llm
        self._system = simulator.prompt.render(simulation_context=brief(scenario, project))
        self._meter = meter
        openings = scenario.user.opening if scenario.user else ()
        self._opening = Dice(seed).pick(openings) if openings else None

    async def next(self, seen: Sequence[Seen]) -> Move:
        first = len(seen) == 1
        if first and self._opening:
            return Say(Message(text=self._opening, purpose="opens"))
        text, done = await self._llm.ask(Request("user", self._chat(seen)), _read_reply, self._meter)
        if text:
            message = _as_message(text, seen[-1])
            return Say(message.model_copy(update={"purpose": "opens"}) if first else message, last=done)
        if first:
            raise BrokenRole("the simulated user left without saying anything")
        return Leave()

    def _chat(self, seen: Sequence[Seen]) -> list[ChatMessage]:
        chat: list[ChatMessage] = [{"role": "system", "content": self._system}]
        for turn in seen:
            if turn.sent:
                chat.append({"role": "assistant", "content": turn.sent.button or turn.sent.text})
            silence = "(The assistant says nothing.)" if turn.sent else "(The chat is open. Write your first message.)"
            chat.append({"role": "user", "content": "\n".join(map(show_said, turn.replies)) or silence})
        return chat


def _read_reply(reply: dict[str, Any]) -> tuple[str, bool]:
    text, done = reply.get("message"), reply.get("done")
    if not isinstance(text, str) or not isinstance(done, bool):
        raise UnusableReply('it needs "message" (text) and "done" (true or false)')
    if not text.strip() and not done:
        raise UnusableReply('"message" is empty, yet "done" is false')
    return text.strip(), done


def _as_message(text: str, now: Seen) -> Message:
    for button in now.buttons:
        if text == button.payload or text.strip("[]").casefold() == button.title.strip("[]").casefold():
            return Message(text=button.payload or text, button=button.title)
    # Rasa takes such text as a command and skips NLU, which no customer could make it do.
    if text.startswith("/"):
        raise BrokenRole(f"the simulated user sent a command that it was not offered: {text}")
    return Message(text=text)
