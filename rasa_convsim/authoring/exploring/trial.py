"""A disturbed conversation, beside its undisturbed twin."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.search import HappyPath
from rasa_convsim.authoring.traces import Exchange, Trace, commanded, extracted, held_in, name_of, values_in
from rasa_convsim.conversation import ActionRan, Turn, alike
from rasa_convsim.users.acts import Act

Kind = Literal[
    "story steps",
    "choices",
    "amounts",
    "edge values",
    "ways to stop",
    "calls for a person",
    "side questions",
    "side questions with a value",
    "corrections",
    "early answers",
    "intents out of place",
    "negations",
    "typed commands",
    "further tasks",
]


@dataclass(frozen=True)
class OddAct(Act):
    """An act that the twin does not have."""

    kind: Kind = "story steps"
    detail: str = ""
    """Which one of its kind it is, such as "negative"."""
    gives: Mapping[str, Any] = field(default_factory=dict, hash=False)
    """The values that it names out of turn, by slot."""


@dataclass(frozen=True)
class Perturbation:
    """A change to the twin's acts. Two that change different acts compose."""

    twin: HappyPath
    edits: Mapping[int, Sequence[Act]]
    """What is said in place of the act at each index, or after the last."""

    @property
    def acts(self) -> tuple[Act, ...]:
        own = self.twin.trace.acts
        return tuple(act for index in range(len(own) + 1) for act in self.edits.get(index, own[index : index + 1]))

    @property
    def odd(self) -> OddAct:
        return next(act for acts in self.edits.values() for act in acts if isinstance(act, OddAct))

    def composed(self, other: "Perturbation") -> "Perturbation | None":
        apart = other.twin is self.twin and self.edits.keys().isdisjoint(other.edits)
        return Perturbation(self.twin, {**self.edits, **other.edits}) if apart else None


@dataclass(frozen=True)
class Trial:
    """What an oracle sees."""

    scope: Scope
    twin: HappyPath
    plan: tuple[Act, ...]
    trace: Trace

    @property
    def is_whole(self) -> bool:
        """Whether the assistant asked just what the plan answers."""
        return self.trace.acts == self.plan and not self.trace.crashed

    def until(self, turn: Turn) -> Trace:
        return self.trace.until(turn.number)

    def odd(self, *kinds: Kind) -> Iterator[tuple[OddAct, Exchange]]:
        """The odd acts that were said, of these kinds or of any; not the twin's own, where that was once a trial."""
        for each in self.trace.exchanges():
            is_new = not (each.turn.crashes or any(each.act is own for own in self.twin.trace.acts))
            if is_new and isinstance(each.act, OddAct) and (not kinds or each.act.kind in kinds):
                yield each.act, each

    def was_heard(self, act: OddAct, exchange: Exchange) -> bool:
        """Whether NLU took the act as it was meant. If not, other words are tried, and the assistant is not blamed."""
        if exchange.misheard:
            return False
        if act.kind in ("choices", "amounts"):
            return exchange.accepted or act.slot is None or extracted(exchange.turn, act.value)
        if not act.gives or act.kind == "typed commands":
            return True
        answers_too = act.at and held_in(exchange.turn, act.at) is not None
        if answers_too or exchange.turn.changed("cancelled"):
            return False
        alone = act.kind == "corrections" or len(values_in(exchange.turn)) == len(act.gives)
        return alone and all(self._reaches(exchange.turn, slot, value) for slot, value in act.gives.items())

    def _reaches(self, turn: Turn, slot: str, value: Any) -> bool:
        """Whether, by the domain, what NLU found in this turn can fill the slot."""
        heard, ignored = turn.understood, self.scope.project.domain.ignored_intents
        if slots := commanded(turn):
            return alike(slots.get(slot), value)
        useless = {"nlu_fallback"}.union(*(ignored.get(flow, ()) for flow in self.twin.task.flows))
        if not (heard and heard.intent) or heard.intent in useless:
            return False
        found = {(each.name, each.role) for each in heard.entities if alike(each.value, value)}
        return any((m.entity, m.role) in found and m.allows(heard.intent) for m in self.twin.map.filling.mappings(slot))

    def twin_of(self, turn: Turn) -> Turn | None:
        """The twin's turn with the same actions, responses and question."""
        return next((each for each in self.twin.trace.turns[1:] if _deeds(each) == _deeds(turn)), None)

    def gives_a_reason(self, turn: Turn) -> bool:
        """Whether, before its question, the turn says anything that the twin does not."""
        usual = {name_of(said) for each in self.twin.trace.turns for said in each.replies}
        return any(name_of(said) not in usual for said in turn.replies[:-1])


def meant(acts: Iterable[Act]) -> dict[str, Any]:
    """The value that the customer named last for each slot."""
    values: dict[str, Any] = {}
    for act in acts:
        values |= {act.slot: act.value} if act.slot else act.gives if isinstance(act, OddAct) else {}
    return values


def same_reply(one: Turn, other: Turn | None) -> bool:
    """Whether both turns do and say the same, apart from figures and a response's variations."""
    return other is not None and _deeds(one) == _deeds(other) and _words(one) == _words(other)


def _deeds(turn: Turn) -> object:
    actions = [fact.name for fact in turn.facts if isinstance(fact, ActionRan)]
    return actions, [said.response for said in turn.replies], turn.question


def _words(turn: Turn) -> list[str]:
    return [word for said in turn.replies if not said.response for word in re.findall(r"\b[^\W\d]+\b", said.text or "")]
