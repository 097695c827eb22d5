"""One run, and a suite of runs. Nothing here prints."""

from rasa_convsim.running.options import Options
from rasa_convsim.running.plan import Plan, make_plan
from rasa_convsim.running.progress import Notice, Progress, RunEnded, Started, Status

__all__ = ["Notice", "Options", "Plan", "Progress", "RunEnded", "Started", "Status", "make_plan"]
