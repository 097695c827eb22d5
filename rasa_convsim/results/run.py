"""One run, whole. Its JSON has Rasa's keys, plus ours."""

import hashlib
import json
from datetime import datetime, timezone
from statistics import fmean
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, computed_field

from rasa_convsim.conversation import Conversation, Turn
from rasa_convsim.judge.customer_review import CustomerReview
from rasa_convsim.llm import Usage
from rasa_convsim.results.assessment import Assessment
from rasa_convsim.results.checks import CheckResult, Finding
from rasa_convsim.results.measures import Measures
from rasa_convsim.values import Record

Outcome = Literal["passed", "failed", "exhausted", "invalid", "error", "skipped"]

UNDER_STRICT = "strict, and"
"""How the reason of a run begins that would pass without `--strict`."""

EndReason = Literal[
    "no_user",
    "no_judge",
    "user_done",
    "stop_condition",
    "user_gave_up",
    "script_done",
    "step_failed",
    "session_ended",
    "turn_budget",
    "crash",
    "broken_role",
    "outage",
    "provider_error",
]


def _one_part(name: str) -> str:
    # Results are passed between machines, and their names become paths.
    if name in (".", "..") or {"/", "\\", "\0"} & set(name):
        raise ValueError("not a folder's name")
    return name


FolderName = Annotated[str, AfterValidator(_one_part)]


class RunId(Record):
    """What tells one run from every other."""

    slug: FolderName
    variant: FolderName = ""
    index: int
    """From 1."""
    attempt: int = 1

    def seed(self, suite_seed: int) -> int:
        """The same in every process and on every machine, whatever else is run."""
        key = json.dumps([suite_seed, self.slug, self.variant, self.index, self.attempt])
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4], "big")


class Ending(Record):
    """Why the conversation ended, or never began."""

    reason: EndReason
    detail: str = ""


class BackendReading(Record):
    """What a function that reads the team's backend returned."""

    before: Any
    after: Any


class RunResult(Record):
    """All that is known of one run."""

    format_version: Literal[1] = 1
    scenario_slug: FolderName
    variant: FolderName = ""
    variant_labels: dict[str, str] = Field(default_factory=dict)
    run_index: int
    attempt: int = 1
    replaced: bool = False
    """It was invalid, and a further attempt stands in its place."""
    seed: int
    timestamp: str
    duration_s: float
    conversation_id: str
    rasa_inspector_url: str | None = None
    """The conversation in Rasa's own Inspector, where a server holds it and serves that page."""
    user: Literal["scripted", "offline", "llm", "custom"] | None = None
    outcome: Outcome
    reason: str | None = None
    """Why the outcome is `skipped`, `invalid` or `error`."""
    ending: Ending
    failures: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()
    checks: tuple[CheckResult, ...] = ()
    criteria_error: str | None = None
    assessment: Assessment | None = None
    user_review: CustomerReview | None = None
    """Whether an LLM-played user kept to its brief; None where nothing called for a review."""
    measures: Measures = Field(default_factory=Measures)
    usage: Usage = Field(default_factory=Usage)
    scenario: dict[str, Any]
    """As it stood in its file."""
    transcript: tuple[Turn, ...] = ()
    events: tuple[dict[str, Any], ...] = ()
    backend: dict[str, BackendReading] = Field(default_factory=dict)
    """By the function and its arguments."""

    @property
    def id(self) -> RunId:
        return RunId(slug=self.scenario_slug, variant=self.variant, index=self.run_index, attempt=self.attempt)

    @property
    def worked_round(self) -> bool:
        """Whether it is invalid because its user worked round a fault of the assistant."""
        return self.outcome == "invalid" and self.user_review is not None and self.user_review.verdict == "provoked"

    @property
    def place(self) -> str:
        """Its name among its variant's runs. The attempt that counts has the plain one."""
        return f"{self.run_index}.{self.attempt}" if self.replaced else str(self.run_index)

    @property
    def anchor(self) -> str:
        """Its place in the report, such as `transfer/2`."""
        return "/".join(filter(None, (self.scenario_slug, self.variant, self.place)))

    @property
    def name(self) -> str:
        return str(self.scenario.get("name", self.scenario_slug))

    @property
    def began(self) -> datetime:
        return datetime.fromisoformat(self.timestamp.replace("Z", "+00:00"))

    @property
    def conversation(self) -> Conversation:
        return Conversation(self.transcript, {call: (it.before, it.after) for call, it in self.backend.items()})

    @property
    def evidence(self) -> Conversation:
        """The conversation without a turn that an outage cut short, which says nothing of the assistant."""
        return Conversation(self.transcript[:-1]) if self.ending.reason == "outage" else self.conversation

    @property
    def metrics(self) -> dict[str, float]:
        """Every score by its name, judged or counted."""
        judged = {metric.name: metric.score for metric in self.assessment.metrics} if self.assessment else {}
        tools = {f"tool_{name}": score for name, score in self.measures.tools or ()}
        counted = {"efficiency": self.measures.efficiency, "retention": self.measures.retention, **tools}
        return judged | {name: score for name, score in counted.items() if score is not None}

    def checks_of(self, kind: str) -> list[CheckResult]:
        return [check for check in self.checks if check.kind == kind]

    @computed_field
    def eval_passed(self) -> bool:
        return self.outcome == "passed"

    @computed_field
    def task_completion(self) -> bool | None:
        return self.assessment.task_completion if self.assessment else None

    @computed_field
    def scale_metrics(self) -> dict[str, float] | None:
        return self.assessment.scale_metrics or None if self.assessment else None

    @computed_field
    def criteria(self) -> list[dict[str, Any]]:
        return self._listed("criterion")

    @computed_field
    def assertions(self) -> list[dict[str, Any]]:
        return self._listed("assertion")

    @computed_field
    def criteria_summary(self) -> dict[str, Any] | None:
        return self._counted("criterion")

    @computed_field
    def assertions_summary(self) -> dict[str, Any] | None:
        return self._counted("assertion")

    @computed_field
    def latency(self) -> dict[str, Any]:
        times = {turn.number: turn.latency_ms for turn in self.transcript if turn.user and turn.latency_ms is not None}
        return {
            "per_turn": [{"turn": n, "ttft_ms": None, "turn_latency_ms": ms, "gaps_ms": []} for n, ms in times.items()],
            "avg_ttft_ms": None,
            "avg_turn_latency_ms": round(fmean(times.values()), 1) if times else None,
            "avg_gap_ms": None,
        }

    def passes(self, check: CheckResult) -> bool:
        """Whether the check counted as passed; a weak pass under `--strict` did not."""
        failed = any((each.check, each.message) == (check.label, check.message) for each in self.failures)
        return check.status == "holds" and not failed

    def _listed(self, kind: str) -> list[dict[str, Any]]:
        return [
            {"index": index, kind: check.label, "passed": self.passes(check)}
            for index, check in enumerate(self.checks_of(kind))
        ]

    def _counted(self, kind: str) -> dict[str, Any] | None:
        passes = [self.passes(check) for check in self.checks_of(kind)]
        return {"passed": sum(passes), "total": len(passes), "all_passed": all(passes)} if passes else None


def timestamp() -> str:
    """Now, as Rasa's results write it."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
