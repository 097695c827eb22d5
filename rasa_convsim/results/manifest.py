"""What a suite set out to do. It is written before any run, and holds all that the gate needs besides the runs."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, Literal

from pydantic import Field

from rasa_convsim.results.exploration import Exploration
from rasa_convsim.results.repeat import Repeat
from rasa_convsim.results.run import Outcome, RunId, RunResult
from rasa_convsim.results.sources import Sources
from rasa_convsim.values import Record


class Policy(Record):
    """The choices on which the gate depends."""

    strict: bool = False
    assertions_only: bool = False
    offline_only: bool = False
    """`--user offline` was asked for, rather than fallen back on."""
    min_pass_rate: float | None = None
    min_coverage: float | None = None
    stop_early: bool = False
    fail_on_change: bool = False


class ScenarioNotes(Record):
    """What the gate and the reports know of a scenario, whether or not it gets to run."""

    name: str | None = None
    file: str | None = None
    deterministic: bool = False
    """Nothing is left to chance: no live LLM or function of the team's plays or judges, and the assistant has none."""
    extendable: bool = False
    """The suite makes more runs of it while its comparison with the baseline is in doubt."""
    known_failure: str | None = None
    known_checks: tuple[str, ...] = ()
    """The checks that are known to fail; any, if none is named."""
    conditions: dict[str, str] = Field(default_factory=dict)
    """What bears on its pass rate besides its file and the assistant, such as who plays and who judges."""

    @property
    def excuse(self) -> tuple[str, ...]:
        """Its `known_failure` whole: the reason, then the checks."""
        return (self.known_failure, *self.known_checks) if self.known_failure else ()


class BriefRun(Record):
    """What a comparison needs of a run."""

    variant: str = ""
    index: int
    attempt: int = 1
    outcome: Outcome
    failures: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The messages of each check that failed. A judge's prose is left out, since it never repeats."""
    began: datetime | None = None
    """Kept where it failed, since a message may hold that day's date."""

    @classmethod
    def of(cls, run: RunResult) -> "BriefRun":
        judged = {check.label for check in run.checks_of("criterion")}
        failures: dict[str, tuple[str, ...]] = {}
        for each in run.failures:
            failures[each.key] = () if each.check in judged else (*failures.get(each.key, ()), each.message)
        return cls(
            variant=run.variant,
            index=run.run_index,
            attempt=run.attempt,
            outcome=run.outcome,
            failures=failures,
            began=run.began if failures else None,
        )

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def counts(self) -> bool:
        return self.outcome in ("passed", "failed", "exhausted")


class Tally(Record):
    """A scenario's counted runs."""

    scenario_hash: str = ""
    conditions: dict[str, str] = Field(default_factory=dict)
    deterministic: bool = False
    passed: int = 0
    failed: int = 0
    """Exhausted runs included."""
    by_check: dict[str, int] = Field(default_factory=dict)
    """In how many runs each check failed."""
    crashes: tuple[str, ...] = ()
    checks: int = 0
    """How many checks the scenario has."""
    excuse: tuple[str, ...] = ()
    runs: tuple[BriefRun, ...] = ()

    @property
    def counted(self) -> int:
        return self.passed + self.failed


class Baseline(Record):
    """Earlier results, kept here so that the verdict can be derived again without them."""

    source: str
    scenarios: dict[str, Tally]
    seed: int | None = None
    sources: Sources = Field(default_factory=Sources)

    def runs_of(self, run: RunId) -> list[BriefRun]:
        """Its counted runs of this run's scenario and variant."""
        tally = self.scenarios.get(run.slug)
        return [each for each in tally.runs if each.variant == run.variant] if tally else []

    def has(self, run: RunId) -> bool:
        return any(each.index == run.index for each in self.runs_of(run))


class ExtraRun(Record):
    """A run that was added to the plan to settle a comparison."""

    run: RunId
    repeats: RunId | None = None
    """The run whose seed it has, if it is there to confirm that one's failure."""


class Shard(Record):
    """One part of a suite that is split over machines."""

    index: int
    count: int
    suite: tuple[RunId, ...]
    """The runs of all parts."""


class Manifest(Record):
    """The planned runs, and hashes of what they depend on."""

    format_version: Literal[1] = 1
    created: str
    convsim_version: str
    seed: int
    policy: Policy
    runs: tuple[RunId, ...]
    """Extra runs included."""
    extra_runs: tuple[ExtraRun, ...] = ()
    shard: Shard | None = None
    filtered: bool = False
    """Only some scenarios were asked for, so the absence of others means nothing."""
    scenario_hashes: dict[str, str]
    scenarios: dict[str, ScenarioNotes] = Field(default_factory=dict)
    inventory: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The assistant's parts by kind, against which coverage is counted."""
    initial_values: dict[str, Any] = Field(default_factory=dict)
    """The `initial_value` of each slot that has one."""
    flags: Repeat | None = None
    settings_hash: str
    model: str | None = None
    model_id: str | None = None
    code_hash: str | None = None
    url: str | None = None
    """The server on which the conversations took place."""
    rasa_version: str | None = None
    sources: Sources = Field(default_factory=Sources)
    masks: tuple[str, ...] = ()
    """The setting `replay_masks`."""
    baseline: Baseline | None = None
    exploration: Exploration | None = None
    """What `explore` found, where the runs are its own. Then this decides the verdict, and the runs do not."""
    warnings: tuple[str, ...] = ()

    @property
    def planned_runs(self) -> tuple[RunId, ...]:
        """The runs that were planned from the start."""
        extra = {each.run for each in self.extra_runs}
        return tuple(run for run in self.runs if run not in extra) if extra else self.runs

    @property
    def baseline_counts(self) -> dict[str, tuple[str, int, int]]:
        """What every release has kept of a baseline, by which two can be told apart."""
        tallies = self.baseline.scenarios if self.baseline else {}
        return {slug: (each.scenario_hash, each.passed, each.failed) for slug, each in tallies.items()}

    @property
    def repeat(self) -> Repeat:
        """How to repeat a run. The first release kept no flags, but some follow from the rest."""
        policy = self.policy
        known = {"url": self.url, "assertions_only": policy.assertions_only, "strict": policy.strict or None}
        return self.flags or Repeat.of({**known, "user": "offline" if policy.offline_only else None})

    def with_extra(self, extra_runs: Sequence[ExtraRun]) -> "Manifest":
        """A copy that plans these runs too."""
        runs = (*self.runs, *(each.run for each in extra_runs))
        return self.model_copy(update={"runs": runs, "extra_runs": (*self.extra_runs, *extra_runs)})

    def notes(self, slug: str) -> ScenarioNotes:
        return self.scenarios.get(slug, ScenarioNotes())
