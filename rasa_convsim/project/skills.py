"""The names in a Mantle project: skills, memory, tools and responses."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rasa_convsim.files import read_text, read_yaml
from rasa_convsim.project import builtin
from rasa_convsim.project.layout import files_under
from rasa_convsim.project.names import Names
from rasa_convsim.project.sections import as_map, names_in

_TOOL = re.compile(r"""^\s*(?:async\s+)?def\s+([^\W_]\w*)|\bname\s*=\s*["'](\w+)["']""", re.MULTILINE)


def is_mantle(root: Path) -> bool:
    """Rasa's own test: any two of the three things that such a project has."""
    return sum([(root / "agent.yml").is_file(), (root / "integrations.yml").is_file(), bool(_skills(root))]) >= 2


def mantle_vocabulary(root: Path) -> dict[str, Names]:
    """The names of each kind that can be known. Rasa's own skills are called `default_...`."""
    skills = _skills(root)
    responses = (names_in(_data(folder / "responses.yml").get("responses")) for folder in (root, *skills))
    names = {
        "flow": Names(frozenset(skill.name for skill in skills), ("default_", *(f"{s.name}__" for s in skills))),
        "slot": _memory(root, skills),
        "response": Names(frozenset().union(*responses), ("",)),
    }
    if any("mcp" in key for key in _data(root / "integrations.yml")):
        return names
    tools = Names(builtin.TOOLS.union(_functions(root)), ("",))
    return {**names, "tool": tools, "action": tools}


def _skills(root: Path) -> list[Path]:
    return [file.parent for file in _files(root / "skills") if file.name.casefold() == "skill.md"]


def _memory(root: Path, skills: list[Path]) -> Names:
    shared = list(_data(root / "memory.yml"))
    # A seed may be given by its bare name.
    names = {*shared, *(f"project.{name}" for name in shared)}
    undeclared = []
    for skill in skills:
        schema = as_map(_data(skill / "memory.yml").get("schema"))
        names.update(f"{skill.name}.{name}" for scope in schema.values() for name in as_map(scope))
        undeclared += [] if schema else [f"{skill.name}."]
    return Names(frozenset(names), ("system.", "default_", *undeclared))


def _functions(root: Path) -> Iterator[str]:
    for file in (*_files(root / "skills"), *_files(root / "tools"), *_files(root / "tools.py")):
        if file.suffix == ".py":
            yield from (defined or named for defined, named in _TOOL.findall(read_text(file)))


def _files(path: Path) -> list[Path]:
    return files_under(path) if path.exists() else []


def _data(path: Path) -> dict[str, Any]:
    return as_map(read_yaml(path).data) if path.is_file() else {}
