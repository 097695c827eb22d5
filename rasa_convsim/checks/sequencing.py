"""The order of things."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import PlainValidator, ValidationInfo

from rasa_convsim.checks.assertion import BY_KEY, Assertion, Occurrence, happenings
from rasa_convsim.checks.parsing import parse_assertion
from rasa_convsim.checks.verdict import Verdict, holds, unmet, weakly
from rasa_convsim.conversation import Conversation, Fact


def parse_step(data: Any, info: ValidationInfo) -> Occurrence:
    step = parse_assertion(data, info)
    if not isinstance(step, Occurrence):
        usable = ", ".join(sorted(key for key, kind in BY_KEY.items() if issubclass(kind, Occurrence)))
        raise ValueError(f"a step of a sequence is one thing that happens, which {step.label} is not; use {usable}")
    return step


@dataclass(frozen=True)
class _Match:
    step: Occurrence
    turn: int
    fact: Fact


class Sequencing(Assertion):
    """Each step happened after the one before it. Other things may happen in between."""

    key = "sequencing"

    steps: tuple[Annotated[Occurrence, PlainValidator(parse_step)], ...]

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        if not isinstance(data, list) or not data:
            raise ValueError('"sequencing" takes a list of steps, such as "- action_executed: action_name"')
        return {"steps": data}

    @property
    def subject(self) -> str:
        return " > ".join(step.subject for step in self.steps)

    def check(self, conversation: Conversation) -> Verdict:
        sound = self._match(conversation, allow_weak=False)
        if len(sound) == len(self.steps):
            return holds(", ".join(f"{match.step.label} in turn {match.turn}" for match in sound), sound[-1].turn)
        loose = self._match(conversation, allow_weak=True)
        if len(loose) < len(self.steps):
            return self._broken(conversation, loose)
        return next(weakly(reason, match.turn) for match in loose if (reason := match.step.weakness(match.fact)))

    def _match(self, conversation: Conversation, *, allow_weak: bool) -> list[_Match]:
        matched: list[_Match] = []
        for turn, fact in happenings(conversation):
            if len(matched) == len(self.steps):
                break
            step = self.steps[len(matched)]
            if step.advances(fact, [match.fact for match in matched]) and (allow_weak or not step.weakness(fact)):
                matched.append(_Match(step, turn, fact))
        return matched

    def _broken(self, conversation: Conversation, matched: list[_Match]) -> Verdict:
        step = self.steps[len(matched)]
        expected = f"{step.expected} as step {len(matched) + 1}"
        if matched:
            expected += f", after {matched[-1].step.label} in turn {matched[-1].turn}"
        repeated = any(step.matches(match.fact) for match in matched)
        early = [turn for turn, fact in step.found(conversation) if step.advances(fact, [])]
        if early and not repeated:
            return unmet(expected, f"that happened only before it (turn {early[-1]})", early[-1])
        return unmet(expected, *step.instead(conversation))
