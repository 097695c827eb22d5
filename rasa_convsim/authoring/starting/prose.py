"""Scenarios for a flow or skill that no NLU data puts into words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import yaml

from rasa_convsim.authoring.starting.drafts import Data, Draft, in_words, present
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.files import read_text
from rasa_convsim.project import files_under
from rasa_convsim.project.sections import as_map

_NEEDS = "an LLM to play the user and one to judge: simulation.llm and evaluation.llm"
_FRONT_MATTER = re.compile(r"\A\s*---\s*\n(.*?)\n---", re.DOTALL)


@dataclass(frozen=True)
class Errand:
    """A flow, skill or form, by what it says of itself."""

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


def flows_of(survey: Survey) -> Iterator[tuple[Errand, bool]]:
    """Each CALM flow that is not a pattern, and whether a guard may keep it from starting."""
    flows = {name: as_map(flow) for file in survey.stock.data for name, flow in as_map(file.get("flows")).items()}
    for name, flow in flows.items():
        if not name.startswith("pattern_"):
            purpose = _first_sentence(flow.get("description")) or in_words(name)
            opening = in_words(str(flow.get("name") or name))
            yield (
                Errand(name, purpose, opening, survey.project.domain.forms.get(name)),
                flow.get("if", True) is not True,
            )


def skills_of(survey: Survey) -> Iterator[Errand]:
    """Each Mantle skill, but for those that replace Rasa's own."""
    folder = survey.project.layout.root / "skills"
    for file in files_under(folder) if folder.is_dir() else ():
        name = file.parent.name
        if file.name.casefold() == "skill.md" and not name.startswith("default_"):
            purpose = _first_sentence(_front_matter(read_text(file)).get("description")) or in_words(name)
            yield Errand(name, purpose, in_words(name), None, is_skill=True)


def opening_scenario(errand: Errand, lead: Sequence[Data] = (), preset: Data | None = None) -> Draft:
    """The part that needs no LLM of ours: asking for it starts it."""
    scenario = present(
        name=f"{in_words(errand.name).capitalize()} starts when asked for",
        tags=[errand.name, "start"],
        simulation_context=_context(errand),
        steps=[*lead, {"user": errand.opening}],
        setup=present(initial_slots=preset),
        goals={"assertions": [errand.check("started")]},
    )
    comment = "Checks only that it starts. Put the request in your customers' words, and add steps to go further."
    return Draft(f"{errand.name} start", comment, scenario)


def prose_scenarios(errand: Errand) -> Iterator[Draft]:
    """The five cases, for an LLM to play. Those that need a question are left out where there is none."""
    done = [errand.check("started"), errand.check("completed")]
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
            [errand.check("started"), errand.check("cancelled")],
        ),
    }
    for kind, (manner, criterion, assertions) in list(cases.items())[: 1 if errand.slots == () else None]:
        scenario = {
            "name": f"{in_words(errand.name).capitalize()}: {in_words(kind)}",
            "tags": [errand.name, kind],
            "simulation_context": f"{_context(errand)} {manner}",
            "goals": {"criteria": [criterion], "assertions": assertions},
        }
        comment = "Add the details that your backend knows, such as a real customer number, to the prose."
        yield Draft(f"{errand.name} {kind}", comment, scenario, _NEEDS)


def _context(errand: Errand) -> str:
    details = f" You may be asked for: {', '.join(map(in_words, errand.slots))}." if errand.slots else ""
    return f'You have come for what the assistant describes as "{errand.purpose}".{details}'


def _first_sentence(text: object) -> str:
    return re.split(r"(?<=[.!?]) (?=[A-Z])", " ".join(str(text or "").split()))[0].rstrip(".")


def _front_matter(text: str) -> Data:
    found = _FRONT_MATTER.match(text)
    try:
        return as_map(yaml.safe_load(found[1])) if found else {}
    except yaml.YAMLError:
        return {}
