"""Trains a model in a process of its own, leaving the project's files as they are."""

import asyncio
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from rasa_convsim.assistants.driver import import_speedups, rasa_environment, training_seed
from rasa_convsim.assistants.driver.edition import KNOWN_VERSIONS
from rasa_convsim.assistants.models import model_name
from rasa_convsim.errors import AssistantUnavailable, UsageError, shown
from rasa_convsim.project import Layout
from rasa_convsim.tuning import GC_THRESHOLD

# `python -m rasa`, seeded. The settings file that it writes even with telemetry off goes to the first argument.
_RASA = f"""
import gc, runpy, sys
gc.set_threshold({GC_THRESHOLD})
runpy.run_path({import_speedups.__file__!r}, run_name="__main__")
import rasa.constants
rasa.constants.GLOBAL_USER_CONFIG_PATH = sys.argv.pop(1)
if rasa.__version__.startswith({KNOWN_VERSIONS!r}):
    runpy.run_path({training_seed.__file__!r}, run_name="__main__")
runpy.run_module("rasa", run_name="__main__", alter_sys=True)
"""
_POLL_SECONDS = 0.05
_TAIL_LINES = 15
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NOISE = re.compile(
    r"""
      ^Traceback\ \(most\ recent\ call\ last\):\n(?:\ .*\n)*
    | ^(?:The\ above\ exception\ was|During\ handling\ of\ the\ above).*
    | ^.*(?:Deprecation|RemovedIn\w*|MovedIn\w*)Warning:.*\n(?:\ .*\n)?
    | ^.*UserWarning:.*is\ not\ (?:used\ in\ any\ story|found\ in\ the\ NLU).*\n(?:\ .*\n)?  # many, and never the cause
    | ^[-\d]+\ [:\d]+\ INFO\ .*
    | ^.*(?:%\||it/s).*            # progress bars
    | ^\S+\.py:\d+:\ (?=UserWarning)  # the place in Rasa that warned
    """,
    re.MULTILINE | re.VERBOSE,
)
_STEP = re.compile(r"Starting to train component '(?P<component>.+)'|^Epochs:.*\| (?P<done>\d+)/(?P<all>\d+) ")


class _Progress:
    """Follows Rasa's output. Components that train in epochs take nearly all the time, so each tenth is told."""

    def __init__(self, show_logs: bool, notify: Callable[[str], None]) -> None:
        self.show_logs = show_logs
        self._notify = notify
        self._unfinished = self._component = ""
        self._tenth = -1

    def follow(self, output: str) -> None:
        """Take in what Rasa has written since the last call."""
        if self.show_logs:
            sys.stderr.write(output)
        *lines, self._unfinished = (self._unfinished + output).split("\n")
        # A progress bar's line ends only when the next is drawn.
        for step in filter(None, map(_STEP.search, [*lines, self._unfinished])):
            if step["component"]:
                self._component, self._tenth = step["component"], -1
            elif (tenth := 10 * int(step["done"]) // max(int(step["all"]), 1)) > self._tenth:
                self._tenth = tenth
                self._notify(f"Training {self._component or 'a model'}: {step['done']} of {step['all']} epochs")


async def train(
    layout: Layout, folder: Path, python: str, show_logs: bool = False, notify: Callable[[str], None] = lambda _: None
) -> Path:
    """Train with the Rasa of the given interpreter, and return the new archive in `folder`."""
    from filelock import AsyncFileLock

    if layout.config is None and not layout.is_mantle:
        raise UsageError(
            f"There is no config.yml in {layout.root} to train a model from. "
            "Name the assistant's folder with --project, or a trained model with --model."
        )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        model = folder / model_name(layout)
        existed = model.exists()
        # Two trainings of one project would share Rasa's cache, which is not made for that.
        cache = layout.root / os.environ.get("RASA_CACHE_DIRECTORY", ".rasa/cache")
        async with AsyncFileLock(cache / "training.lock", run_in_executor=False):
            # Whoever was ahead of us may have just trained these very files.
            if existed or not model.exists():
                model = folder / model_name(layout)
                await _train_aside(layout, model, python, _Progress(show_logs, notify))
    except OSError as error:
        raise AssistantUnavailable(
            f"Could not train a model into {shown(folder)}: {error}. Mend that, or name a trained model with --model."
        ) from None
    return model


async def _train_aside(layout: Layout, model: Path, python: str, progress: _Progress) -> None:
    # Beside its final place, so that the archive appears there whole, by a rename.
    with TemporaryDirectory(prefix=".training-", dir=model.parent) as name, ExitStack() as copies:
        aside = Path(name)
        command = [python, "-c", _RASA, aside / "global.yml", "train", "--out", aside, "--fixed-model-name", model.name]
        copy = None
        # Mantle finds its files by itself.
        if layout.config and not layout.is_mantle:
            copy = copies.enter_context(_copy_of(layout.config, aside))
            command += ["--config", copy]
            command += ["--domain", layout.domain] if layout.domain else []
            command += ["--data", layout.data] if layout.data else []
        status = await _run([str(part) for part in command], layout.root, aside / "output", progress)
        if status != 0 or not (aside / model.name).exists():
            output = (aside / "output").read_text(encoding="utf-8", errors="replace")
            output = output.replace(str(copy), str(layout.config)) if copy else output
            raise AssistantUnavailable(
                f"Training failed (exit status {status}):\n{_tail(output)}\n"
                f"Mend that; `rasa train` in {layout.root} shows the whole output."
            )
        (aside / model.name).replace(model)


@contextmanager
def _copy_of(config: Path, aside: Path) -> Iterator[Path]:
    """Rasa rewrites the config that it trains from, to add an assistant_id and its default components."""
    content = config.read_bytes()
    # That importer finds its `imports` relative to the config.
    copy = config.with_name(f"{aside.name}.yml") if b"MultiProjectImporter" in content else aside / config.name
    copy.write_bytes(content)
    try:
        yield copy
    finally:
        copy.unlink(missing_ok=True)


async def _run(command: list[str], root: Path, log: Path, progress: _Progress) -> int:
    environment = {**os.environ, **rasa_environment(progress.show_logs)}
    environment |= {"PYTHONUNBUFFERED": "1", "PYTHONIOENCODING": "utf-8", "PYTHONHASHSEED": "0"}
    with log.open("wb") as output, log.open(encoding="utf-8", errors="replace") as echo:
        process = subprocess.Popen(
            command, cwd=root, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.STDOUT
        )
        try:
            while process.returncode is None:
                await asyncio.sleep(_POLL_SECONDS)
                process.poll()
                progress.follow(echo.read())
        finally:
            process.kill()
            process.wait()
    return process.returncode


def _tail(output: str) -> str:
    lines = _NOISE.sub("", _COLOUR.sub("", output)).splitlines()
    return "\n".join([f"  {line}" for line in lines if line.strip()][-_TAIL_LINES:])
