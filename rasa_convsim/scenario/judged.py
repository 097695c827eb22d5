"""The keys that say what the judge is asked."""

from rasa_convsim.values import Many, Text, Written


class Judged(Written):
    """A step's or a scenario's criteria."""

    criteria: Many[Text] = ()

    @property
    def needs_judge(self) -> bool:
        """Whether something here can be decided only by a judge."""
        return bool(self.criteria)


class JudgedGoals(Judged):
    """What can be judged only of a whole conversation."""


class JudgeSettings(Written):
    """What is judged of every scenario, and how."""
