"""Scenario files as pytest's tests."""

import io
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import pytest
from rich.console import Console

from rasa_convsim.errors import ConvsimError
from rasa_convsim.files import read_yaml
from rasa_convsim.integrations.pytest_session import Worker
from rasa_convsim.reports.terminal import show_suite
from rasa_convsim.reports.words import one_line
from rasa_convsim.results import Repeat, Secrets, SuiteResult


class ScenarioCollector(pytest.File):
    """A scenario file, which is one test. Its faults show when that is run, so they stop no other."""

    def __init__(self, *, worker: Callable[[], Worker], **node: Any) -> None:
        super().__init__(**node)
        self.worker = worker

    def collect(self) -> Iterator[pytest.Item]:
        item = ScenarioItem.from_parent(self, name=self.path.stem)
        item.add_marker("convsim")
        item.extra_keyword_matches.update(_tags(self.path))
        yield item


class ScenarioItem(pytest.Item):
    """All runs of one scenario, put to the gate."""

    _suite: SuiteResult

    def setup(self) -> None:
        """The runs are made here, since only trouble in a setup is an error to pytest and not a failure."""
        assert isinstance(self.parent, ScenarioCollector)
        try:
            self._suite = self.parent.worker().run_scenario(self.path)
        except ConvsimError as error:
            raise pytest.fail.Exception(f"No verdict: {Secrets().hidden(str(error))}", pytrace=False) from None
        [scenario] = self._suite.scenarios
        if scenario.verdict == "no_verdict":
            pytest.fail(f"No verdict: {one_line(scenario.reason or '')}\n{_shown(self._suite)}", pytrace=False)

    def runtest(self) -> None:
        [scenario] = self._suite.scenarios
        if scenario.verdict == "skipped":
            pytest.skip(scenario.reason or "")
        if scenario.verdict == "known_failure":
            pytest.xfail(scenario.reason or "")
        if not scenario.passed:
            pytest.fail(_shown(self._suite).strip(), pytrace=False)
        for caution in dict.fromkeys(self._cautions()):
            warnings.warn_explicit(one_line(caution), UserWarning, str(self.path), 1)

    def _cautions(self) -> Iterator[str]:
        assert isinstance(self.parent, ScenarioCollector)
        [scenario] = self._suite.scenarios
        yield from filter(None, (*self._suite.warnings, scenario.reason))
        yield from (f"{each.check}: {each.message}" for run in scenario.runs for each in run.warnings)
        if self._suite.unjudged_criteria and not self.parent.worker().options.assertions_only:
            yield "its criteria were not judged; set evaluation.llm, or the option assertions_only"

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


def _tags(path: Path) -> list[str]:
    try:
        scenario = read_yaml(path).data["scenario"]
        tags = scenario.get("tags") or []
        return [str(tag) for tag in (*(tags if isinstance(tags, list) else [tags]), scenario.get("type")) if tag]
    except (ConvsimError, AttributeError, KeyError, TypeError):
        return []


def _shown(suite: SuiteResult) -> str:
    text = io.StringIO()
    show_suite(Console(file=text, color_system=None, highlight=False, markup=False, emoji=False), suite, Repeat())
    return text.getvalue()
