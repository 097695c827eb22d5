"""Reading where a project defines its actions and responses, and a digest of each of its files."""

import hashlib
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from rasa_convsim.conversation.masks import dates_and_times_in
from rasa_convsim.conversation.variations import Variation
from rasa_convsim.errors import InvalidFiles, shown
from rasa_convsim.files import read_yaml
from rasa_convsim.files.text import read_bytes
from rasa_convsim.project import YAML_SUFFIXES, Project, files_under
from rasa_convsim.project.imports import with_imports
from rasa_convsim.project.sections import as_list, as_map
from rasa_convsim.results.sources import Sources

_SECTIONS = ("responses", "forms", "flows")
_HAS_SECTION = re.compile("|".join(rf"\b{section}\W?\s*:" for section in _SECTIONS))
_DEFINITIONS = (r"""\breturn\s+["']([\w.-]+)["']""", r"""=\s*["']([\w.-]+)["']""", r"\bdef\s+(\w+)")
"""The ways in which code names an action or a tool, the surest first."""
_NOT_THE_ASSISTANTS = {"eval", "tests", "test", "models", "node_modules", "site-packages", "__pycache__"}


def read_sources(project: Project) -> Sources:
    """A file that cannot be read is left out: nothing here decides a verdict."""
    root = project.layout.root
    texts: dict[str, str] = {}
    for path in _files(project) if project.vocabulary else ():
        with suppress(InvalidFiles):
            # A checkout on Windows has other line ends, and is no change.
            text = read_bytes(path).decode(errors="replace").replace("\r\n", "\n")
            texts[Path(os.path.relpath(path, root)).as_posix()] = text
    places = _defined_in_code(texts, set(project.names("tool") or project.domain.actions))
    responses: dict[str, tuple[Variation, ...]] = {}
    for file in (file for file, text in texts.items() if file.endswith(YAML_SUFFIXES) and _HAS_SECTION.search(text)):
        with suppress(InvalidFiles):
            document = read_yaml(root / file)
            responses |= responses_in(as_map(document.data))
            named = ((at[1], line) for at, line in document.lines.items() if len(at) == 2 and at[0] in _SECTIONS)
            places = {str(name): (file, line) for name, line in named} | places
    digests = {file: hashlib.sha256(text.encode()).hexdigest()[:16] for file, text in texts.items()}
    code = (text for file, text in texts.items() if file.endswith(".py"))
    templates = (each.template for variations in responses.values() for each in variations)
    fixed = tuple(sorted(dates_and_times_in("\n".join([*code, *templates]))))
    return Sources(root=shown(root), digests=digests, places=places, responses=responses, fixed_times=fixed)


def responses_in(domain: Mapping[str, Any]) -> dict[str, tuple[Variation, ...]]:
    """The variations of each response of a domain file, or of a server's domain."""
    responses = as_map(domain.get("responses")).items()
    return {str(name): tuple(Variation.of(as_map(each)) for each in as_list(entry)) for name, entry in responses}


def _files(project: Project) -> Iterator[Path]:
    """The training files, Mantle's files, and the Python code."""
    root = project.layout.root
    yield from (file for layout in with_imports(project.layout) for file in layout.training_files())
    for path in filter(Path.exists, (root / name for name in ("agent.yml", "memory.yml", "responses.yml", "skills"))):
        yield from (file for file in files_under(path) if file.suffix != ".pyc")
    for folder, below, names in os.walk(root):
        below[:] = sorted(name for name in below if _may_hold_actions(Path(folder, name)))
        yield from filter(os.path.isfile, (Path(folder, name) for name in sorted(names) if name.endswith(".py")))


def _may_hold_actions(folder: Path) -> bool:
    is_environment = any(os.path.exists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta"))
    return not (is_environment or folder.name.startswith(".") or folder.name in _NOT_THE_ASSISTANTS)


def _defined_in_code(texts: Mapping[str, str], names: Collection[str]) -> dict[str, tuple[str, int]]:
    places: dict[str, tuple[str, int]] = {}
    for pattern in _DEFINITIONS:
        for file, text in texts.items():
            for match in re.finditer(pattern, text) if file.endswith(".py") else ():
                if match[1] in names:
                    places.setdefault(match[1], (file, text.count("\n", 0, match.start()) + 1))
    return places
