"""Keeping what an exploration's conversations show."""

from dataclasses import dataclass, field

from rasa_convsim.authoring.exploring.findings import CandidateFinding
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.talking import Talker
from rasa_convsim.authoring.traces import Trace
from rasa_convsim.gate.coverage import Part, parts_reached
from rasa_convsim.project.tasks import Task
from rasa_convsim.results.exploration import AcceptedEdge, TaskOutcome
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.users.rng import Rng
from rasa_convsim.users.wording import Wording


@dataclass(kw_only=True)
class Explorer(Talker):
    """Looks for symptoms in every conversation that it holds."""

    scope: Scope
    rng: Rng
    tasks: list[TaskOutcome] = field(default_factory=list)
    suspicions: list[CandidateFinding] = field(default_factory=list)
    edges: list[AcceptedEdge] = field(default_factory=list)
    reached: set[Part] = field(default_factory=set)
    firsts: list[tuple[Trace, PlayedConversation]] = field(default_factory=list)
    """The conversations that reached something new."""
    replays: int = 0

    def observe(self, trace: Trace, played: PlayedConversation, *, watched: bool) -> None:
        if new := set(parts_reached(played.conversation)) - self.reached:
            self.reached |= new
            self.firsts.append((trace, played))
        if watched:
            self.suspicions += symptoms(trace, self.scope)

    def wording(self, task: Task | None = None) -> Wording:
        return Wording(self.scope.project, task or Task(), self.rng)
