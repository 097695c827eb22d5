"""Holding conversations that no scenario describes, within a budget."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from uuid import uuid4

from rasa_convsim.assistants import Assistant
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.results import Ending, RunId
from rasa_convsim.running.assistant_setup import SetupFailure
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.scenario import Scenario
from rasa_convsim.users.acts import Act

SLUG = "explored"

Guide = Callable[[Trace], Act | None]
"""Chooses the next act, or ends the conversation."""

_OUTAGES_IN_A_ROW = 5


class Stopped(Exception):
    """No further conversation may be held."""


class Outage(Exception):
    """Something that the assistant depends on failed, so the conversation shows nothing."""


@dataclass
class Talker:
    """Plays each conversation from the same start, with the settings' stubs and hooks."""

    context: RunContext
    assistant: Assistant
    start: Scenario
    seed: int
    budget: int
    conversations: int = 0
    turns: int = 0
    errors: list[str] = field(default_factory=list)
    deadline: float = math.inf
    """By `time.perf_counter`."""
    _outages: int = 0

    async def follow(self, guide: Guide) -> Trace:
        """One conversation, or `Stopped` or `Outage`."""
        if self.conversations >= self.budget:
            raise Stopped(f"the budget of {self.budget} conversations ran out; raise --runs")
        if time.perf_counter() > self.deadline:
            raise Stopped("the time ran out; raise --seconds")
        if self._outages >= _OUTAGES_IN_A_ROW:
            raise Stopped(f"{self._outages} conversations in a row ended in an error")
        self.conversations += 1
        try:
            trace, _ = await self._talk(guide, RunId(slug=SLUG, index=self.conversations).seed(self.seed))
        except (Outage, SetupFailure) as failure:
            self._outages += 1
            self.errors.append(str(failure))
            raise Outage(str(failure)) from None
        self._outages = 0
        return trace

    async def _talk(self, guide: Guide, seed: int) -> tuple[Trace, PlayedConversation]:
        name = f"sim-{uuid4()}"
        async with (
            self.context.assistant_setup.prepared(self.start, SLUG, name, seed) as start,
            Dialogue(self.assistant, name, start) as dialogue,
        ):
            trace = Trace((), dialogue.conversation.turns, seed)
            while dialogue.ending is None and (act := guide(trace)):
                await dialogue.say(act.message)
                self.turns += 1
                trace = Trace((*trace.acts, act), dialogue.conversation.turns, seed)
        ending = dialogue.ending or Ending(reason="script_done")
        if ending.reason == "outage":
            raise Outage(ending.detail)
        events = tuple(dialogue.events)
        return trace, PlayedConversation(ending, dialogue.conversation, transcript=trace.turns, events=events)
