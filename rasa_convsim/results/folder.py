"""The files of one suite's results, in Rasa's layout."""

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from rasa_convsim.errors import ConvsimError, FileError, InvalidFiles, UsageError, shown
from rasa_convsim.files import read_text, write_text
from rasa_convsim.results.behaviour import Twin
from rasa_convsim.results.manifest import Manifest
from rasa_convsim.results.run import RunId, RunResult
from rasa_convsim.results.suite import RunSummary, SuiteResult
from rasa_convsim.values import Record

V = TypeVar("V", bound=Record)

_NEWER = "this file comes from a newer rasa-convsim; upgrade to read it"


@dataclass(frozen=True)
class ResultsFolder:
    """`<results>/<name>/`, by its absolute path."""

    path: Path

    @classmethod
    def claim(cls, parent: Path, name: str, *, exact: bool) -> "ResultsFolder":
        """Make a new folder. Unless the name must be exact, a number is added to one that is taken."""
        for number in count(1):
            path = parent / (name if number == 1 else f"{name}_{number}")
            try:
                parent.mkdir(parents=True, exist_ok=True)
                path.mkdir()
            except OSError as error:
                if not path.exists():
                    raise UsageError(
                        f"cannot create {shown(path)}: {error.strerror}; put the results somewhere else"
                    ) from None
                if exact:
                    raise cls.taken(path) from None
            else:
                break
        return cls(path)

    @staticmethod
    def taken(path: Path, mend: str = "choose another name") -> UsageError:
        return UsageError(f"{shown(path)} exists, and results are never overwritten; {mend}")

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def run_file(self, run: RunResult, suffix: str = ".json") -> Path:
        return self.path / run.scenario_slug / run.variant / f"run_{run.place}{suffix}"

    def inspector_url(self, run: RunResult) -> str:
        return f"{self.report.as_uri()}#{quote(run.anchor)}"

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other commands from writing here. The system frees the lock of a process that is killed."""
        from filelock import FileLock, Timeout

        lock = FileLock(self.path / ".summary.lock")
        try:
            lock.acquire(timeout=0)
        except Timeout:
            raise UsageError(f"another command is writing to {shown(self.path)}; wait for it to end") from None
        except OSError as error:
            raise UsageError(f"cannot write to {shown(self.path)}: {error.strerror}") from None
        try:
            yield
        finally:
            lock.release()

    def write(self, path: Path, text: str) -> None:
        """Write one of the folder's files."""
        try:
            write_text(path, text)
        except OSError as error:
            raise ConvsimError(f"cannot write {path}: {error.strerror}; the runs saved so far are kept") from None

    def save_manifest(self, manifest: Manifest) -> None:
        self._save(self.path / "manifest.json", manifest)

    def save_run(self, run: RunResult) -> None:
        self._save(self.run_file(run), run)

    def save_twin(self, twin: Twin) -> None:
        self._save(self._twin_file(twin.before.id), twin)

    def twin(self, run: RunId) -> Twin | None:
        """The baseline's conversation for this run, if the suite had a baseline and that had the run."""
        path = self._twin_file(run)
        return read_result(path, Twin, "delete it, and this run is left out of the diff") if path.is_file() else None

    def _twin_file(self, run: RunId) -> Path:
        return self.path / run.slug / run.variant / f"baseline_{run.index}.json"

    def save_summary(self, suite: SuiteResult) -> None:
        self._save(self.path / "summary.json", suite)

    def manifest(self) -> Manifest:
        if not (self.path / "manifest.json").is_file():
            inside = sorted(path.parent for path in self.path.glob("*/manifest.json"))
            mend = f"did you mean {shown(inside[-1])}?" if inside else "name a folder that `rasa-convsim test` wrote"
            raise UsageError(f"no results in {shown(self.path)}, which has no manifest.json; {mend}")
        return read_result(self.path / "manifest.json", Manifest, "restore it, or run that suite under a new name")

    def runs(self, manifest: Manifest) -> Iterator[RunResult]:
        """The planned runs that have ended, each after the attempts that it replaced, read one at a time."""
        mend = f"delete it, and repeat the command that made it with --resume --name {shlex.quote(self.path.name)}"
        for path in (path for planned in manifest.runs for path in self.files_of(planned)):
            run = read_result(path, RunResult, mend)
            # A copy of a run that passed must not stand in for one that did not.
            if self.run_file(run) != path:
                raise InvalidFiles([FileError(path, None, f"this file holds another run, {run.anchor}; {mend}")])
            yield run

    def run(self, run: RunId) -> RunResult:
        """The attempt at this run that counts."""
        return read_result(self.path / run.slug / run.variant / f"run_{run.index}.json", RunResult)

    def files_of(self, run: RunId) -> list[Path]:
        """The JSON files of a planned run's attempts."""
        folder = self.path / run.slug / run.variant
        replaced = takewhile(Path.exists, (folder / f"run_{run.index}.{attempt}.json" for attempt in count(1)))
        return [*replaced, *filter(Path.exists, [folder / f"run_{run.index}.json"])]

    def summary_of(self, run: RunResult) -> RunSummary:
        return RunSummary(
            index=run.run_index,
            variant=run.variant,
            variant_labels=run.variant_labels,
            attempt=run.attempt,
            replaced=run.replaced,
            outcome=run.outcome,
            reason=run.reason,
            worked_round=run.worked_round,
            ended=run.ending.reason,
            turns=run.conversation.last_turn,
            duration_s=run.duration_s,
            file=shown(self.run_file(run)),
            inspector_url=self.inspector_url(run),
            failures=run.failures,
            warnings=run.warnings,
            rasa_inspector_url=run.rasa_inspector_url,
            goal=run.measures.goal,
            metrics=run.metrics,
            thresholds_met=tuple(check.label for check in run.checks_of("threshold") if check.status == "holds"),
            checks=len(run.checks),
            unjudged_criteria=sum(check.status == "not_judged" for check in run.checks),
            usage=run.usage,
        )

    def _save(self, path: Path, value: Record) -> None:
        self.write(path, json.dumps(value.model_dump(mode="json"), indent=1, ensure_ascii=False) + "\n")


def read_result(path: Path, kind: type[V], mend: str = "restore it, or make it again") -> V:
    """One of our own files. `mend` says what to do if it is damaged."""
    try:
        return kind.model_validate(json.loads(read_text(path)))
    except ValidationError as error:
        newer = any(each["loc"] == ("format_version",) for each in error.errors())
        fault = FileError(path, None, _NEWER if newer else f"this file is not what rasa-convsim wrote; {mend}")
    except json.JSONDecodeError as error:
        fault = FileError(path, error.lineno, f"this file is damaged ({error.msg}); {mend}")
    except (RecursionError, ValueError):
        fault = FileError(path, None, f"this file is damaged (nested too deeply, or with too long a number); {mend}")
    raise InvalidFiles([fault])
