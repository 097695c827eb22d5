"""Who rules on criteria and scores metrics."""

from rasa_convsim.judge.answers import Criterion, Docket, Opinion, Ruling, Score
from rasa_convsim.judge.judge import Judge

__all__ = ["Criterion", "Docket", "Judge", "Opinion", "Ruling", "Score"]
