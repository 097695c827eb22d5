"""Live progress in a terminal, and plain lines in a pipe."""

from collections import Counter, defaultdict

from rich.console import Console
from rich.progress import BarColumn, SpinnerColumn, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bar
from rich.text import Text

from rasa_convsim.reports.terminal import warning_line
from rasa_convsim.reports.words import one_line, plural
from rasa_convsim.results import RunResult
from rasa_convsim.running import Notice, Progress, Started, Status


class ProgressDisplay:
    """Shows a suite's progress while the block lasts."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._live = console.is_terminal and not console.is_dumb_terminal
        columns = (SpinnerColumn(), TextColumn("{task.description}", markup=False), BarColumn(), TimeElapsedColumn())
        self._bar = Bar(*columns, console=console, transient=True, redirect_stdout=False)
        self._task = self._bar.add_task("Reading the scenarios", total=None)
        self._planned: dict[str, int] = {}
        self._outcomes: dict[str, Counter[str]] = defaultdict(Counter)
        self._all: Counter[str] = Counter()

    def __enter__(self) -> "ProgressDisplay":
        if self._live:
            self._bar.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._bar.stop()

    def show(self, progress: Progress) -> None:
        if isinstance(progress, Status):
            self._status(progress.message)
        elif isinstance(progress, Notice):
            self._console.print(warning_line(progress.message), soft_wrap=True)
        elif isinstance(progress, Started):
            self._planned = progress.runs
            total = sum(progress.runs.values())
            self._bar.update(self._task, total=total)
            self._status(f"Playing {plural(total, 'run')} of {plural(len(progress.runs), 'scenario')}")
        else:
            self._ended(progress.run)

    def _ended(self, run: RunResult) -> None:
        if run.replaced:
            return
        own = self._outcomes[run.scenario_slug]
        own[run.outcome] += 1
        self._all[run.outcome] += 1
        done = f"[{self._all.total()}/{sum(self._planned.values())}]"
        self._bar.advance(self._task)
        if self._live:
            self._status(f"{done} {_counts(self._all)}")
        elif own.total() == self._planned.get(run.scenario_slug):
            self._status(f"{done} {run.scenario_slug}: {_counts(own)}")

    def _status(self, message: str) -> None:
        if self._live:
            self._bar.update(self._task, description=one_line(message))
        else:
            self._console.print(Text(one_line(message)), soft_wrap=True)


def _counts(outcomes: Counter[str]) -> str:
    return ", ".join(f"{count} {outcome}" for outcome, count in outcomes.items())
