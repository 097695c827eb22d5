"""Holding conversations within a budget, and keeping what they show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from uuid import uuid4

from rasa_convsim.assistants import Assistant
from rasa_convsim.authoring.exploring.ground import Ground
from rasa_convsim.authoring.exploring.suspicions import Suspicion
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.walks import Step, Walk
from rasa_convsim.authoring.exploring.wording import Wording
from rasa_convsim.conversation import Message
from rasa_convsim.gate.coverage import Part, parts_reached
from rasa_convsim.results import Ending, RunId
from rasa_convsim.results.exploration import AcceptedEdge
from rasa_convsim.running.assistant_setup import SetupFailure
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.scenario import Scenario

SLUG = "explored"

Guide = Callable[[Walk], Step | None]
"""Chooses the next step, or ends the conversation."""

_OUTAGES_IN_A_ROW = 5
_NO_LONGER = "Some questions: answers that had led to them no longer did; reset test data with a before_run hook"


class Stopped(Exception):
    """No further conversation may be held."""


class Outage(Exception):
    """Something that the assistant depends on failed, so the conversation shows nothing."""


@dataclass
class Log:
    """All that the conversations have shown."""

    suspicions: list[Suspicion] = field(default_factory=list)
    edges: list[AcceptedEdge] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """What could not be exercised."""
    errors: list[str] = field(default_factory=list)
    reached: set[Part] = field(default_factory=set)
    firsts: list[tuple[Walk, PlayedConversation]] = field(default_factory=list)
    """The conversations that reached something new."""
    conversations: int = 0
    replays: int = 0
    turns: int = 0


@dataclass
class Explorer:
    """Plays each conversation from the same start, with the settings' stubs and hooks."""

    context: RunContext
    assistant: Assistant
    ground: Ground
    wording: Wording
    start: Scenario
    seed: int
    budget: int
    log: Log = field(default_factory=Log)
    _outages: int = 0

    async def play(self, steps: Sequence[Step], *, astray: bool = False) -> Walk:
        """Say the steps while they fit the questions; `astray` says them regardless, and looks for no symptoms."""

        def guide(walk: Walk) -> Step | None:
            step = steps[len(walk.steps)] if len(walk.steps) < len(steps) else None
            return step if step and (astray or step.fits(walk.last.question)) else None

        return await self.follow(guide, watched=not astray)

    async def follow(self, guide: Guide, *, watched: bool = True) -> Walk:
        """One conversation, or `Stopped` or `Outage`."""
        log = self.log
        if log.conversations >= self.budget:
            raise Stopped(f"the budget of {self.budget} conversations ran out; raise --runs")
        if self._outages >= _OUTAGES_IN_A_ROW:
            raise Stopped(f"{self._outages} conversations in a row ended in an error")
        log.conversations += 1
        try:
            walk, played = await self._talk(guide, RunId(slug=SLUG, index=log.conversations).seed(self.seed))
        except (Outage, SetupFailure) as failure:
            self._outages += 1
            log.errors.append(str(failure))
            raise Outage(str(failure)) from None
        self._outages = 0
        if new := set(parts_reached(played.conversation)) - log.reached:
            log.reached |= new
            log.firsts.append((walk, played))
        if watched:
            log.suspicions += symptoms(walk, self.ground)
        return walk

    async def _talk(self, guide: Guide, seed: int) -> tuple[Walk, PlayedConversation]:
        name = f"sim-{uuid4()}"
        async with (
            self.context.assistant_setup.prepared(self.start, SLUG, name, seed) as start,
            Dialogue(self.assistant, name, start) as dialogue,
        ):
            walk = Walk((), dialogue.conversation.turns, seed)
            while dialogue.ending is None and (step := guide(walk)):
                await dialogue.say(Message(text=step.text, purpose=step.purpose))
                self.log.turns += 1
                walk = Walk((*walk.steps, step), dialogue.conversation.turns, seed)
        ending = dialogue.ending or Ending(reason="script_done")
        if ending.reason == "outage":
            raise Outage(ending.detail)
        return walk, PlayedConversation(
            ending, dialogue.conversation, transcript=walk.turns, events=tuple(dialogue.events)
        )

    async def first_understood(self, before: Sequence[Step], wordings: Sequence[Step]) -> Walk | None:
        """The steps, and then the first wording that NLU takes as it is meant."""
        for wording in wordings:
            walk = await self.play([*before, wording])
            if (exchange := walk.exchange(len(before) + 1)) is None:
                self.log.gaps += [] if walk.crashed else [_NO_LONGER]
                return None
            if exchange.understood:
                return walk
        return None
