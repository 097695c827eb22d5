"""Playing an exploration's conversations, and keeping what they show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from rasa_convsim.authoring.exploring.findings import CandidateFinding
from rasa_convsim.authoring.exploring.oracles import findings_in
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.exploring.symptoms import symptoms
from rasa_convsim.authoring.exploring.trial import Perturbation, Trial
from rasa_convsim.authoring.talking import Guide, Talker
from rasa_convsim.authoring.traces import Trace, held_in
from rasa_convsim.conversation import alike, show_value, show_words
from rasa_convsim.gate.coverage import Part, parts_reached
from rasa_convsim.results.exploration import AcceptedEdge, TaskOutcome
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.users import Observation
from rasa_convsim.users.acts import Act
from rasa_convsim.users.map import TaskMap
from rasa_convsim.users.rng import Rng

_PROPER = ("cents", "other case")
"""The edge values that ought to be accepted."""


@dataclass(kw_only=True)
class Explorer(Talker):
    """Shows every conversation that it holds to the oracles."""

    scope: Scope
    rng: Rng
    gaps: list[str] = field(default_factory=list)
    """What could not be exercised."""
    tasks: list[TaskOutcome] = field(default_factory=list)
    suspicions: list[CandidateFinding] = field(default_factory=list)
    edges: dict[tuple[str | None, str, str], AcceptedEdge] = field(default_factory=dict)
    tried: Counter[str] = field(default_factory=Counter)
    untried: Counter[str] = field(default_factory=Counter)
    reached: set[Part] = field(default_factory=set)
    firsts: list[tuple[Trace, PlayedConversation]] = field(default_factory=list)
    """The conversations that reached something new."""
    replays: int = 0
    ignored: list[str] = field(default_factory=list)
    unconfirmed: list[str] = field(default_factory=list)

    async def _talk(self, guide: Guide, seed: int) -> tuple[Trace, PlayedConversation]:
        trace, played = await super()._talk(guide, seed)
        if (new := set(parts_reached(played.conversation)) - self.reached) and trace.acts:
            self.firsts.append((trace, played))
        self.reached |= new
        return trace, played

    async def follow(self, guide: Guide) -> Trace:
        trace = await super().follow(guide)
        self.suspicions += symptoms(trace, self.scope)
        return trace

    async def attempt(self, perturbation: Perturbation) -> tuple[Trial, list[CandidateFinding]]:
        """Play it, and return what came of it."""
        plan = perturbation.acts
        trace = await super().follow(saying(plan, perturbation.twin.map))
        trial = Trial(self.scope, perturbation.twin, plan, trace)
        found = findings_in(trial)
        self.suspicions += found
        if not found:
            self._note_edges(trial)
        return trial, found

    def _note_edges(self, trial: Trial) -> None:
        for act, each in trial.odd("amounts", "edge values", "intents out of place"):
            held, question = held_in(each.turn, act.at or ""), each.before.question
            if not (question and each.accepted) or held is None or isinstance(held, bool) or act.detail in _PROPER:
                continue
            if act.slot or (alike(held, act.text) and act.intent in self.scope.requests):
                edge = act.detail or "another request"
                shown = show_words(held) if isinstance(held, str) else show_value(held)
                accepted = AcceptedEdge(slot=question.slot, edge=edge, said=act.text, held=shown, form=question.flow)
                self.edges.setdefault((question.flow, question.slot, edge), accepted)


def saying(acts: Sequence[Act], task_map: TaskMap) -> Guide:
    """Says the acts in turn. Where an answer leads to other questions, it skips ahead or answers them from the map."""
    waiting = list(acts)

    def guide(trace: Trace) -> Act | None:
        question, last = trace.last.question, trace.exchange(len(trace.acts))
        got_on = last and (last.accepted or last.act.purpose == "cancels")
        for index, act in enumerate(waiting):
            if act.fits(question) and (index == 0 or (got_on and act.at is not None)):
                del waiting[: index + 1]
                return act
        is_new = question and all(act.at != question.slot for act in trace.acts)
        if not (got_on and is_new and trace.acts[-1].slot) or trace.last.changed("completed"):
            return None
        asking = task_map.asking(now := Observation.of(trace.last))
        return next(iter(task_map.options(asking, now)), None) if asking else None

    return guide
