"""The names in a Mantle project: skills, memory, tools and responses."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from rasa_convsim.files import read_text, read_yaml
from rasa_convsim.project import builtin
from rasa_convsim.project.flows import first_sentence
from rasa_convsim.project.layout import files_under, skill_folders
from rasa_convsim.project.names import Names
from rasa_convsim.project.sections import as_map, names_in

_FRONT_MATTER = re.compile(r"\A\s*---\s*\n(.*?)\n---", re.DOTALL)
_TOOL = re.compile(r"""^\s*(?:async\s+)?def\s+([^\W_]\w*)|\bname\s*=\s*["'](\w+)["']""", re.MULTILINE)


def mantle_vocabulary(root: Path) -> dict[str, Names]:
    """The names of each kind that can be known."""
    skills = skill_folders(root)
    responses = (names_in(_data(folder / "responses.yml").get("responses")) for folder in (root, *skills))
    blocks = (f"{skill.name}__" for skill in skills)
    names = {
        "flow": Names(frozenset(skill.name for skill in skills), builtin.SKILLS, (*builtin.SKILL_PREFIXES, *blocks)),
        "slot": _memory(root, skills),
        "response": Names(frozenset().union(*responses), builtin.MANTLE_RESPONSES, ("",)),
    }
    if any("mcp" in key for key in _data(root / "integrations.yml")):
        return names
    tools = Names(frozenset(_functions(root)), builtin.TOOLS, ("",))
    return {**names, "tool": tools, "action": tools}


def skill_purposes(root: Path) -> Iterator[tuple[str, str]]:
    """Each skill that a customer can ask for, with the first sentence of its description."""
    for folder in skill_folders(root):
        file = next(file for file in folder.iterdir() if file.name.casefold() == "skill.md")
        head: dict[str, Any] = {}
        with suppress(yaml.YAMLError):
            head = as_map(yaml.safe_load(found[1])) if (found := _FRONT_MATTER.match(read_text(file))) else {}
        if not (folder.name.startswith(builtin.SKILL_PREFIXES) or as_map(head.get("routing")).get("engine_managed")):
            yield folder.name, first_sentence(head.get("description"))


def seed_fields(root: Path) -> frozenset[str]:
    """The fields that the project's memory.yml marks `seed: true`."""
    return frozenset(name for name, field in _data(root / "memory.yml").items() if as_map(field).get("seed") is True)


def _memory(root: Path, skills: list[Path]) -> Names:
    shared = list(_data(root / "memory.yml"))
    names = {f"project.{name}" for name in shared}
    undeclared = []
    for skill in skills:
        schema = as_map(_data(skill / "memory.yml").get("schema"))
        names.update(f"{skill.name}.{name}" for scope in schema.values() for name in as_map(scope))
        undeclared += [] if schema else [f"{skill.name}."]
    # A seed, or a customer's fact, may be given by its bare name.
    return Names(frozenset({*names, *shared}), open_prefixes=("system.", *builtin.SKILL_PREFIXES, *undeclared))


def _functions(root: Path) -> Iterator[str]:
    for file in (*_files(root / "skills"), *_files(root / "tools"), *_files(root / "tools.py")):
        if file.suffix == ".py":
            yield from (defined or named for defined, named in _TOOL.findall(read_text(file)))


def _files(path: Path) -> list[Path]:
    return files_under(path) if path.exists() else []


def _data(path: Path) -> dict[str, Any]:
    return as_map(read_yaml(path).data) if path.is_file() else {}
