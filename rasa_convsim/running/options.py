"""What a caller may ask for."""

from pathlib import Path
from typing import Literal

from rasa_convsim.running.assistant_setup import TargetOptions
from rasa_convsim.running.providers import ProviderOptions
from rasa_convsim.scenario.gated import PassRate
from rasa_convsim.values import Count, Many


class RunOptions(TargetOptions, ProviderOptions):
    """The flags of every command that plays scenarios. One left at None takes its value from `eval/conftest.yml`."""

    user: Literal["llm", "offline"] | None = None
    assertions_only: bool = False
    strict: bool | None = None


class Options(RunOptions):
    """The flags of `rasa-convsim test`."""

    scenarios: Many[str | Path] = ()
    """Files, folders or slugs; by default everything in `eval/scenarios/`."""
    tags: Many[str] = ()
    last_failed: bool = False
    shard: str | None = None

    runs: Count | None = None
    parallel: Count | None = None
    workers: Count | None = None
    seed: int | None = None

    min_pass_rate: PassRate | None = None
    min_coverage: PassRate | None = None
    stop_early: bool | None = None
    baseline: Path | None = None
    fail_on_change: bool = False

    name: str | None = None
    results: Path | None = None
    resume: bool = False
    junit: Path | None = None

    @property
    def filtered(self) -> bool:
        """Whether only some scenarios are asked for."""
        return bool(self.scenarios or self.tags or self.last_failed)
