"""What can be counted of a run from its tracker."""

from rasa_convsim.values import Value


class Measures(Value):
    """Counts that need no judge."""

    turns: int = 0
