"""What calls to a model have used up."""

from rasa_convsim.values import Value


class Usage(Value):
    """Calls, tokens and their price."""

    llm_calls: int = 0
    tokens: int = 0
    cost_usd: float | None = 0.0
    """None where any call's price is unknown, which is not the same as free."""

    def __add__(self, other: "Usage") -> "Usage":
        cost = None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd
        return Usage(llm_calls=self.llm_calls + other.llm_calls, tokens=self.tokens + other.tokens, cost_usd=cost)


class Meter:
    """Adds up one run's usage, including that of calls whose replies were of no use."""

    def __init__(self) -> None:
        self.total = Usage()

    def add(self, usage: Usage) -> None:
        self.total += usage
