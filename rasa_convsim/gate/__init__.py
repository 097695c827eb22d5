"""From runs to verdicts, and from verdicts to the exit code."""

from rasa_convsim.gate.regressions import BaselineGate
from rasa_convsim.gate.summary import INTERRUPTED, read_baseline, summarise
from rasa_convsim.gate.verdicts import Standing, exit_code, is_settled

__all__ = ["INTERRUPTED", "BaselineGate", "Standing", "exit_code", "is_settled", "read_baseline", "summarise"]
