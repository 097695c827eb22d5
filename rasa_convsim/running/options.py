"""What a caller may ask for."""

from pathlib import Path
from typing import Literal

from pydantic import PositiveFloat, PositiveInt

from rasa_convsim.values import Many, Written


class Options(Written):
    """The flags of `rasa-convsim test`. One that is left at None takes its value from `eval/conftest.yml`."""

    scenarios: Many[str | Path] = ()
    """Files, folders or slugs; by default everything in `eval/scenarios/`."""
    tags: Many[str] = ()

    project: Path | None = None
    model: Path | None = None
    train: bool = False
    turn_timeout: PositiveFloat | None = None

    user: Literal["llm", "offline"] | None = None
    user_model: str | None = None
    judge_model: str | None = None
    assertions_only: bool = False

    runs: PositiveInt | None = None
    parallel: PositiveInt | None = None
    seed: int | None = None

    strict: bool | None = None

    name: str | None = None
    results: Path | None = None
    verbose: bool = False
    """Show Rasa's own logs, on stderr."""
