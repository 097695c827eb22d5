"""Runs the driver under another Python, in a process that does not outlive the connection."""

import asyncio
import json
import os
import signal
import subprocess
import sys
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import IO, Any

from rasa_convsim.assistants.channel import Channel
from rasa_convsim.assistants.driven import Submit
from rasa_convsim.assistants.driver.supervisor import REPORT
from rasa_convsim.errors import AssistantUnavailable
from rasa_convsim.tuning import GC_THRESHOLD

# Loads the driver by its path, so that nothing else of our environment becomes importable in the project's.
_BOOT = f"""
import gc, sys
gc.set_threshold({GC_THRESHOLD})
sys.path[:] = filter(None, sys.path)
import importlib, importlib.util
spec = importlib.util.spec_from_file_location("convsim_driver", sys.argv.pop())
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
importlib.import_module("convsim_driver.host").main()
"""
_DRIVER = Path(__file__).parent / "driver" / "__init__.py"
_GRACE_SECONDS = 3
_TAIL_LINES = 20
_LONGEST_LINE = 500

OnOutput = Callable[[str], None] | None


def echo(line: str) -> None:
    """Show a line of a host's output."""
    with suppress(OSError, ValueError):
        print(line, file=sys.stderr)


@asynccontextmanager
async def hosted(python: str, root: Path, variables: Mapping[str, str], on_output: OnOutput) -> AsyncIterator[Submit]:
    """The door of a driver in a new process."""
    host = _Host(python, root, variables, on_output)
    try:
        yield host.channel.submit
    finally:
        await host.end()


class _Host:
    def __init__(self, python: str, root: Path, variables: Mapping[str, str], on_output: OnOutput) -> None:
        self._python = python
        self._on_output = on_output
        self._tail: deque[str] = deque(maxlen=_TAIL_LINES)
        self._stuck: dict[str, Any] = {}
        self._process = process = _start(python, root, variables)
        assert process.stdin and process.stdout and process.stderr
        self.channel = Channel(process.stdin)
        self._readers = [_thread(self.channel.listen, process.stdout, self._note), _thread(self._drain, process.stderr)]
        self._watcher = _thread(self._watch)

    async def end(self) -> None:
        self.channel.hang_up()
        try:
            await asyncio.to_thread(self._watcher.join, _GRACE_SECONDS)
        finally:
            if self._watcher.is_alive():
                self._kill()
                self._watcher.join()

    def _drain(self, output: IO[bytes]) -> None:
        with output:
            for line in output:
                self._note(line)

    def _note(self, line: bytes) -> None:
        text = line.decode(errors="replace").rstrip()
        if text.startswith(REPORT):
            with suppress(ValueError):
                self._stuck = json.loads(text.removeprefix(REPORT))
        elif text:
            self._tail.append(text[:_LONGEST_LINE])
            if self._on_output:
                self._on_output(text)

    def _watch(self) -> None:
        # By the process and not by its pipes, which a child that it forked would keep open.
        status = self._process.wait()
        self._kill()
        for reader in self._readers:
            reader.join(1)
        if stuck := self._stuck:
            why = f"the process that held the assistant had to be ended, because {stuck['why']}"
            self.channel.fail(why, stuck.get("conversation"), stuck.get("crash"))
            return
        how = f"was killed by signal {-status}" if status < 0 else f"ended with exit status {status}"
        output = "".join(f"\n  {line}" for line in self._tail.copy())
        last_words = f". Its last output:{output}" if output else ", and left no output"
        self.channel.fail(f"the process that held the assistant ({self._python}) {how}{last_words}")

    def _kill(self) -> None:
        if sys.platform == "win32":
            self._process.kill()
            return
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)


def _start(python: str, root: Path, variables: Mapping[str, str]) -> subprocess.Popen[bytes]:
    try:
        return subprocess.Popen(
            [python, "-c", _BOOT, str(_DRIVER)],
            cwd=root,
            env={**os.environ, **variables, "PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8:backslashreplace"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            # Ctrl-C is ours to handle, and what the actions start can be ended as one group.
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise AssistantUnavailable(f"{python} could not be started: {error}") from None


def _thread(work: Callable[..., None], *arguments: Any) -> threading.Thread:
    thread = threading.Thread(target=work, args=arguments, name="convsim-host", daemon=True)
    thread.start()
    return thread
