"""A customer played by an LLM."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

from rasa_convsim.conversation import Conversation, Message, Purpose, show_value
from rasa_convsim.llm import ChatMessage, Llm, Meter, Prompt, Request, UnusableReply
from rasa_convsim.llm.failures import NoUsableAnswer
from rasa_convsim.llm.replay import is_v1
from rasa_convsim.users.brief import Briefing
from rasa_convsim.users.doubts import Conduct, Doubt, flow_doubts, open_question, other_values, provoked, repetitions
from rasa_convsim.users.guard import Guard, Proposal, Why, with_note
from rasa_convsim.users.guard.text_rules import bare_press, is_farewell, stock_words, tokens
from rasa_convsim.users.protocol import BrokenRole, Leave, Move, Observation, from_model, history_lines
from rasa_convsim.users.rng import Rng, seed_for

USER_PROMPT = Path(__file__).with_name("llm_user.jinja2")
_SCHEMA = {
    "type": "object",
    "properties": {
        "message": {"type": "string"},
        "done": {"type": "boolean"},
        "purpose": {"type": "string", "enum": list(get_args(Purpose))},
        "why": {"type": "string", "enum": [*get_args(Why), ""]},
    },
    "required": ["message", "done"],
    "additionalProperties": False,
}
# A seed alone changes nothing at temperature 0, or with a provider that ignores it.
_APPROACHES = ("come straight to the point", "put your wish as a question", "give a reason", "describe your situation")
_TONES = ("casually", "politely", "matter-of-factly", "in lower case", "in whole sentences", "in everyday words")
_STILL_ASKED = "(You meant to leave, but the assistant has a question. Answer it if your errand needs that.)"
_ONLY_ANSWER = "(Only answer this question. Whatever else your brief has you say must wait for another.)"


@dataclass(frozen=True)
class PromptedLlm:
    """The model and the prompt of a simulated user or of a generator."""

    llm: Llm
    prompt: Prompt


class LlmUser:
    """Shows the model what a customer would see, with the roles swapped, and sends what the guard lets through."""

    def __init__(self, simulator: PromptedLlm, briefing: Briefing, guard: Guard, seed: int, meter: Meter) -> None:
        self._llm = simulator.llm
        self._briefing = briefing
        self._brief = briefing.with_glossary()
        self._system = simulator.prompt.render(simulation_context=self._brief, language=briefing.language or "")
        self._guard = guard
        self._seed = seed
        self._meter = meter
        self._v1 = is_v1(meter.player)
        rng, openings = Rng(seed), briefing.customer.opening
        self._opening = rng.pick(openings) if openings else None
        self._style = f"(Where your brief leaves it open, {rng.pick(_APPROACHES)} and write {rng.pick(_TONES)}.)"
        self._meant_as_last: dict[int, Proposal] = {}
        """By the turn in which they were sent."""
        self._turns: list[int] = []
        self._doubts: list[Doubt] = []

    def conduct(self, conversation: Conversation) -> Conduct:
        """What a reviewer needs to know of the model's part in the finished conversation."""
        own = [turn for turn in conversation.turns if turn.number in self._turns]
        doubts = [*self._doubts, *(each for each in flow_doubts(conversation) if each.turn in self._turns)]
        doubts += [*repetitions(own), *other_values(own, self._brief, self._briefing.project)]
        return Conduct(self._brief, tuple(self._turns), tuple(sorted(doubts, key=lambda doubt: doubt.turn)))

    def hands_over(self, conversation: Conversation) -> bool:
        """Whether the script's next step is due, which the model would otherwise say itself."""
        return not self._v1 and self._briefing.is_served(conversation)

    async def next(self, seen: Sequence[Observation]) -> Move:
        turn, now = len(seen), seen[-1]
        if turn == 1 and self._opening:
            return Message(text=self._opening, purpose="opens")
        request, last = self._request(seen), self._meant_as_last.pop(turn - 1, None)
        if last and not self._is_called_back(last, seen, request):
            # A farewell was held against the question that it passed over.
            return self._leave(last, seen, doubted=not is_farewell(last.text))
        self._turns.append(turn)
        proposal, overruled = await self._guard.checked(
            partial(self._ask, seen),
            with_note(request, _STILL_ASKED) if last and not self._v1 else request,
            lambda proposal: self._guard.of_turn(proposal, seen, self._system),
        )
        if overruled:
            self._doubts.append(Doubt(turn, overruled.fault))
        if proposal.why == "missing_fact":
            asked = now.question.slot if now.question else open_question(now)
            self._doubts.append(Doubt(turn, f"found no answer in its brief to {show_value(asked)}"))
            return Leave(gave_up=True, why=f"it lacked a fact: {proposal.text}")
        if not proposal.text or (last and proposal.done and tokens(proposal.text) == tokens(last.text)):
            return self._leave(proposal, seen)
        return self._say(proposal, seen)

    def _is_called_back(self, last: Proposal, seen: Sequence[Observation], request: Request) -> bool:
        """Whether a message that was meant as the last has led to a new question of a task."""
        player = self._meter.player
        # Format 1 let the user go at more questions.
        can_ask = player is None or not player.is_v1 or player.has(request.role, request.basis)
        return can_ask and last.why != "gave_up" and self._guard.abandons_task(last, seen)

    def _say(self, proposal: Proposal, seen: Sequence[Observation]) -> Move:
        now = seen[-1]
        message = from_model(proposal.text, now, v1=self._v1)
        # While a question is open, a model's word for it is not enough to hold back what may be the answer.
        says_so = proposal.purpose == "closes" and now.question is None
        closes = message.button is None and (says_so or is_farewell(proposal.text))
        if closes and now.sent and now.sent.purpose == "closes" and now.question in (None, seen[-2].question):
            left = self._leave(proposal, seen, doubted=False)
            return replace(left, why=left.why or "only farewells were left to say", gave_up=now.question is not None)
        if closes and len(seen) > 1 and self._is_unknown_farewell(proposal.text) and not self._v1:
            return self._leave(proposal, seen)
        if closes:
            self._doubt_leaving(proposal, seen)
        if proposal.done:
            self._meant_as_last[len(seen)] = proposal
        told = "other" if proposal.purpose == "closes" else proposal.purpose
        return message.model_copy(update={"purpose": "opens" if len(seen) == 1 else "closes" if closes else told})

    def _is_unknown_farewell(self, text: str) -> bool:
        """Whether a customer given as data leaves in silence: it was not told to say this, nor was NLU taught it."""
        words, briefing = stock_words(tokens(text), "farewell"), self._briefing
        if not (words and briefing.scenario.user and briefing.project.examples):
            return False
        known = (briefing.text, *(example.text() for example in briefing.project.examples))
        return all(words.isdisjoint(tokens(each)) for each in known)

    def _request(self, seen: Sequence[Observation]) -> Request:
        chat: list[ChatMessage] = [{"role": "system", "content": self._system}]
        for turn in seen:
            if turn.sent:
                chat.append({"role": "assistant", "content": turn.act})
                chat.append({"role": "user", "content": turn.heard or "(The assistant says nothing.)"})
            else:
                start = turn.heard or "(The chat is open. Write your first message.)"
                chat.append({"role": "user", "content": f"{start}\n{self._style}"})
        if (question := seen[-1].question) and self._briefing.must_only_answer(question):
            chat[-1]["content"] += f"\n{_ONLY_ANSWER}"
        basis = [*self._briefing.text.splitlines(), *history_lines(seen, v1=self._v1)]
        return Request("user", chat, basis, _SCHEMA, seed_for(self._seed, len(seen), 0))

    async def _ask(self, seen: Sequence[Observation], request: Request) -> Proposal:
        try:
            return await self._llm.ask(request, partial(_read_reply, seen[-1]), self._meter)
        except NoUsableAnswer as failure:
            # Bare prose is never sent, but it can show that the model has left its role, and not just the format.
            prose = "" if "{" in failure.said else failure.said
            if prose and (objection := self._guard.of_words(prose, seen, self._briefing.text, self._system)):
                raise BrokenRole(f"the simulated user {objection.fault}: {show_value(prose)}") from None
            raise

    def _doubt_leaving(self, proposal: Proposal, seen: Sequence[Observation]) -> None:
        """Doubt leaving while a fair question is open, unless the turn is in doubt already."""
        turn, question = len(seen), open_question(seen[-1])
        in_doubt = any(doubt.turn == turn for doubt in self._doubts)
        if question and self._guard.is_on("quitting") and not provoked(seen) and not in_doubt:
            grave = self._guard.abandons_task(proposal, seen)
            self._doubts.append(Doubt(turn, f"left without answering {show_value(question)}", grave, grave))

    def _leave(self, proposal: Proposal, seen: Sequence[Observation], *, doubted: bool = True) -> Leave:
        if doubted:
            self._doubt_leaving(proposal, seen)
        if self._guard.is_on("facts") and (number := self._guard.facts.skipped_number(seen)):
            self._doubts.append(Doubt(len(seen), f"left without having said {number}"))
        met = self._briefing.scenario.stop_when if proposal.why == "stop_when" else ()
        unplayed = self._guard.facts.unplayed(seen)
        return Leave(gave_up=proposal.why == "gave_up", why=" or ".join(met), unplayed=unplayed, stopped=bool(met))


def _read_reply(now: Observation, reply: dict[str, Any]) -> Proposal:
    text, done, purpose, why = (reply.get(key) for key in ("message", "done", "purpose", "why"))
    if not isinstance(text, str) or not isinstance(done, bool):
        raise UnusableReply('it needs "message" (text) and "done" (true or false)')
    if not text.strip() and not done:
        raise UnusableReply('"message" is empty, yet "done" is false')
    # Small models fill in every key, and name a missing fact whenever they ask for something themselves.
    meant = why in get_args(Why) and done and (why != "missing_fact" or open_question(now) is not None)
    purpose = purpose if purpose in get_args(Purpose) else None
    return Proposal(bare_press(text.strip(), now), done, purpose, why if meant else None)
