"""The pytest plugin. Every pytest loads it, so until it is used it needs neither our other modules nor pytest 7."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from rasa_convsim.integrations.pytest_chat import Chat
    from rasa_convsim.integrations.pytest_session import Worker

_STATE = "rasa_convsim_state"


def pytest_addoption(parser: pytest.Parser) -> None:
    collects = "Collect the files in eval/scenarios, and YAML files that are named, as tests."
    sets = "A flag of `rasa-convsim test` as NAME=VALUE, such as runs=3."
    group = parser.getgroup("rasa-convsim")
    group.addoption("--convsim", action="store_true", help=collects)
    group.addoption("--convsim-option", action="append", default=[], metavar="NAME=VALUE", help=sets)
    parser.addini("convsim", collects, type="bool", default=False)
    parser.addini("convsim_options", sets, type="linelist")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "convsim: a scenario file of rasa-convsim")
    state = _State(config)
    config.pluginmanager.register(state, _STATE)
    if config.getoption("convsim") or config.getini("convsim"):
        _require_pytest_7()
        config.pluginmanager.register(_Collection(state))
    if config.getoption("convsim_option"):
        state.worker()  # A wrong option stops the run here, and not in each test.


@pytest.fixture
def convsim(request: pytest.FixtureRequest) -> Iterator[Callable[..., Chat]]:
    """Begins a conversation with the Rasa assistant: `chat = convsim(initial_slots={...})`."""
    state = request.config.pluginmanager.get_plugin(_STATE)
    assert isinstance(state, _State)
    worker = state.worker()
    from rasa_convsim.integrations.pytest_chat import Chats

    chats = Chats(worker, request.path, getattr(request.node, "originalname", "test"))
    yield chats.start
    chats.close()


class _State:
    """What the plugin keeps for one pytest run."""

    def __init__(self, config: pytest.Config) -> None:
        own = f"pytest_{time.strftime('%Y-%m-%d_%H-%M-%S')}_{os.getpid()}"
        self._config = config
        self._label: str = getattr(config, "workerinput", {}).get("convsim_label", own)
        self._worker: Worker | None = None

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        """The workers of pytest-xdist share one folder of results."""
        node.workerinput["convsim_label"] = self._label

    def worker(self) -> Worker:
        """This process's worker, which is started on first use."""
        if self._worker is None:
            _require_pytest_7()
            from rasa_convsim.integrations.pytest_session import Worker, options_of

            self._worker = Worker(options_of(self._config), self._label)
            self._config.add_cleanup(self._worker.close)
        return self._worker


class _Collection:
    """Collects scenario files. It is registered only when asked for, since pytest 6 refuses this hook's arguments."""

    def __init__(self, state: _State) -> None:
        self._state = state

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
        if file_path.suffix.lower() not in (".yml", ".yaml") or file_path.stem.lower().endswith("conftest"):
            return None
        in_suite = any(folder.parts[-2:] == ("eval", "scenarios") for folder in file_path.parents)
        if not (in_suite or parent.session.isinitpath(file_path)):
            return None
        from rasa_convsim.integrations.pytest_scenarios import ScenarioCollector

        return ScenarioCollector.from_parent(parent, path=file_path, worker=self._state.worker)


def _require_pytest_7() -> None:
    if int(pytest.__version__.partition(".")[0]) < 7:
        raise pytest.UsageError(
            f"rasa-convsim needs pytest 7 or later, and this is {pytest.__version__}; "
            "upgrade it, or run `rasa-convsim test`"
        )
