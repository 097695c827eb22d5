"""Where in a project's files a name is defined."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rasa_convsim.errors import shown
from rasa_convsim.files import Document, Location, read_yaml
from rasa_convsim.project import YAML_SUFFIXES, Project, files_under
from rasa_convsim.project.sections import as_map, names_in


@dataclass(frozen=True)
class Sources:
    """Reads the domain for its line numbers, and the actions' code as text."""

    project: Project

    @cached_property
    def _domains(self) -> list[Document]:
        return [read_yaml(path) for path in files_under(self.project.layout.domain) if path.suffix in YAML_SUFFIXES]

    @cached_property
    def _code(self) -> dict[Path, list[str]]:
        root = self.project.layout.root
        paths = (path for path in (*files_under(root / "actions"), root / "actions.py") if path.suffix == ".py")
        return {path: path.read_text("utf-8", "replace").split("\n") for path in paths if path.is_file()}

    def of(self, name: str) -> Iterator[str]:
        """As `file:line (what)`: a slot's mapping and validator, a form, a response, an action, an intent's story."""
        domain, stories = self.project.domain, self.project.stories.written
        for section, what in (("slots", "the mapping of"), ("forms", "the form"), ("responses", "the response")):
            yield from self._in_domain((section, name), f"{what} {name}")
        yield from self._in_code(rf"def validate_{re.escape(name)}\(", f"the validator of {name}")
        if name in domain.actions:
            yield from self._in_code(rf"return [\"']{re.escape(name)}[\"']", name)
        elif name == "action_default_fallback" and "utter_default" not in domain.responses:
            yield from self._in_domain(("responses",), "the responses, with no utter_default")
        if found := next(((story, turn) for story in stories for turn in story.turns if name in turn.intents), None):
            story, turn = found
            yield f'{shown(turn.file)}:{turn.line} (the {"rule" if story.is_rule else "story"} "{story.name}")'
            return
        for each in self._domains:
            if name in (intents := names_in(as_map(each.data).get("intents"))):
                line = each.fault(("intents", intents.index(name)), "").line
                yield f"{shown(each.path)}:{line} (no story has {name})"

    def is_set_by_code(self, slot: str) -> bool:
        return any(self._in_code(rf"SlotSet\((key=)?[\"']{re.escape(slot)}[\"']|[\"']{re.escape(slot)}[\"']: "))

    def _in_domain(self, at: Location, what: str) -> list[str]:
        return [f"{shown(each.path)}:{each.lines[at]} ({what})" for each in self._domains if at in each.lines]

    def _in_code(self, pattern: str, what: str = "") -> Iterator[str]:
        for path, lines in self._code.items():
            yield from (f"{shown(path)}:{n} ({what})" for n, line in enumerate(lines, 1) if re.search(pattern, line))
