"""Scenarios for a flow or skill that no NLU data puts into words."""

from collections.abc import Iterator, Sequence

from rasa_convsim.authoring.draft import Data, Line, ScenarioDraft, present
from rasa_convsim.authoring.starting.steps import in_words
from rasa_convsim.project import Project

_NEEDS = "an LLM to play the user and one to judge: simulation.llm and evaluation.llm"
_CASES = {
    "happy_path": ("Answer each question with plausible details.", "does what was asked"),
    "correction": (
        "Give one detail wrongly, and correct it in your next message.",
        "uses the corrected detail",
    ),
    "digression": (
        "Once, in place of an answer, ask what else the assistant can do. Then carry on.",
        "returns to the task after the side question, and asks for nothing twice",
    ),
    "up_front": ("Give all the details that you can in your first message.", "asks for nothing that was given already"),
    "cancelling": ("At the first question, change your mind and call it off.", "does not carry out the task"),
}
"""What the customer is told, and what the assistant must do."""


def opening_scenario(project: Project, flow: str, lines: Sequence[Line], preset: Data | None = None) -> ScenarioDraft:
    """The part that needs no LLM of ours: asking for it starts it."""
    name = f"{in_words(flow).capitalize()} starts when asked for"
    head = {"name": name, "tags": [flow, "start"], "setup": present(initial_slots=preset)}
    comment = "Checks only that it starts. Put the request in your customers' words, and add steps to go further."
    goals = {"assertions": [_check(project, flow, "started")]}
    return ScenarioDraft(head, tuple(lines), goals, f"{flow} start", comment)


def prose_scenarios(project: Project, flow: str, purpose: str) -> Iterator[ScenarioDraft]:
    """The five cases, for an LLM to play. Those that need a question are left out where there is none."""
    slots = project.domain.forms.get(flow)
    details = f" You may be asked for: {', '.join(map(in_words, slots))}." if slots else ""
    for kind, (manner, criterion) in list(_CASES.items())[: 1 if slots == () else None]:
        changes = ("started", "cancelled" if kind == "cancelling" else "completed")
        head = {
            "name": f"{in_words(flow).capitalize()}: {in_words(kind)}",
            "tags": [flow, kind],
            "simulation_context": f'You have come for what the assistant describes as "{purpose}".{details} {manner}',
        }
        goals = {"criteria": [f"The assistant {criterion}"], "assertions": [_check(project, flow, c) for c in changes]}
        comment = "Add the details that your backend knows, such as a real customer number, to the prose."
        yield ScenarioDraft(head, goals=goals, slug=f"{flow} {kind}", comment=comment, needs=_NEEDS)


def _check(project: Project, flow: str, change: str) -> Data:
    if project.layout.is_mantle:
        return {"skill_activated" if change == "started" else f"skill_{change}": flow}
    return {f"flow_{change}": flow}
