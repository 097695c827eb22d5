"""Result models and their files."""

from rasa_convsim.results.folder import ResultsFolder, read_result
from rasa_convsim.results.manifest import Manifest, Policy
from rasa_convsim.results.run import CheckResult, Ending, EndReason, Finding, Outcome, RunId, RunResult
from rasa_convsim.results.secrets import Secrets
from rasa_convsim.results.suite import RunSummary, ScenarioResult, SuiteResult, Verdict

__all__ = [
    "CheckResult",
    "EndReason",
    "Ending",
    "Finding",
    "Manifest",
    "Outcome",
    "Policy",
    "ResultsFolder",
    "RunId",
    "RunResult",
    "RunSummary",
    "ScenarioResult",
    "Secrets",
    "SuiteResult",
    "Verdict",
    "read_result",
]
