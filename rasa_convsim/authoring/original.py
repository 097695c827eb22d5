"""A saved run, read back as the scenario that it played."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.checks import Assertion
from rasa_convsim.conversation import Turn
from rasa_convsim.errors import UsageError
from rasa_convsim.files import Document
from rasa_convsim.results import RunResult
from rasa_convsim.scenario import Scenario, Step, variants_of
from rasa_convsim.scenario.models import Goals
from rasa_convsim.scenario.placeholders import filled
from rasa_convsim.scenario.setup import Stub

_FREE_MAPS = ("initial_slots", "metadata", "arguments", "value", "stub_custom_actions")
"""Their keys are the user's own, so a name such as `matches` says nothing of the value."""


@dataclass(frozen=True)
class OriginalRun:
    """A run, with its scenario both parsed and as written. Its variant's facts are filled in."""

    run: RunResult
    scenario: Scenario
    written: Mapping[str, Any]

    @classmethod
    def of(cls, run: RunResult, source: Path) -> "OriginalRun":
        variants = variants_of(Document(source, run.scenario, {}).parse(Scenario, None))
        scenario = next((each.scenario for each in variants if each.name == run.variant), None)
        if scenario is None:
            raise UsageError(f'the run is of the variant "{run.variant}", which its own scenario does not have')
        return cls(
            run, scenario, _filled(Scenario.spelt_out(run.scenario), scenario.user.facts if scenario.user else {})
        )

    @property
    def turns(self) -> tuple[Turn, ...]:
        """The turns in which the user spoke."""
        return self.run.transcript[1:]

    def part(self, step: int | None) -> tuple[Step | Goals, Mapping[str, Any]]:
        """A step, counted from 1, or with None the goals."""
        if step is None:
            return self.scenario.goals, self.written.get("goals") or {}
        return self.scenario.steps[step - 1], self.written["steps"][step - 1]

    def assertions(self, step: int | None) -> Iterator[tuple[Assertion, Any]]:
        parsed, written = self.part(step)
        return zip(parsed.assertions, written.get("assertions") or (), strict=True)

    def turns_of(self, step: int) -> list[Turn]:
        """The turns that a step's checks saw; of a generated step, only the last wording."""
        own = [turn for turn in self.turns if turn.user and turn.user.step == step]
        return own if self.scenario.steps[step - 1].simulate else own[-1:]

    def was_reworded(self, turn: Turn) -> bool:
        """Whether it is a generated turn in whose place another wording was tried."""
        return turn.user is not None and turn.user.step is not None and turn not in self.turns_of(turn.user.step)

    def setup(self, settings_stubs: Mapping[str, Stub]) -> dict[str, Any]:
        """The settings' stubs for this scenario alone go by its slug, which a pin does not share."""
        setup = {key: value for key, value in (self.written.get("setup") or {}).items() if value}
        prefix = f"{self.run.scenario_slug}::"
        own = {
            name.removeprefix(prefix): stub.model_dump(mode="json", exclude_defaults=True)
            for name, stub in settings_stubs.items()
            if name.startswith(prefix)
        }
        return {**setup, "stub_custom_actions": {**own, **setup.get("stub_custom_actions", {})}} if own else setup


def _filled(data: Any, facts: Mapping[str, Any], key: str = "") -> Any:
    if isinstance(data, dict) and key not in _FREE_MAPS:
        return {name: _filled(item, facts, name) for name, item in data.items()}
    if isinstance(data, list):
        return [_filled(item, facts, key) for item in data]
    return filled(data, facts, key)
