"""Finding `eval/`, and the scenario files that a command means."""

import os
from collections.abc import Sequence
from pathlib import Path

from rasa_convsim.errors import FileError, InvalidFiles, UsageError, shown, suggestion
from rasa_convsim.project import YAML_SUFFIXES, files_under

_CONFTEST_NAMES = [f"conftest{suffix}" for suffix in YAML_SUFFIXES]


def find_eval_folder(wanted: Sequence[str | Path], project: Path | None) -> Path:
    """The `eval/` around the first path given, else the project's, else the nearest above the current folder."""
    here = Path.cwd()
    given = next((Path(each).resolve() for each in wanted if Path(each).exists()), None)
    around = [folder for folder in (given, *given.parents) if folder.name == "eval"] if given else []
    nearby = [folder / "eval" for folder in (*([project.resolve()] if project else []), here, *here.parents)]
    usable = (folder for folder in (*around, *nearby) if (folder / "scenarios").is_dir() or conftest_in(folder))
    return next(usable, here / "eval")


def conftest_in(folder: Path) -> Path | None:
    """The settings file, if there is one. Its name may be in any case, but there must not be two."""
    found = sorted(path for path in folder.glob("*") if path.name.lower() in _CONFTEST_NAMES)
    if len(found) > 1:
        raise InvalidFiles([FileError(found[0], None, f"{found[1].name} is here too; put all settings in one of them")])
    return found[0] if found else None


def is_conftest(path: Path) -> bool:
    """Whether the file's name says that it holds settings, and so no scenario."""
    return path.stem.lower().endswith("conftest")


def find_scenarios(wanted: Sequence[str | Path], eval_folder: Path, *, may_be_empty: bool = False) -> list[Path]:
    """The files named by paths and slugs, or all of them. Finding none is an error, lest an empty suite pass."""
    folder = eval_folder / "scenarios"
    if wanted:
        return list(dict.fromkeys(path for each in wanted for path in _named(each, folder)))
    if (found := _scenarios_under(folder)) or may_be_empty:
        return found
    raise UsageError(f"no scenarios in {shown(folder)}; write one there, or give the path of a scenario file")


def _named(wanted: str | Path, folder: Path) -> list[Path]:
    path = Path(wanted)
    if path.is_file():
        return [path.resolve()]
    everything = _scenarios_under(folder)
    if by_slug := [file for file in everything if str(wanted) in (file.stem, file.name)]:
        return by_slug
    place = next((each.resolve() for each in (path, folder / path) if each.is_dir()), None)
    if place is None:
        raise UsageError(
            f'no scenario, file or folder "{wanted}"; {suggestion(path.stem, (f.stem for f in everything))}'
        )
    # A folder that holds `eval/scenarios` also holds the assistant's own YAML files.
    if found := everything if folder.is_relative_to(place) else _scenarios_under(place):
        return found
    raise UsageError(f"no scenarios in {shown(place)}; their files end in .yml or .yaml")


def _scenarios_under(folder: Path) -> list[Path]:
    files = files_under(folder) if folder.is_dir() else []
    return [file for file in files if file.suffix.lower() in YAML_SUFFIXES and not is_conftest(file)]


def results_path(given: Path, eval_folder: Path) -> Path:
    """The path itself or, where only that exists, the one of this name in `eval/results`."""
    named = eval_folder / "results" / given
    return named if not os.path.exists(given) and os.path.exists(named) else given
