"""Holding conversations that no scenario describes, within a budget."""

from collections.abc import Callable, Sequence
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
_NO_LONGER = "Some questions: answers that had led to them no longer did; reset test data with a before_run hook"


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
    gaps: list[str] = field(default_factory=list)
    """What could not be exercised."""
    _outages: int = 0

    def observe(self, trace: Trace, played: PlayedConversation, *, watched: bool) -> None:
        """Called with each conversation once it is over."""

    async def play(self, acts: Sequence[Act]) -> Trace:
        """Say the acts while they fit the questions."""

        def guide(trace: Trace) -> Act | None:
            act = acts[len(trace.acts)] if len(trace.acts) < len(acts) else None
            return act if act and act.fits(trace.last.question) else None

        return await self.follow(guide)

    async def follow(self, guide: Guide, *, watched: bool = True) -> Trace:
        """One conversation, or `Stopped` or `Outage`."""
        if self.conversations >= self.budget:
            raise Stopped(f"the budget of {self.budget} conversations ran out; raise --runs")
        if self._outages >= _OUTAGES_IN_A_ROW:
            raise Stopped(f"{self._outages} conversations in a row ended in an error")
        self.conversations += 1
        try:
            trace, played = await self._talk(guide, RunId(slug=SLUG, index=self.conversations).seed(self.seed))
        except (Outage, SetupFailure) as failure:
            self._outages += 1
            self.errors.append(str(failure))
            raise Outage(str(failure)) from None
        self._outages = 0
        self.observe(trace, played, watched=watched)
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

    def note_early_end(self, trace: Trace) -> None:
        """Record the gap of a conversation that ended before the act to be tried, unless a crash explains it."""
        if not trace.crashed:
            self.gaps.append(_NO_LONGER)
