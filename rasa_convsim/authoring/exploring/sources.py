"""Where in a project's files a name is defined."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rasa_convsim.errors import shown
from rasa_convsim.files import Document, read_yaml
from rasa_convsim.project import Project, files_under
from rasa_convsim.project.layout import YAML_SUFFIXES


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

    @cached_property
    def _lacks_default(self) -> bool:
        """Whether Rasa's own fallback runs, and has nothing to say."""
        is_replaced = "action_default_fallback" in self.project.domain.actions
        return not (is_replaced or any(("responses", "utter_default") in each.lines for each in self._domains))

    def of(self, name: str) -> Iterator[str]:
        """As `file:line (what)`: a slot's mapping and validator, a form, a response, an action, an intent's story."""
        for document in self._domains:
            for section, what in (("slots", "the mapping of"), ("forms", "the form"), ("responses", "the response")):
                if (section, name) in document.lines:
                    yield f"{shown(document.path)}:{document.lines[section, name]} ({what} {name})"
            if name == "action_default_fallback" and ("responses",) in document.lines and self._lacks_default:
                yield f"{shown(document.path)}:{document.lines['responses',]} (the responses, with no utter_default)"
        yield from (f"{place} (the validator of {name})" for place in self._lines(rf"def validate_{re.escape(name)}\("))
        if name in self.project.domain.actions:
            yield from (f"{place} ({name})" for place in self._lines(rf"return [\"']{re.escape(name)}[\"']"))
        turns = ((story, turn) for story in self.project.stories.written for turn in story.turns)
        if found := next(((story, turn) for story, turn in turns if name in turn.intents), None):
            story, turn = found
            yield f'{shown(turn.file)}:{turn.line} (the {"rule" if story.is_rule else "story"} "{story.name}")'
        elif name in self.project.domain.intents:
            for document in self._domains:
                for index, entry in enumerate(document.data.get("intents") or () if document.data else ()):
                    if name == entry or (isinstance(entry, dict) and name in entry):
                        yield f"{shown(document.path)}:{document.lines['intents', index]} (no story has {name})"

    def raising(self, traceback: str) -> list[str]:
        """The project's own last line in a traceback."""
        found = re.findall(r'File "([^"]+)", line (\d+)', traceback)
        root = self.project.layout.root
        frames = ((root / file, line) for file, line in found)
        own = [(path, line) for path, line in frames if path.is_relative_to(root) and "site-packages" not in path.parts]
        return [f"{shown(path)}:{line} (where it is raised)" for path, line in own if path.is_file()][-1:]

    def is_set_by_code(self, slot: str) -> bool:
        return any(self._lines(rf"SlotSet\((key=)?[\"']{re.escape(slot)}[\"']|[\"']{re.escape(slot)}[\"']: "))

    def _lines(self, pattern: str) -> Iterator[str]:
        for path, lines in self._code.items():
            yield from (f"{shown(path)}:{number}" for number, line in enumerate(lines, 1) if re.search(pattern, line))
