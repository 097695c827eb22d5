"""How soon things happen."""

from pydantic import model_validator

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.parsing import AnyAssertion
from rasa_convsim.checks.verdict import Verdict, combined, holds, violated
from rasa_convsim.conversation import Conversation
from rasa_convsim.values import Count, Many


class WithinTurns(Assertion):
    """The assertions hold of the first so many turns. With none, the conversation is no longer than that."""

    key = "within_turns"
    shorthand = "turns"

    turns: Count
    assertions: Many[AnyAssertion] = ()

    @model_validator(mode="after")
    def _needs_no_judge(self) -> "WithinTurns":
        if judged := [each.key for each in self.assertions if each.judged]:
            raise ValueError(f'"{judged[0]}" cannot stand under "within_turns"; put it under a step or the goals')
        return self

    @property
    def parts(self) -> tuple[Assertion, ...]:
        return self.assertions

    @property
    def subject(self) -> str:
        return ", ".join([str(self.turns), *(each.label for each in self.assertions)])

    def check(self, conversation: Conversation) -> Verdict:
        numbers = [turn.number for turn in conversation.turns if turn.user]
        if not self.assertions:
            if len(numbers) > self.turns:
                return violated(f"at most {self.turns} turns", f"it took {len(numbers)}", numbers[self.turns])
            return holds(f"it took {len(numbers)} of {self.turns} turns")
        last = numbers[self.turns - 1] if len(numbers) >= self.turns else None
        early = Conversation(tuple(turn for turn in conversation.turns if last is None or turn.number <= last))
        verdict = combined([each.check(early) for each in self.assertions])
        if verdict.status == "unmet" and last is not None:
            return Verdict("violated", f"by turn {last}, {verdict.message}", last)
        return verdict
