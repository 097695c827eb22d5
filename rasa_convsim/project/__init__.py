"""A Rasa project's domain, rules and NLU data, read without Rasa."""

from rasa_convsim.project.domain import Domain, Slot, SlotMapping
from rasa_convsim.project.layout import YAML_SUFFIXES, Layout, files_under
from rasa_convsim.project.names import ActionName, FlowName, ResponseName, SlotName, ToolName, Vocabulary, known
from rasa_convsim.project.nlu import Example, Mention
from rasa_convsim.project.project import Project

__all__ = [
    "YAML_SUFFIXES",
    "ActionName",
    "Domain",
    "Example",
    "FlowName",
    "Layout",
    "Mention",
    "Project",
    "ResponseName",
    "Slot",
    "SlotMapping",
    "SlotName",
    "ToolName",
    "Vocabulary",
    "files_under",
    "known",
]
