"""From runs to verdicts, and from verdicts to the exit code."""

from rasa_convsim.gate.verdicts import INTERRUPTED, exit_code, judge_scenario, summarise

__all__ = ["INTERRUPTED", "exit_code", "judge_scenario", "summarise"]
