"""Scenarios for a flow or skill that no NLU data puts into words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import yaml

from rasa_convsim.authoring.draft import Data, Line, ScenarioDraft, present
from rasa_convsim.authoring.starting.steps import in_words
from rasa_convsim.files import read_text
from rasa_convsim.project import Project
from rasa_convsim.project.builtin import SKILL_PREFIXES
from rasa_convsim.project.flows import first_sentence
from rasa_convsim.project.layout import skill_folders
from rasa_convsim.project.sections import as_map

_NEEDS = "an LLM to play the user and one to judge: simulation.llm and evaluation.llm"
_FRONT_MATTER = re.compile(r"\A\s*---\s*\n(.*?)\n---", re.DOTALL)


@dataclass(frozen=True)
class DescribedFlow:
    """A skill or form, by what it says of itself."""

    name: str
    purpose: str
    opening: str
    slots: Sequence[str] | None
    """None where they cannot be known."""
    is_skill: bool = False

    def check(self, change: str) -> Data:
        if self.is_skill:
            return {"skill_activated" if change == "started" else f"skill_{change}": self.name}
        return {f"flow_{change}": self.name}


def described_skills(project: Project) -> Iterator[DescribedFlow]:
    """Each Mantle skill that a customer can ask for."""
    for folder in skill_folders(project.layout.root):
        file = next(file for file in folder.iterdir() if file.name.casefold() == "skill.md")
        name, head = folder.name, _front_matter(read_text(file))
        if not (name.startswith(SKILL_PREFIXES) or as_map(head.get("routing")).get("engine_managed")):
            purpose = first_sentence(head.get("description")) or in_words(name)
            yield DescribedFlow(name, purpose, in_words(name), None, is_skill=True)


def opening_scenario(flow: DescribedFlow, lead: Sequence[Line] = (), preset: Data | None = None) -> ScenarioDraft:
    """The part that needs no LLM of ours: asking for it starts it."""
    head = {
        "name": f"{in_words(flow.name).capitalize()} starts when asked for",
        "tags": [flow.name, "start"],
        "simulation_context": _context(flow),
        "setup": present(initial_slots=preset),
    }
    comment = "Checks only that it starts. Put the request in your customers' words, and add steps to go further."
    goals = {"assertions": [flow.check("started")]}
    return ScenarioDraft(head, (*lead, Line(flow.opening)), goals, f"{flow.name} start", comment)


def prose_scenarios(flow: DescribedFlow) -> Iterator[ScenarioDraft]:
    """The five cases, for an LLM to play. Those that need a question are left out where there is none."""
    done = [flow.check("started"), flow.check("completed")]
    cases = {
        "happy_path": ("Answer each question with plausible details.", "The assistant does what was asked", done),
        "correction": (
            "Give one detail wrongly, and correct it in your next message.",
            "The assistant goes on with the corrected detail, not the first one",
            done,
        ),
        "digression": (
            "Once, in place of an answer, ask what else the assistant can do. Then carry on.",
            "After the side question the assistant returns to the task, and asks for nothing twice",
            done,
        ),
        "up_front": (
            "Give all the details that you can in your first message.",
            "The assistant asks for nothing that the first message gave",
            done,
        ),
        "cancelling": (
            "At the first question, change your mind and call it off.",
            "The assistant stops, and does not carry out the task",
            [flow.check("started"), flow.check("cancelled")],
        ),
    }
    for kind, (manner, criterion, assertions) in list(cases.items())[: 1 if flow.slots == () else None]:
        scenario = {
            "name": f"{in_words(flow.name).capitalize()}: {in_words(kind)}",
            "tags": [flow.name, kind],
            "simulation_context": f"{_context(flow)} {manner}",
            "goals": {"criteria": [criterion], "assertions": assertions},
        }
        comment = "Add the details that your backend knows, such as a real customer number, to the prose."
        yield ScenarioDraft(scenario, slug=f"{flow.name} {kind}", comment=comment, needs=_NEEDS)


def _context(flow: DescribedFlow) -> str:
    details = f" You may be asked for: {', '.join(map(in_words, flow.slots))}." if flow.slots else ""
    return f'You have come for what the assistant describes as "{flow.purpose}".{details}'


def _front_matter(text: str) -> Data:
    found = _FRONT_MATTER.match(text)
    try:
        return as_map(yaml.safe_load(found[1])) if found else {}
    except yaml.YAMLError:
        return {}
