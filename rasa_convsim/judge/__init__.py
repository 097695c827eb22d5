"""Who rules on criteria."""

from rasa_convsim.judge.criteria import Judge, Ruling

__all__ = ["Judge", "Ruling"]
