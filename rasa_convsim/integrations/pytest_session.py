"""What one pytest process keeps from test to test: its options, an event loop and the assistant."""

import asyncio
import hashlib
import tempfile
import threading
from collections.abc import AsyncIterator, Coroutine, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any, TypeVar

import pytest
from filelock import FileLock
from pydantic import ValidationError

from rasa_convsim.api.suites import run_suite
from rasa_convsim.assistants import Assistant, Target
from rasa_convsim.assistants.connection import is_in_process
from rasa_convsim.assistants.models import newest_model
from rasa_convsim.errors import AssistantUnavailable, UsageError
from rasa_convsim.files.document import explain
from rasa_convsim.results import SuiteResult
from rasa_convsim.running import Options
from rasa_convsim.running.assistant_setup import AssistantSetup
from rasa_convsim.scenario import open_workspace

T = TypeVar("T")

_IN_ITS_PLACE = {
    "scenarios": "name files to pytest",
    "tags": "use -k",
    "last_failed": "use --lf",
    "resume": "use --lf",
    "shard": "use -n",
    "workers": "use -n",
    "junit": "use --junitxml",
    "name": 'set "results"',
    "train": "train before pytest starts",
    "baseline": "its false alarms are controlled over a whole suite, so use `rasa-convsim test`",
    "max_cost": "each scenario would get the whole amount, so use `rasa-convsim test`",
}


def options_of(config: pytest.Config) -> Options:
    """The options in pytest's ini file, overruled by those on its command line."""
    try:
        settings = read_options(config.getini("convsim_options"), config.rootpath)
        flags = read_options(config.getoption("convsim_option"), config.invocation_params.dir)
    except UsageError as error:
        raise pytest.UsageError(f"rasa-convsim's options: {error}") from None
    return settings.model_copy(update={name: getattr(flags, name) for name in flags.model_fields_set})


def read_options(pairs: Sequence[str], folder: Path) -> Options:
    """`test`'s flags from `NAME=VALUE` pairs, the last of which wins. Paths are taken from the folder."""
    given = {}
    for pair in pairs:
        name, equals, value = (part.strip() for part in pair.partition("="))
        name = name.lstrip("-").replace("-", "_")
        if name in _IN_ITS_PLACE:
            raise UsageError(f'"{name}" does not apply under pytest; {_IN_ITS_PLACE[name]}')
        given[name] = value if equals else "true"
    try:
        options = Options.model_validate(given)
    except ValidationError as error:
        raise UsageError(explain(error.errors()[0])) from None
    paths = {name: folder / value for name, value in options if isinstance(value, Path) and name != "rasa_python"}
    return options.model_copy(update=paths)


class Worker:
    """Runs our coroutines on a thread of its own, so that tests may be plain or async."""

    def __init__(self, options: Options, label: str) -> None:
        """`label` names the folder that holds this pytest run's results."""
        self.options = options
        self._label = label
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="convsim-pytest", daemon=True)
        self._thread.start()
        self._connections = AsyncExitStack()
        self._kept: list[tuple[tuple[Path, Target], Assistant | AssistantUnavailable]] = []

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """The coroutine's result; Ctrl-C stops it."""
        future = asyncio.run_coroutine_threadsafe(work, self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def close(self) -> None:
        self.wait(self._wind_up())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _wind_up(self) -> None:
        if interrupted := asyncio.all_tasks() - {asyncio.current_task()}:
            await asyncio.wait(interrupted, timeout=5)
        await self._connections.aclose()

    def run_scenario(self, path: Path) -> SuiteResult:
        """What `rasa-convsim test PATH` gives."""
        with open_workspace([path], self.options.project) as workspace:
            parent = (self.options.results or workspace.eval_folder / "results") / self._label
            name = None if (parent / path.stem).exists() else path.stem
            options = self.options.model_copy(update={"results": parent, "name": name})
            return self.wait(run_suite(workspace, options, lambda _: None, self.assistant))

    @asynccontextmanager
    async def assistant(self, assistant_setup: AssistantSetup) -> AsyncIterator[Assistant]:
        """The assistant, which is loaded, or fails to load, once."""
        key = assistant_setup.workspace.project.layout.root, assistant_setup.target
        kept = next((each for known, each in self._kept if known == key), None)
        if isinstance(kept, AssistantUnavailable):
            raise kept
        async with AsyncExitStack() as stack:
            try:
                assistant = kept or await _connect(assistant_setup, stack)
            except AssistantUnavailable as error:
                self._kept.append((key, error))
                raise
            # In this process it stays loaded anyway, and while connected it holds the current folder and the logs.
            if kept is None and not is_in_process(assistant):
                self._connections.push_async_exit(stack.pop_all())
                self._kept.append((key, assistant))
            yield assistant


async def _connect(assistant_setup: AssistantSetup, stack: AsyncExitStack) -> Assistant:
    models = assistant_setup.workspace.project.layout.root / "models"
    with ExitStack() as lock:
        if not (assistant_setup.target.server or assistant_setup.target.model or newest_model(models)):
            # One of pytest-xdist's workers trains, and the others find its model.
            name = hashlib.sha256(bytes(models)).hexdigest()[:16]
            lock.enter_context(FileLock(Path(tempfile.gettempdir()) / f"rasa-convsim-{name}.lock"))
        return await stack.enter_async_context(assistant_setup.connect(lambda _: None))
