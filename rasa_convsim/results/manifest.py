"""What a suite set out to do. It is written before any run, so that a missing run can be noticed."""

from typing import Literal

from rasa_convsim.results.run import RunId
from rasa_convsim.values import Value


class Policy(Value):
    """The choices on which the gate depends."""

    strict: bool = False
    assertions_only: bool = False
    offline_only: bool = False
    """`--user offline` was asked for, rather than fallen back on."""


class Manifest(Value):
    """The planned runs, and hashes of what they depend on."""

    format_version: Literal[1] = 1
    created: str
    convsim_version: str
    seed: int
    policy: Policy
    runs: tuple[RunId, ...]
    scenario_hashes: dict[str, str]
    settings_hash: str
    model: str | None = None
    model_id: str | None = None
    rasa_version: str | None = None
    warnings: tuple[str, ...] = ()
