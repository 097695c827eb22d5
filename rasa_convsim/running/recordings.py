"""A folder of recordings, one file for each run."""

import json
from dataclasses import dataclass
from pathlib import Path

from rasa_convsim.errors import ConvsimError, FileErrors, UsageError, shown
from rasa_convsim.files import write_text
from rasa_convsim.llm.recording import Recording
from rasa_convsim.results import RunId, read_result

# Unlike a result's name, so that recording into a folder of results overwrites none.
_SUFFIX = ".replay.json"
_MEND = "restore it, or record again with --record"


@dataclass(frozen=True)
class Recordings:
    """The folder that `--record` or `--replay` names, by its absolute path."""

    path: Path

    @classmethod
    def to_write(cls, path: Path) -> "Recordings":
        try:
            path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UsageError(f"cannot create {path}: {error.strerror}; choose another --record") from None
        return cls(path.resolve())

    @classmethod
    def to_read(cls, path: Path) -> "Recordings":
        if not path.is_dir():
            raise UsageError(f"there is no folder {path} to replay; make it with --record {path}")
        return cls(path.resolve())

    def file(self, run: RunId) -> Path:
        attempt = f"_attempt_{run.attempt}" if run.attempt > 1 else ""
        return self.path / run.slug / run.variant / f"run_{run.index}{attempt}{_SUFFIX}"

    def models(self) -> dict[str, list[str]]:
        """The models that each section had. Every file is read, so a damaged one is reported before anything runs."""
        found: dict[str, set[str]] = {}
        faults = FileErrors()
        for path in self.path.rglob(f"run_*{_SUFFIX}"):
            with faults.gathering():
                for section, name in read_result(path, Recording, _MEND).models.items():
                    found.setdefault(section, set()).add(name)
        faults.raise_any()
        return {section: sorted(names) for section, names in found.items()}

    def read(self, run: RunId) -> Recording | None:
        return read_result(path, Recording, _MEND) if (path := self.file(run)).exists() else None

    def save(self, run: RunId, recording: Recording) -> None:
        text = json.dumps(recording.model_dump(exclude_defaults=True), indent=1, ensure_ascii=False)
        try:
            write_text(self.file(run), text + "\n")
        except OSError as error:
            raise ConvsimError(f"cannot write {shown(self.file(run))}: {error.strerror}") from None
