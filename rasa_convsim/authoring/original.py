"""A saved run, read back as the scenario that it played."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import present
from rasa_convsim.checks import Assertion
from rasa_convsim.conversation import Turn
from rasa_convsim.errors import UsageError
from rasa_convsim.files import Document
from rasa_convsim.results import CheckResult, Finding, RunResult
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

    def entries(self, step: int | None, key: str) -> list[tuple[Any, Any]]:
        """The checks that a step or the goals list under the key, both parsed and as written."""
        parsed, written = self.part(step)
        return list(zip(getattr(parsed, key, ()), written.get(key) or (), strict=True))

    def result_of(self, failure: Finding) -> CheckResult | None:
        """None for a failure that is no check's, such as a crash."""
        return next((c for c in self.run.checks if (c.label, c.step) == (failure.check, failure.step)), None)

    def failed_assertions(self, failures: Sequence[Finding]) -> list[Assertion]:
        """The assertions behind failures of one step, or of the goals."""
        labels = {each.check for each in failures}
        return [each for each in self.part(failures[0].step)[0].assertions if each.label in labels]

    def failed_checks(self, failures: Sequence[Finding]) -> dict[str, Any]:
        """The checks of every kind behind them, as they are written."""
        step, labels = failures[0].step, {each.check for each in failures}
        part, written = self.part(step)
        measured = any(check.kind == "threshold" and check.label in labels for check in self.run.checks)
        return present(
            assertions=[data for each, data in self.entries(step, "assertions") if each.label in labels],
            expected_tools=[data for each, data in self.entries(step, "expected_tools") if each.label in labels],
            criteria=[text.strip() for text in part.criteria if text.strip() in labels],
            expected_answer=any(label.startswith("expected_answer(") for label in labels) and part.expected_answer,
            thresholds=measured and written.get("thresholds"),
        )

    def turns_of(self, step: int | None) -> list[Turn]:
        """The turns that a step's checks saw; of a generated step, only the last wording."""
        own = [turn for turn in self.turns if step and turn.user and turn.user.step == step]
        return own if step and self.scenario.steps[step - 1].simulate else own[-1:]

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
