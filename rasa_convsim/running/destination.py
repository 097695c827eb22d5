"""The folder that a suite writes to: a new one, or one that it takes up again."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from rasa_convsim.errors import UsageError, shown
from rasa_convsim.results import Manifest, ResultsFolder
from rasa_convsim.scenario import is_folder_name

_MUST_MATCH = {
    "planned_runs": "the planned runs are others",
    "seed": "the seed is another",
    "scenario_hashes": "a scenario has changed",
    "policy": "the gate's flags are others",
    "settings_hash": "the settings have changed",
    "baseline_counts": "the baseline is another",
    "url": "the assistant is at another address",
    "model_id": "the model has changed",
    "code_hash": "the actions have changed",
}
_OWN_SUFFIXES = (".json", ".txt", ".md", ".html")


@dataclass(frozen=True)
class Destination:
    """`<parent>/<name>/`; with no name, one is made from the time."""

    parent: Path
    name: str | None
    resumes: bool

    @classmethod
    def of(
        cls, parent: Path, name: str | None, resume: bool = False, *, if_taken: str = "choose another --name"
    ) -> "Destination":
        """With `resume` and no name, the latest suite is meant. `if_taken` is the mend in the command's own flags."""
        parent = parent.resolve()
        if name is not None and not is_folder_name(name):
            raise UsageError(f'"{name}" cannot name a folder; for results somewhere else, use --results')
        if resume and name is None:
            manifests = sorted(parent.glob("*/manifest.json"), key=lambda path: path.stat().st_mtime_ns)
            if not manifests:
                raise UsageError(f"there is no suite to resume in {shown(parent)}; leave out --resume")
            name = manifests[-1].parent.name
        exists = name is not None and _is_taken(parent / name)
        if exists and not resume:
            raise ResultsFolder.taken(parent / str(name), if_taken)
        return cls(parent, name, exists)

    def check(self, manifest: Manifest) -> None:
        """Refuse to mix runs of different things. What the manifest does not know yet is not compared."""
        if not self.resumes:
            return
        earlier = ResultsFolder(self.parent / str(self.name)).manifest()
        for key, difference in _MUST_MATCH.items():
            unknown = key in ("url", "model_id", "code_hash") and manifest.model_id is None
            if not unknown and getattr(manifest, key) != getattr(earlier, key):
                mend = "repeat the command that began it, or start afresh under another --name"
                raise UsageError(f"cannot resume {self.name}: {difference}; {mend}")

    def check_beside(self, junit: Path) -> None:
        """Refuse a JUnit file that would take the place of the folder, or of one of its own files."""
        path, folder = junit.resolve(), self.parent / (self.name or "")
        if self.name and (path == folder or (path.is_relative_to(folder) and path.suffix in _OWN_SUFFIXES)):
            raise UsageError(f"--junit {junit} could overwrite results; use {shown(folder / 'junit.xml')}")

    @contextmanager
    def opened(self, manifest: Manifest, junit: Path | None = None) -> Iterator[ResultsFolder]:
        """The folder with its manifest written, locked against other commands. Our `junit` may be in it already."""
        name = self.name or datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
        if self.name and (self.parent / name).is_dir():
            folder = ResultsFolder(self.parent / name)
        else:
            folder = ResultsFolder.claim(self.parent, name, exact=self.name is not None)
        with folder.locked():
            if not self.resumes and _is_taken(folder.path, junit):
                raise ResultsFolder.taken(folder.path)
            self.check(manifest)
            if not self.resumes:
                folder.save_manifest(manifest)
            yield folder


def _is_taken(path: Path, own: Path | None = None) -> bool:
    """Whether there is anything to overwrite. Empty folders, such as `--junit` and `--record` make, are nothing."""
    if not path.is_dir():
        return path != own and path.exists()
    return any(_is_taken(entry, own) for entry in path.iterdir() if not entry.name.startswith(".") or entry.is_dir())
