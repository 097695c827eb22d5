"""Scenario files that we write: readable, valid, and never on top of another."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

import yaml

from rasa_convsim.errors import UsageError, shown
from rasa_convsim.files import write_text
from rasa_convsim.files.scalars import resolve
from rasa_convsim.project import YAML_SUFFIXES
from rasa_convsim.scenario import is_folder_name
from rasa_convsim.scenario.discovery import find_scenarios, is_conftest


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def ignore_aliases(self, data: Any) -> bool:
        return True


def _text(dumper: yaml.SafeDumper, text: str) -> yaml.Node:
    # PyYAML quotes what YAML 1.1 would misread; Rasa's dialect also misreads `1e3`, and expands `${NAME}`.
    quoted = not isinstance(resolve(text), str) or "${" in text or not text.isprintable()
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style='"' if quoted else None)


class Variable(str):
    """A text whose `${NAME}` is to be filled in when the file is read, as for a secret that a result has hidden."""


_Dumper.add_representer(str, _text)
_Dumper.add_representer(Variable, lambda dumper, text: dumper.represent_str(str(text)))
_Dumper.add_representer(tuple, yaml.SafeDumper.represent_list)
_Dumper.add_multi_representer(int, lambda dumper, number: dumper.represent_int(int(number)))
_Dumper.add_multi_representer(float, lambda dumper, number: dumper.represent_float(float(number)))


def yaml_text(data: Mapping[str, Any], comment: str = "") -> str:
    """YAML that reads back as the same data in Rasa's dialect, under a comment."""
    lines = ("".join(filter(str.isprintable, line)) for line in comment.splitlines())
    body = yaml.dump(dict(data), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)
    return "".join(f"# {line}".rstrip() + "\n" for line in lines) + body


def write_new(path: Path, text: str) -> None:
    """Write a file, unless there is one."""
    _require_free(path)
    try:
        write_text(path, text)
    except OSError as error:
        raise UsageError(f"cannot write {shown(path)}: {error.strerror}") from None


def _require_free(path: Path) -> None:
    if path.exists() or path.is_symlink():
        raise UsageError(f"{shown(path)} exists, and is never overwritten; choose another name")


def require_scenario_path(path: Path, eval_folder: Path) -> None:
    """Refuse, before slow work, a path that is taken, that `test` would pass over, or that would stop it."""
    _require_free(path)
    if path.suffix.lower() not in YAML_SUFFIXES or is_conftest(path) or not is_folder_name(path.stem):
        raise UsageError(f'"{path.name}" would not be run as a scenario; give --out a name such as my_case.yml')
    if path.resolve().is_relative_to(eval_folder / "scenarios"):
        for other in find_scenarios((), eval_folder, may_be_empty=True):
            if other.stem.casefold() == path.stem.casefold():
                raise UsageError(f"{shown(other)} has the same name, and results go by it; choose another")


def require_writable(folder: Path) -> None:
    """Refuse a folder in which no file could be made, before work that would then be lost."""
    nearest = next(each for each in (folder.absolute(), *folder.absolute().parents) if os.path.exists(each))
    if not nearest.is_dir() or not os.access(nearest, os.W_OK | os.X_OK):
        state = "read-only" if nearest.is_dir() else "a file"
        raise UsageError(f"cannot write in {shown(folder)}: {shown(nearest)} is {state}; choose another --out")


def free_path(folder: Path, title: str, taken: Collection[str] = ()) -> Path:
    """A file in the folder named after the title, whose slug is neither there nor among those taken."""
    return next(free_paths(folder, [title], taken))


def free_paths(folder: Path, titles: Iterable[str], taken: Collection[str] = ()) -> Iterator[Path]:
    """As `free_path` for each title, and no two alike. Thousands of conversations may all begin with "hi"."""
    slugs = slugs_for(titles, [*taken, *(path.stem for path in folder.rglob("*.y*ml"))])
    return (folder / f"{slug}.yml" for slug in slugs)


def slugs_for(titles: Iterable[str], taken: Collection[str] = ()) -> Iterator[str]:
    """A file's name for each title, with no two alike."""
    from slugify import slugify

    any_letter = sys.getfilesystemencoding() == "utf-8"
    used = {name.casefold() for name in taken}
    numbers: dict[str, Iterator[int]] = defaultdict(lambda: count(1))
    for title in titles:
        words = slugify(title, separator="_", max_length=50, allow_unicode=any_letter)
        stem = re.sub("conftest$", "conftest_case", words) or "scenario"
        slugs = (stem if number == 1 else f"{stem}_{number}" for number in numbers[stem])
        slug = next(slug for slug in slugs if slug.casefold() not in used)
        used.add(slug.casefold())
        yield slug
