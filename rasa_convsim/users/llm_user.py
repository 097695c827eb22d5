"""A customer played by an LLM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, get_args

from rasa_convsim.conversation import Message, Purpose, show_value
from rasa_convsim.llm import ChatMessage, Llm, Meter, Prompt, Request, UnusableReply
from rasa_convsim.llm.failures import NoUsableAnswer
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.guard import Draft, Guard
from rasa_convsim.users.guard.wording import is_farewell, tokens
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Observation, Say, history_lines, worded
from rasa_convsim.users.rng import Rng, seed_for

_WHYS = ("finished", "stop_when", "gave_up")
_SCHEMA = {
    "type": "object",
    "properties": {
        "message": {"type": "string"},
        "done": {"type": "boolean"},
        "purpose": {"type": "string", "enum": list(get_args(Purpose))},
        "why": {"type": "string", "enum": [*_WHYS, ""]},
    },
    "required": ["message", "done"],
    "additionalProperties": False,
}
# A seed alone changes nothing at temperature 0, or with a provider that ignores it.
_APPROACHES = ("come straight to the point", "put your wish as a question", "give a reason", "describe your situation")
_TONES = ("casually", "politely", "matter-of-factly", "in lower case", "in whole sentences", "in everyday words")
_STILL_ASKED = "(You meant to leave, but the assistant has a question. Answer it if your errand needs that.)"


@dataclass(frozen=True)
class Simulator:
    """The model and the prompt that all LLM-played users share."""

    llm: Llm
    prompt: Prompt

    @classmethod
    def of(cls, llm: Llm, prompt: Path | None) -> "Simulator":
        return cls(llm, Prompt(prompt or Path(__file__).with_name("llm_user.jinja2")))


class LlmUser:
    """Shows the model what a customer would see, with the roles swapped, and sends what the guard lets through."""

    def __init__(self, simulator: Simulator, briefing: Briefing, guard: Guard, seed: int, meter: Meter) -> None:
        self._llm = simulator.llm
        self._briefing = briefing
        self._system = simulator.prompt.render(simulation_context=briefing.text, language=briefing.language or "")
        self._guard = guard
        self._seed = seed
        self._meter = meter
        rng, customer = Rng(seed), briefing.scenario.user
        self._opening = rng.pick(customer.opening) if customer and customer.opening else None
        self._style = f"(Where your brief leaves it open, {rng.pick(_APPROACHES)} and write {rng.pick(_TONES)}.)"
        self._last_words: dict[int, Draft] = {}
        """By the turn in which they were sent."""

    async def next(self, seen: Sequence[Observation]) -> Move:
        now, first = seen[-1], len(seen) == 1
        if first and self._opening:
            return Say(Message(text=self._opening, purpose="opens"))
        last = self._last_words.pop(len(seen) - 1, None)
        if last and not self._guard.left_too_soon(last, seen):
            return self._leave(last)
        draft = await self._guard.insist(
            lambda notes: self._write(seen, [_STILL_ASKED, *notes] if last else notes),
            lambda draft: self._guard.of_turn(draft, seen, self._system),
        )
        if not draft.text or (last and draft.done and tokens(draft.text) == tokens(last.text)):
            return self._leave(draft)
        message = worded(draft.text, now)
        closes = message.button is None and _closes(draft, now)
        if closes and now.sent and now.sent.purpose == "closes" and now.question in (None, seen[-2].question):
            return replace(self._leave(draft, "only farewells were left to say"), gave_up=now.question is not None)
        if draft.done:
            self._last_words[len(seen)] = draft
        purpose = "opens" if first else "closes" if closes else "other" if draft.purpose == "closes" else draft.purpose
        return Say(message.model_copy(update={"purpose": purpose}))

    async def _write(self, seen: Sequence[Observation], notes: Sequence[str]) -> Draft:
        request = Request(
            "guard" if notes else "user",
            self._chat(seen, notes),
            basis=[*self._briefing.text.splitlines(), *history_lines(seen), *notes],
            schema=_SCHEMA,
            seed=seed_for(self._seed, len(seen), len(notes)),
        )
        try:
            return await self._llm.ask(request, _read_reply, self._meter)
        except NoUsableAnswer as failure:
            # Bare prose is never sent, but it can show that the model has left its role, and not just the format.
            prose = "" if "{" in failure.said else failure.said
            if prose and (objection := self._guard.of_words(prose, seen, self._briefing.text, self._system)):
                raise BrokenRole(f"the simulated user {objection.fault}: {show_value(prose)}") from None
            raise

    def _chat(self, seen: Sequence[Observation], notes: Sequence[str]) -> list[ChatMessage]:
        chat: list[ChatMessage] = [{"role": "system", "content": self._system}]
        for turn in seen:
            if turn.sent:
                chat.append({"role": "assistant", "content": turn.typed})
                chat.append({"role": "user", "content": turn.heard or "(The assistant says nothing.)"})
            else:
                start = turn.heard or "(The chat is open. Write your first message.)"
                chat.append({"role": "user", "content": f"{start}\n{self._style}"})
        # Some models refuse two messages running from one side.
        chat[-1]["content"] = "\n".join([chat[-1]["content"], *notes])
        return chat

    def _leave(self, draft: Draft, why: str = "") -> Leave:
        conditions = self._briefing.scenario.stop_when
        if draft.why == "stop_when" and conditions:
            return Leave(stopped=True, why=" or ".join(conditions))
        return Leave(gave_up=draft.why == "gave_up", why=why)


def _closes(draft: Draft, now: Observation) -> bool:
    # While a question is open, a model's word for it is not enough to hold back what may be the answer.
    return is_farewell(draft.text) or (draft.purpose == "closes" and now.question is None)


def _read_reply(reply: dict[str, Any]) -> Draft:
    text, done, purpose, why = (reply.get(key) for key in ("message", "done", "purpose", "why"))
    if not isinstance(text, str) or not isinstance(done, bool):
        raise UnusableReply('it needs "message" (text) and "done" (true or false)')
    if not text.strip() and not done:
        raise UnusableReply('"message" is empty, yet "done" is false')
    return Draft(text.strip(), done, purpose if purpose in get_args(Purpose) else None, why if why in _WHYS else None)
