"""The keys that say what is checked with no LLM."""

from rasa_convsim.checks import AnyAssertion
from rasa_convsim.values import Written


class Checked(Written):
    """A step's or a scenario's assertions."""

    assertions: tuple[AnyAssertion, ...] = ()


class CheckedGoals(Checked):
    """What can be checked only of a whole conversation."""


class CheckSettings(Written):
    """What is checked of every scenario."""
