"""A project, read whole."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.errors import Faults, UsageError, shown
from rasa_convsim.files import read_yaml
from rasa_convsim.project import builtin
from rasa_convsim.project.domain import Domain
from rasa_convsim.project.layout import YAML_SUFFIXES, Layout, files_under
from rasa_convsim.project.nlu import Example, read_examples
from rasa_convsim.project.routes import Routes, read_routes
from rasa_convsim.project.sections import as_map, names_in


@dataclass(frozen=True)
class Project:
    """What the assistant's own files say about it."""

    layout: Layout
    domain: Domain
    examples: tuple[Example, ...]
    routes: Routes
    vocabulary: dict[str, frozenset[str]]

    @classmethod
    def read(cls, root: Path) -> "Project":
        """Read the domain and training data below a folder. Where there is no domain, no name can be checked."""
        layout = Layout.of(root)
        domain_files, data = _read_all(layout.domain, layout.data)
        domain = Domain.merged(domain_files)
        examples = read_examples(data)
        return cls(
            layout,
            domain,
            examples,
            read_routes(data, domain.forms),
            _vocabulary(domain, examples, data) if layout.domain else {},
        )

    def require(self) -> None:
        """Raise a `UsageError` unless there really is a project here."""
        if self.layout.domain is None:
            raise UsageError(
                f"no Rasa project in {shown(self.layout.root)}: it has neither domain.yml nor a domain folder. "
                'Name the assistant\'s folder with --project, or as "project" under "convsim" in eval/conftest.yml'
            )

    def names(self, kind: str) -> Collection[str] | None:
        """Every name of one kind, or None where they cannot be known."""
        return self.vocabulary.get(kind)

    def examples_of(self, intent: str) -> list[Example]:
        """An intent's examples; a retrieval intent has those of all its topics."""
        return [each for each in self.examples if intent in (each.intent, each.intent.partition("/")[0])]


def _read_all(*parts: Path | None) -> list[list[dict[str, Any]]]:
    faults = Faults()

    def read(path: Path) -> dict[str, Any]:
        with faults.gathering():
            return as_map(read_yaml(path).data)
        return {}

    found = [[read(path) for path in files_under(part) if path.suffix in YAML_SUFFIXES] for part in parts]
    faults.raise_any()
    return found


def _vocabulary(domain: Domain, examples: tuple[Example, ...], data: list[dict[str, Any]]) -> dict[str, frozenset[str]]:
    # A retrieval intent's responses may stand among the training data; `utter_faq/fees` implies the action `utter_faq`.
    responses = domain.responses.union(*(names_in(each.get("responses")) for each in data))
    responses |= {name.partition("/")[0] for name in responses}
    taught = {name for each in examples for name in (each.intent, each.intent.partition("/")[0])}
    return {
        "slot": frozenset(domain.slots) - builtin.BOOKKEEPING_SLOTS,
        "flow": frozenset(domain.forms),
        "action": domain.actions.union(responses, domain.forms, builtin.ACTIONS),
        "response": responses,
        "intent": domain.intents | taught | builtin.INTENTS,
        "entity": domain.entities,
    }
