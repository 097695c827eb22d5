"""The pytest plugin. Every pytest loads it, so it imports the rest of the package only once it is used."""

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

_WORKER: pytest.StashKey[Worker] = pytest.StashKey()
_LABEL: pytest.StashKey[str] = pytest.StashKey()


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
    own = f"pytest_{time.strftime('%Y-%m-%d_%H-%M-%S')}_{os.getpid()}"
    config.stash[_LABEL] = getattr(config, "workerinput", {}).get("convsim_label", own)
    if config.getoption("convsim_option"):
        _worker(config)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """The workers of pytest-xdist share one folder of results."""
    node.workerinput["convsim_label"] = node.config.stash[_LABEL]


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    config = parent.config
    if file_path.suffix.lower() not in (".yml", ".yaml") or not (
        config.getoption("convsim") or config.getini("convsim")
    ):
        return None
    in_suite = any(folder.parts[-2:] == ("eval", "scenarios") for folder in file_path.parents)
    if file_path.stem.lower().endswith("conftest") or not (in_suite or parent.session.isinitpath(file_path)):
        return None
    from rasa_convsim.integrations.pytest_scenarios import ScenarioCollector

    return ScenarioCollector.from_parent(parent, path=file_path, worker=lambda: _worker(config))


@pytest.fixture
def convsim(request: pytest.FixtureRequest) -> Iterator[Callable[..., Chat]]:
    """Begins a conversation with the Rasa assistant: `chat = convsim(initial_slots={...})`."""
    from rasa_convsim.integrations.pytest_chat import Chats

    chats = Chats(_worker(request.config), request.path, getattr(request.node, "originalname", "test"))
    yield chats.start
    chats.close()


def _worker(config: pytest.Config) -> Worker:
    if _WORKER not in config.stash:
        from rasa_convsim.errors import UsageError
        from rasa_convsim.integrations.pytest_session import Worker, read_options

        try:
            settings = read_options(config.getini("convsim_options"), config.rootpath)
            flags = read_options(config.getoption("convsim_option"), config.invocation_params.dir)
        except UsageError as error:
            raise pytest.UsageError(f"rasa-convsim's options: {error}") from None
        options = settings.model_copy(update={name: getattr(flags, name) for name in flags.model_fields_set})
        config.stash[_WORKER] = worker = Worker(options, config.stash[_LABEL])
        config.add_cleanup(worker.close)
    return config.stash[_WORKER]
