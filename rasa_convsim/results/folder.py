"""The files of one suite's results, in Rasa's layout."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

from pydantic import ValidationError

from rasa_convsim.errors import ConvsimError, Fault, InvalidFiles, UsageError, shown
from rasa_convsim.files import read_text, write_text
from rasa_convsim.results.manifest import Manifest
from rasa_convsim.results.run import RunId, RunResult
from rasa_convsim.results.suite import RunSummary, SuiteResult
from rasa_convsim.values import Value

V = TypeVar("V", bound=Value)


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
                        f"cannot create {shown(path)}: {error.strerror}; choose another --results"
                    ) from None
                if exact:
                    raise cls.taken(path) from None
            else:
                break
        return cls(path)

    @staticmethod
    def taken(path: Path) -> UsageError:
        return UsageError(f"{shown(path)} exists, and results are never overwritten; choose another --name")

    @property
    def report(self) -> Path:
        return self.path / "report.html"

    def run_file(self, run: RunId, suffix: str = ".json") -> Path:
        attempt = f"_attempt_{run.attempt}" if run.attempt > 1 else ""
        return self.path / run.slug / run.variant / f"run_{run.index}{attempt}{suffix}"

    def anchor(self, run: RunId) -> str:
        """The run's place in the report, such as `transfer/2`."""
        parts = (run.slug, run.variant, f"{run.index}.{run.attempt}" if run.attempt > 1 else str(run.index))
        return "/".join(filter(None, parts))

    def inspector_url(self, run: RunId) -> str:
        return f"{self.report.as_uri()}#{quote(self.anchor(run))}"

    def write(self, path: Path, text: str) -> None:
        """Write one of the folder's files."""
        try:
            write_text(path, text)
        except OSError as error:
            raise ConvsimError(f"cannot write {path}: {error.strerror}; the runs saved so far are kept") from None

    def save_manifest(self, manifest: Manifest) -> None:
        self._save(self.path / "manifest.json", manifest)

    def save_run(self, run: RunResult) -> None:
        self._save(self.run_file(run.id), run)

    def save_summary(self, suite: SuiteResult) -> None:
        self._save(self.path / "summary.json", suite)

    def manifest(self) -> Manifest:
        return read_result(self.path / "manifest.json", Manifest)

    def runs(self, manifest: Manifest) -> Iterator[RunResult]:
        """The planned runs that have ended, read one at a time."""
        return (read_result(path, RunResult) for run in manifest.runs if (path := self.run_file(run)).exists())

    def summary_of(self, run: RunResult) -> RunSummary:
        return RunSummary(
            index=run.run_index,
            variant=run.variant,
            attempt=run.attempt,
            outcome=run.outcome,
            reason=run.reason,
            ended=run.ending.reason,
            turns=run.conversation.last_turn,
            duration_s=run.duration_s,
            file=shown(self.run_file(run.id)),
            inspector_url=self.inspector_url(run.id),
            failures=run.failures,
            warnings=run.warnings,
            unjudged_criteria=sum(check.status == "not_judged" for check in run.checks),
            usage=run.usage,
        )

    def _save(self, path: Path, value: Value) -> None:
        self.write(path, json.dumps(value.model_dump(mode="json"), indent=1, ensure_ascii=False) + "\n")


def read_result(path: Path, kind: type[V]) -> V:
    """One of our own files."""
    try:
        return kind.model_validate(json.loads(read_text(path)))
    except ValidationError as error:
        newer = any(each["loc"] == ("format_version",) for each in error.errors())
        problem = "comes from a newer rasa-convsim; upgrade to read it" if newer else "is not what rasa-convsim wrote"
        raise InvalidFiles([Fault(path, None, f"this file {problem}")]) from None
    except json.JSONDecodeError as error:
        raise InvalidFiles([Fault(path, error.lineno, f"this file is damaged ({error.msg}); run it again")]) from None
