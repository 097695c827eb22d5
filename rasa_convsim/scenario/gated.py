"""The keys that say how runs add up to a verdict."""

from typing import Annotated

from pydantic import Field, NonNegativeInt

from rasa_convsim.values import Count, Many, Text, UserInput

PassRate = Annotated[float, Field(gt=0, le=1)]


class KnownFailure(UserInput):
    """Why a scenario may fail without blocking, and on which checks."""

    shorthand = "reason"

    reason: Text
    checks: Many[Text] = ()
    """Their labels, as failures show them."""

    @classmethod
    def spelt_out(cls, data: object) -> object:
        if isinstance(data, bool):
            raise ValueError('"known_failure" takes the reason why it fails; write that, or remove the key')
        return super().spelt_out(data)


class Gated(UserInput):
    """A scenario's own say in the gate."""

    known_failure: KnownFailure | None = None


class GateSettings(UserInput):
    """How many runs are made, and what they must show."""

    strict: bool = False
    runs: Count = 1
    parallel: Count = 4
    workers: Count = 1
    seed: int = 0
    min_pass_rate: PassRate | None = None
    min_coverage: PassRate | None = None
    stop_early: bool = False
    replace_invalid: NonNegativeInt = 2
    """How often a run whose LLM-played user broke its role is made again."""
