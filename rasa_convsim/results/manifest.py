"""What a suite set out to do. It is written before any run, and holds all that the gate needs besides the runs."""

from typing import Literal

from pydantic import Field

from rasa_convsim.results.run import RunId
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


class ScenarioNotes(Record):
    """What the gate and the reports know of a scenario, whether or not it gets to run."""

    name: str | None = None
    file: str | None = None
    deterministic: bool = False
    """Scripted, unjudged, and on an assistant with no LLM."""
    known_failure: str | None = None
    known_checks: tuple[str, ...] = ()
    """The checks that are known to fail; any, if none is named."""
    conditions: dict[str, str] = Field(default_factory=dict)
    """What bears on its pass rate besides its file and the assistant, such as who plays and who judges."""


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

    @property
    def counted(self) -> int:
        return self.passed + self.failed


class Baseline(Record):
    """Earlier results, kept here so that the verdict can be derived again without them."""

    source: str
    scenarios: dict[str, Tally]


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
    shard: Shard | None = None
    filtered: bool = False
    """Only some scenarios were asked for, so the absence of others means nothing."""
    scenario_hashes: dict[str, str]
    scenarios: dict[str, ScenarioNotes] = Field(default_factory=dict)
    inventory: dict[str, tuple[str, ...]] = Field(default_factory=dict)
    """The assistant's parts by kind, against which coverage is counted."""
    settings_hash: str
    model: str | None = None
    model_id: str | None = None
    code_hash: str | None = None
    url: str | None = None
    """The server on which the conversations took place."""
    rasa_version: str | None = None
    baseline: Baseline | None = None
    warnings: tuple[str, ...] = ()

    def notes(self, slug: str) -> ScenarioNotes:
        return self.scenarios.get(slug, ScenarioNotes())
