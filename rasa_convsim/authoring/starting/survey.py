"""All that is read of a project, once."""

from dataclasses import dataclass
from typing import Any

from rasa_convsim.authoring.validators import Code
from rasa_convsim.authoring.values import Stock
from rasa_convsim.files import read_yaml
from rasa_convsim.project import Project, builtin
from rasa_convsim.project.sections import as_list, as_map, names_in


@dataclass(frozen=True)
class Survey:
    """A project, with its raw files and the source of its actions."""

    project: Project
    stock: Stock
    code: Code
    config: dict[str, Any]
    responses: frozenset[str]

    @classmethod
    def of(cls, project: Project) -> "Survey":
        layout, stock = project.layout, Stock.read(project)
        config = as_map(read_yaml(layout.config).data) if layout.config else {}
        names = project.domain.responses.union(*(names_in(file.get("responses")) for file in stock.data))
        return cls(project, stock, Code.read(layout.root), config, names | {name.partition("/")[0] for name in names})

    @property
    def custom_actions(self) -> list[str]:
        """The actions, or Mantle's tools, that are the project's own code."""
        tools = set(self.project.names("tool") or ()) - builtin.TOOLS
        return sorted((self.project.domain.actions or tools) - self.responses)

    @property
    def learns_stories(self) -> bool:
        """With no policies named, Rasa chooses some that do."""
        return self._components("policies") != ["RulePolicy"]

    def has(self, component: str) -> bool:
        """Whether the NLU pipeline has a component with this in its name."""
        return any(component in name for name in self._components("pipeline"))

    def _components(self, section: str) -> list[str]:
        return [str(as_map(each).get("name")) for each in as_list(self.config.get(section))]
