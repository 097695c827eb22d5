"""The turn loop: a scenario played to its end."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

from rasa_convsim.conversation import Conversation, Message, Turn
from rasa_convsim.llm import LlmFailure
from rasa_convsim.results import Ending
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.scenario import Scenario, Step
from rasa_convsim.users import BrokenRole, Leave, LlmUser, User, typed_or_pressed
from rasa_convsim.users.doubts import Conduct
from rasa_convsim.users.generated import TurnWriter
from rasa_convsim.users.protocol import UserCrashed

Review = Callable[[Step, Conversation, Conversation], Awaitable[bool]]
"""Whether a step's judged checks pass, given one attempt's turn and the whole conversation."""

_SCRIPT_DONE = Ending(reason="script_done")
_CUT_SHORT = ("no_user", "no_judge", "step_failed", "crash", "broken_role", "outage", "provider_error")


@dataclass(frozen=True)
class PlayedConversation:
    """A conversation that is over, before anything has ruled on it."""

    ending: Ending
    conversation: Conversation
    """The turns that count as evidence."""
    steps: tuple[Conversation, ...] = ()
    """For each step that was played to its end, the turns that its checks see."""
    unplayed: tuple[str, ...] = ()
    transcript: tuple[Turn, ...] = ()
    """Every turn, evidence or not."""
    events: tuple[Mapping[str, Any], ...] = ()
    conduct: Conduct | None = None
    """The part of an LLM that played the user."""
    lacking: str | None = None
    """What the offline user could not answer. Whatever then fails to happen says nothing about the assistant."""

    @property
    def cut_short(self) -> bool:
        """Whether what has not happened yet never had its chance."""
        return self.ending.reason in _CUT_SHORT

    def seen_by(self, step: int) -> Conversation | None:
        """The turns of a step, counted from 1; None if it was not played to its end."""
        return self.steps[step - 1] if step <= len(self.steps) else None


@dataclass(frozen=True)
class Players:
    """Who takes the turns that the script does not spell out."""

    user: User | None
    writer: TurnWriter | None = None
    review: Review | None = None


async def play(scenario: Scenario, players: Players, dialogue: Dialogue, max_turns: int) -> PlayedConversation:
    """Play the script, the simulated user, or each in turn."""
    loop = _Loop(players, dialogue, max_turns)
    try:
        ending = await (loop.script(scenario.steps) if scenario.steps else loop.simulate(None))
    except BrokenRole as broken:
        ending = Ending(reason="broken_role", detail=str(broken))
    except UserCrashed as crash:
        ending = Ending(reason="provider_error", detail=str(crash))
    except LlmFailure as failure:
        ending = Ending(reason="provider_error", detail=f"the simulated user's model {failure}")
    conduct = players.user.conduct(dialogue.evidence) if isinstance(players.user, LlmUser) else None
    return PlayedConversation(ending, dialogue.evidence, tuple(loop.steps), loop.unplayed, conduct=conduct)


class _Loop:
    def __init__(self, players: Players, dialogue: Dialogue, max_turns: int) -> None:
        self._players = players
        self._dialogue = dialogue
        self._max_turns = max_turns
        self._step_began = 0
        """The turns before those that the current step's checks see."""
        self.steps: list[Conversation] = []
        self.unplayed: tuple[str, ...] = ()

    async def script(self, steps: tuple[Step, ...]) -> Ending:
        ending = _SCRIPT_DONE
        for number, step in enumerate(steps, 1):
            if self._dialogue.ending:
                return self._dialogue.ending
            self._step_began = self._dialogue.turns
            ending = await self._step(step, is_last=number == len(steps))
            if ending.reason in ("crash", "outage", "turn_budget", "provider_error"):
                return ending
            self.steps.append(seen := self._seen())
            # Later steps were written for a conversation that has not come about.
            if not _holds(step, seen):
                return Ending(reason="step_failed", detail=f"step {number} failed")
        return ending if ending.reason in ("user_gave_up", "stop_condition") else _SCRIPT_DONE

    def _seen(self) -> Conversation:
        turns = self._dialogue.evidence.turns
        own = turns[self._step_began + 1 :]
        # As in Rasa's own tests, the first step also sees the start-up: a welcome has no other step to check it.
        return Conversation((own or (turns[-1].without_facts(),)) if self.steps else (turns[0], *own))

    async def _step(self, step: Step, *, is_last: bool) -> Ending:
        if step.generator:
            return await self._generate(step)
        if step.user is None:
            return await self.simulate(step, is_last=is_last)
        await self._say(typed_or_pressed(step.user, self._dialogue.seen[-1]), step)
        return self._dialogue.ending or _SCRIPT_DONE

    async def _say(self, message: Message, step: Step | None, attempt: int | None = None) -> None:
        marks = {"metadata": step.metadata, "step": len(self.steps) + 1, "attempt": attempt} if step else {}
        await self._dialogue.say(message.model_copy(update=marks))

    async def _generate(self, step: Step) -> Ending:
        """Try wordings until one passes. The last stands whatever it does, so it needs no review."""
        writer, review, dialogue = self._players.writer, self._players.review, self._dialogue
        assert writer is not None
        tried: list[str] = []
        while True:
            self._step_began = dialogue.turns
            await self._say(await writer.write(step, dialogue.seen, tried), step, len(tried) + 1)
            tried.append(dialogue.seen[-1].typed)
            if dialogue.ending or len(tried) > step.retries:
                return dialogue.ending or _SCRIPT_DONE
            seen = self._seen()
            try:
                if _holds(step, seen) and (review is None or await review(step, seen, dialogue.evidence)):
                    return _SCRIPT_DONE
            except LlmFailure as failure:
                return Ending(reason="provider_error", detail=f"the judge {failure}")

    async def simulate(self, step: Step | None, *, is_last: bool = True) -> Ending:
        """Let the user talk until it is done, or until the step's share of turns is used."""
        user, dialogue = self._players.user, self._dialogue
        assert user is not None
        last_turn = dialogue.turns + step.simulate if step and step.simulate else None
        while dialogue.ending is None and dialogue.turns != last_turn:
            move = await user.next(dialogue.seen)
            if isinstance(move, Leave):
                self.unplayed = move.unplayed
                return _left(move)
            if dialogue.turns >= self._max_turns:
                return Ending(reason="turn_budget", detail=f"the user was not done after {dialogue.turns} turns")
            await self._say(move, step)
            if not is_last and isinstance(user, LlmUser) and user.hands_over(self._seen()):
                break
        return dialogue.ending or Ending(reason="user_done")


def _left(move: Leave) -> Ending:
    if move.stopped:
        return Ending(reason="stop_condition", detail=move.why)
    return Ending(reason="user_gave_up" if move.gave_up else "user_done", detail=move.why)


def _holds(step: Step, seen: Conversation) -> bool:
    return all(assertion.check(seen).status == "holds" for assertion in step.assertions if not assertion.judged)
