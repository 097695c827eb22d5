"""A choice between assertions."""

from typing import Annotated, Any

from pydantic import Field, model_validator

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.parsing import AnyAssertion
from rasa_convsim.checks.verdict import Verdict
from rasa_convsim.conversation import Conversation


class AnyOf(Assertion):
    """At least one of the assertions holds."""

    key = "any_of"

    assertions: Annotated[tuple[AnyAssertion, ...], Field(min_length=1)]

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        return {"assertions": data} if isinstance(data, list) else data

    @model_validator(mode="after")
    def _needs_no_judge(self) -> "AnyOf":
        if judged := [each.key for each in self.assertions if each.judged]:
            raise ValueError(f'"{judged[0]}" cannot stand under "any_of"; put it under a step or the goals')
        return self

    @property
    def parts(self) -> tuple[Assertion, ...]:
        return self.assertions

    @property
    def subject(self) -> str:
        return " | ".join(each.label for each in self.assertions)

    def check(self, conversation: Conversation) -> Verdict:
        verdicts = [each.check(conversation) for each in self.assertions]
        if holding := [each for each in verdicts if each.status == "holds"]:
            return min(holding, key=lambda each: each.weak)
        message = "; or ".join(each.message for each in verdicts)
        mendable = any(each.status == "unmet" for each in verdicts)
        return Verdict("unmet" if mendable else "violated", message, verdicts[0].turn)
