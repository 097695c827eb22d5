"""The turn loop: a scenario played to its end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from rasa_convsim.conversation import Conversation, Turn
from rasa_convsim.llm import LlmFailure
from rasa_convsim.results import Ending
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.scenario import Scenario, Step
from rasa_convsim.users import BrokenRole, Leave, User, typed_or_pressed

_CUT_SHORT = ("no_user", "no_judge", "step_failed", "crash", "broken_role", "outage", "provider_error")


@dataclass(frozen=True)
class Played:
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

    @property
    def cut_short(self) -> bool:
        """Whether what has not happened yet never had its chance."""
        return self.ending.reason in _CUT_SHORT

    def seen_by(self, step: int) -> Conversation | None:
        """The turns of a step, counted from 1; None if it was not played to its end."""
        return self.steps[step - 1] if step <= len(self.steps) else None


async def play(scenario: Scenario, user: User | None, dialogue: Dialogue, max_turns: int) -> Played:
    """Play the script, the simulated user, or each in turn."""
    loop = _Loop(user, dialogue, max_turns)
    try:
        ending = await (loop.script(scenario.steps) if scenario.steps else loop.simulate(None))
    except BrokenRole as broken:
        ending = Ending(reason="broken_role", detail=str(broken))
    except LlmFailure as failure:
        ending = Ending(reason="provider_error", detail=f"the simulated user's model {failure}")
    return Played(ending, dialogue.evidence, tuple(loop.steps), loop.unplayed)


class _Loop:
    def __init__(self, user: User | None, dialogue: Dialogue, max_turns: int) -> None:
        self._user = user
        self._dialogue = dialogue
        self._max_turns = max_turns
        self.steps: list[Conversation] = []
        self.unplayed: tuple[str, ...] = ()

    async def script(self, steps: tuple[Step, ...]) -> Ending:
        dialogue = self._dialogue
        for number, step in enumerate(steps, 1):
            if dialogue.ending:
                return dialogue.ending
            before = dialogue.turns
            ending = await self._step(step)
            if ending.reason in ("crash", "outage", "turn_budget"):
                return ending
            turns = dialogue.evidence.turns
            # As in Rasa's own tests, the first step also sees the start-up: a welcome has no other step to check it.
            seen = Conversation(turns if number == 1 else turns[before + 1 :] or (turns[-1].without_facts(),))
            self.steps.append(seen)
            # Later steps were written for a conversation that has not come about.
            if any(assertion.check(seen).status != "holds" for assertion in step.assertions if not assertion.judged):
                return Ending(reason="step_failed", detail=f"step {number} failed")
        return Ending(reason="script_done")

    async def _step(self, step: Step) -> Ending:
        if step.user is None:
            return await self.simulate(step)
        message = typed_or_pressed(step.user, self._dialogue.seen[-1])
        await self._dialogue.say(message.model_copy(update={"metadata": step.metadata}))
        return self._dialogue.ending or Ending(reason="script_done")

    async def simulate(self, step: Step | None) -> Ending:
        """Let the user talk until it is done, or until the step's share of turns is used."""
        assert self._user is not None
        dialogue = self._dialogue
        last_turn = dialogue.turns + step.simulate if step and step.simulate else None
        while dialogue.ending is None and dialogue.turns != last_turn:
            move = await self._user.next(dialogue.seen)
            if isinstance(move, Leave):
                self.unplayed = move.unplayed
                return Ending(reason="user_gave_up" if move.gave_up else "user_done", detail=move.why)
            if dialogue.turns >= self._max_turns:
                return Ending(reason="turn_budget", detail=f"the user was not done after {dialogue.turns} turns")
            await dialogue.say(move.message.model_copy(update={"metadata": step.metadata}) if step else move.message)
            if move.last:
                break
        return dialogue.ending or Ending(reason="user_done")
