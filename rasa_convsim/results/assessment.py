"""The judge's view of a run, beyond its rulings on criteria."""

from rasa_convsim.values import Value


class Assessment(Value):
    """What the judge made of the whole conversation."""

    task_completion: bool | None = None
