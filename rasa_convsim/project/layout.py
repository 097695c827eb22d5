"""Where a Rasa project keeps its files."""

from dataclasses import dataclass
from pathlib import Path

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
    found = (file for file in path.rglob("*") if file.is_file())
    visible = (file for file in found if not any(part.startswith(".") for part in file.relative_to(path).parts))
    return sorted(visible, key=Path.as_posix)


def _first(root: Path, *names: str) -> Path | None:
    return next((root / name for name in names if (root / name).exists()), None)
