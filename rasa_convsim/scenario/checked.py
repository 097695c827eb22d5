"""The keys that say what is checked with no LLM."""

from typing import Any, Literal

from pydantic import Field

from rasa_convsim.checks import AnyAssertion
from rasa_convsim.checks.detectors import ALL_DETECTORS, DETECTORS
from rasa_convsim.checks.expected_tools import ExpectedTool
from rasa_convsim.values import UserInput

Severity = Literal["fail", "warn", "off"]


class Detectors(UserInput):
    """What each detector's finding does to a run. One word speaks for all, but never makes `paused` fail."""

    asked_again: Severity | None = None
    loop: Severity | None = None
    silence: Severity | None = None
    fallback: Severity | None = None
    placeholder: Severity | None = None
    paused: Severity | None = None

    @classmethod
    def spelt_out(cls, data: Any) -> Any:
        if isinstance(data, str) and data not in ("fail", "warn", "off"):
            raise ValueError(f'"detectors" takes fail, warn or off, or a map such as "{{loop: fail}}", not "{data}"')
        return dict.fromkeys(ALL_DETECTORS if data == "off" else DETECTORS, data) if isinstance(data, str) else data


class Checked(UserInput):
    """A step's or a scenario's assertions."""

    assertions: tuple[AnyAssertion, ...] = ()


class CheckedGoals(Checked):
    """What can be checked only of a whole conversation."""

    expected_tools: tuple[ExpectedTool, ...] = ()
    detectors: Detectors = Field(default_factory=Detectors)


class CheckSettings(UserInput):
    """What is checked of every scenario."""

    detectors: Detectors = Field(default_factory=Detectors)
