"""Who rules on criteria and scores metrics."""

from rasa_convsim.judge.answers import Criterion, JudgeRequest, JudgeResponse, Ruling, Score
from rasa_convsim.judge.judge import Judge

__all__ = ["Criterion", "Judge", "JudgeRequest", "JudgeResponse", "Ruling", "Score"]
