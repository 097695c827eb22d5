"""Result models and their files."""

from rasa_convsim.results.assessment import Assessment
from rasa_convsim.results.behaviour import BehaviourChange, BehaviourDiff, ChangedRun, Twin
from rasa_convsim.results.checks import CheckResult, Finding
from rasa_convsim.results.folder import ResultsFolder, read_result
from rasa_convsim.results.manifest import Baseline, BriefRun, ExtraRun, Manifest, Policy, ScenarioNotes, Shard, Tally
from rasa_convsim.results.measures import Measures
from rasa_convsim.results.repeat import Repeat
from rasa_convsim.results.run import Ending, EndReason, Outcome, RunId, RunResult, timestamp
from rasa_convsim.results.secrets import Secrets
from rasa_convsim.results.suite import Cause, Change, Rate, RunSummary, ScenarioResult, SuiteResult, Verdict

__all__ = [
    "Assessment",
    "Baseline",
    "BehaviourChange",
    "BehaviourDiff",
    "BriefRun",
    "Cause",
    "Change",
    "ChangedRun",
    "CheckResult",
    "EndReason",
    "Ending",
    "ExtraRun",
    "Finding",
    "Manifest",
    "Measures",
    "Outcome",
    "Policy",
    "Rate",
    "Repeat",
    "ResultsFolder",
    "RunId",
    "RunResult",
    "RunSummary",
    "ScenarioNotes",
    "ScenarioResult",
    "Secrets",
    "Shard",
    "SuiteResult",
    "Tally",
    "Twin",
    "Verdict",
    "read_result",
    "timestamp",
]
