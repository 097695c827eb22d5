"""What calls to a model have used up."""

from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from rasa_convsim.values import Record, UserInput

if TYPE_CHECKING:
    from rasa_convsim.llm.replay import Player, Recorder

Dollars = Annotated[float, Field(ge=0, allow_inf_nan=False)]

_PARTIES = {
    "user": "simulator",
    "generator": "simulator",
    "guard": "simulator",
    "reviewer": "judge",
    "embedding": "judge",
}


class Price(UserInput):
    """US dollars for a million tokens."""

    input: Dollars
    output: Dollars

    def of(self, tokens_in: int, tokens_out: int) -> float | None:
        """The cost of a call. One whose tokens were not reported has no known cost, unless the model is free."""
        if not tokens_in + tokens_out and (self.input or self.output):
            return None
        return (tokens_in * self.input + tokens_out * self.output) / 1_000_000


class Share(Record):
    """Calls, tokens and their price."""

    llm_calls: int = 0
    tokens: int = 0
    cost_usd: float | None = 0.0
    """None where any call's price is unknown, which is not the same as free."""

    def plus(self, other: "Share") -> "Share":
        cost = None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd
        return Share(llm_calls=self.llm_calls + other.llm_calls, tokens=self.tokens + other.tokens, cost_usd=cost)


class Usage(Share):
    """The whole, and who used which part."""

    by_role: dict[str, Share] = Field(default_factory=dict)
    """Under `simulator`, `judge` and `author`. A tracker does not show what the assistant's own models used."""

    @classmethod
    def of_call(cls, role: str, tokens: int, cost_usd: float | None) -> "Usage":
        share = Share(llm_calls=1, tokens=tokens, cost_usd=cost_usd)
        return cls(**dict(share), by_role={_PARTIES.get(role, role): share})

    def __add__(self, other: "Usage") -> "Usage":
        roles = sorted({*self.by_role, *other.by_role})
        by_role = {role: self.by_role.get(role, Share()).plus(other.by_role.get(role, Share())) for role in roles}
        return Usage(**dict(self.plus(other)), by_role=by_role)


class Meter:
    """Follows one run's calls. It counts also those whose replies were of no use."""

    def __init__(self, *, recorder: "Recorder | None" = None, player: "Player | None" = None) -> None:
        self.total = Usage()
        self.recorder = recorder
        self.player = player

    def add(self, usage: Usage) -> None:
        self.total += usage
