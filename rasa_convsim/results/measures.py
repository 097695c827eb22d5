"""What can be counted of a run from its tracker."""

from typing import Literal

from rasa_convsim.values import Record

Goal = Literal["reached", "missed", "abandoned"]


class ToolScores(Record):
    """Means over `expected_tools`, from 0 to 1."""

    accuracy: float
    precision: float | None
    """None where nothing was called."""
    recall: float


class Measures(Record):
    """Counts that need no judge. Each is None where the conversation gives no ground for it."""

    turns: int = 0
    tool_calls: int = 0
    efficiency: float | None = None
    """Of 100 turns, those not lost to a fallback, a silence, a loop or a question that was already answered."""
    retention: float | None = None
    """Of 100 values that the user gave, those that were not asked for again."""
    goal: Goal | None = None
    tools: ToolScores | None = None
