"""The keys that say how runs add up to a verdict."""

from rasa_convsim.values import Count, Written


class Gated(Written):
    """A scenario's own say in the gate."""


class GateSettings(Written):
    """How many runs are made, and what they must show."""

    strict: bool = False
    runs: Count = 1
    parallel: Count = 4
    seed: int = 0
