"""Where a Rasa project keeps its files."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rasa_convsim.errors import FileError, InvalidFiles

YAML_SUFFIXES = (".yml", ".yaml")


@dataclass(frozen=True)
class Layout:
    """The absolute paths of a project's parts; None where it lacks one."""

    root: Path
    domain: Path | None
    """One file, or a folder of them."""
    config: Path | None
    data: Path | None
    endpoints: Path | None

    @classmethod
    def of(cls, root: Path) -> "Layout":
        """Look in the places where Rasa looks."""
        root = root.resolve()
        return cls(
            root=root,
            domain=_first(root, "domain.yml", "domain.yaml", "domain", "domains", "data/domain.yml", "data/domain"),
            config=_first(root, "config.yml", "config.yaml"),
            data=_first(root, "data"),
            endpoints=_first(root, "endpoints.yml", "endpoints.yaml"),
        )

    def training_files(self) -> list[Path]:
        """Every file that goes into a model."""
        return sorted({file for part in (self.domain, self.config, self.data) for file in files_under(part)})


def files_under(path: Path | None) -> list[Path]:
    """The file itself, or the visible files below the folder, in an order that is the same on every machine."""
    if path is None or not path.is_dir():
        return [path] if path else []
    return sorted(_walk(path, ()), key=Path.as_posix)


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Unlike `rglob`, this passes over no linked or unreadable folder, whose scenarios would silently not run."""
    if folder.resolve() in above:
        return
    try:
        entries = [entry for entry in folder.iterdir() if not entry.name.startswith(".")]
    except OSError as error:
        raise InvalidFiles([FileError(folder, None, f"cannot be read: {error.strerror}")]) from None
    for entry in entries:
        if entry.is_dir():
            yield from _walk(entry, (*above, folder.resolve()))
        elif entry.is_file() or (entry.is_symlink() and entry.suffix in YAML_SUFFIXES):
            yield entry


def _first(root: Path, *names: str) -> Path | None:
    return next((root / name for name in names if (root / name).exists()), None)
