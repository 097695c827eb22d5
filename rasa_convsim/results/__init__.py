"""Result models and their files."""

from rasa_convsim.results.assessment import Assessment
from rasa_convsim.results.checks import CheckResult, Finding
from rasa_convsim.results.folder import ResultsFolder, read_result
from rasa_convsim.results.manifest import Manifest, Policy
from rasa_convsim.results.measures import Measures
from rasa_convsim.results.run import Ending, EndReason, Outcome, RunId, RunResult, timestamp
from rasa_convsim.results.secrets import Secrets
from rasa_convsim.results.suite import RunSummary, ScenarioResult, SuiteResult, Verdict

__all__ = [
    "Assessment",
    "CheckResult",
    "EndReason",
    "Ending",
    "Finding",
    "Manifest",
    "Measures",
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
    "timestamp",
]
