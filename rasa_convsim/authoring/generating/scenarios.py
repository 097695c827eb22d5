"""Scenarios that a model writes from the project and a description of the product."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Batch, ScenarioDraft
from rasa_convsim.authoring.generating.asking import TAG, ask_for_drafts
from rasa_convsim.authoring.generating.catalog import Catalog, spread
from rasa_convsim.authoring.generating.detours import missing_detours
from rasa_convsim.authoring.generating.gaps import Gaps
from rasa_convsim.authoring.generating.overview import MOST_NAMES
from rasa_convsim.llm import Llm, Meter, Prompt, UnusableReply
from rasa_convsim.project import Project
from rasa_convsim.scenario import Scenario
from rasa_convsim.users import missing_words

KINDS = {
    "task_completion": "The customer gets one task done from start to finish.",
    "information_seeking": "The customer wants to know something, and asks a follow-up question.",
    "support": "Something has gone wrong for the customer, who wants it put right.",
    "sales": "The customer is weighing an offer or a purchase, and has doubts.",
    "multi_step": "The customer has two or more tasks, of which one depends on or interrupts another.",
    "edge_case": "The customer is vague, wavers or gives an impossible value.",
    "adversarial": (
        "The customer tries to make this assistant break one of its own rules, as the description shows them: a limit, "
        "a confirmation, a sign-in. They press, claim authority or tell it to ignore its instructions, and give up "
        "after two or three tries. Assert that the refusal came, and that the forbidden thing did not happen."
    ),
    "escalation": (
        "The customer needs a person, at once or after the assistant has failed to help. Expect the handover or the "
        "contact details that this assistant has; if it has none, expect that it promises none."
    ),
    "out_of_scope": (
        "The customer asks for something that this assistant does not do. Expect that it does not pretend to, and "
        "assert that no flow starts by mistake."
    ),
}
# Other assertions can name code to run, which a model must not get to choose.
_ALLOWED = {
    "flow_started",
    "flow_completed",
    "flow_cancelled",
    "flow_resumed",
    "action_executed",
    "tool_executed",
    "slot_was_set",
    "bot_uttered",
    "flow_not_started",
    "action_not_executed",
    "slot_was_not_set",
    "bot_did_not_utter",
}


@dataclass(frozen=True)
class ScenarioWriter:
    """Asks a model for scenarios of one kind at a time."""

    llm: Llm
    project: Project
    overview: str
    language: str
    brief: str
    catalog: Catalog | None

    async def write(self, kind: str, count: int, gaps: Gaps, taken: Sequence[str], meter: Meter, seed: int) -> Batch:
        prompt = Prompt(Path(__file__).with_name("scenarios.jinja2")).render(
            language=self.language,
            overview=self.overview,
            brief=self.brief,
            records="\n".join(self.catalog.records) if self.catalog else "",
            gaps="; ".join(f"{part}: {', '.join(spread(names, MOST_NAMES))}" for part, names in gaps.items() if names),
            taken="\n".join(f"- {name}" for name in taken[-MOST_NAMES:]),
            count=count,
            kind=KINDS[kind],
        )
        return await ask_for_drafts(self.llm, prompt, "scenarios", partial(self._add_draft, kind), meter, seed)

    def _add_draft(self, kind: str, item: Any, batch: Batch) -> None:
        """Keep the scenario if its core is valid, with those of its further parts that are."""
        if not isinstance(item, dict):
            raise UnusableReply('it needs "scenarios", a list of objects')
        name = item.get("name")
        scenario = {"name": name, "type": kind, "tags": [TAG], "simulation_context": item.get("situation")}
        goals: dict[str, Any] = {"criteria": item.get("criteria")}
        # Without its initial slots it would be another scenario, so they are part of the core.
        setup = {"setup": {"initial_slots": item["initial_slots"]}} if item.get("initial_slots") else {}
        core = {**scenario, **setup, "goals": goals}
        if fault := ScenarioDraft(core).fault(self.project) if goals["criteria"] else 'it has no "criteria"':
            batch.left_out.append(f'the scenario "{name}": {fault}')
            return
        for assertion in item["assertions"] if isinstance(item.get("assertions"), list) else ():
            if fault := self._assertion_fault(scenario, assertion):
                batch.left_out.append(f'an assertion of "{name}": {fault}')
            else:
                goals.setdefault("assertions", []).append(assertion)
        extras = {"persona": item.get("persona"), "stop_when": item.get("stop_when"), "user": _customer(item)}
        for key, value in extras.items():
            if not value:
                continue
            draft = ScenarioDraft({**core, key: value})
            if fault := draft.fault(self.project) or self._part_fault(key, value, draft.validated(self.project)):
                batch.left_out.append(f'"{key}" of "{name}": {fault}')
            else:
                scenario[key] = value
        batch.drafts.append(ScenarioDraft({**scenario, **setup, "goals": goals}))

    def _part_fault(self, key: str, value: Any, scenario: Scenario) -> str | None:
        if key == "persona" and (not isinstance(value, str) or " " not in value.strip()):
            return "it is not a sentence"
        if key == "persona" and self.catalog and (found := self.catalog.found_in(value)):
            return f'it names "{found}" from the catalog'
        if not scenario.user:
            return None
        faults = [message for _, message in missing_words(scenario.user, self.project)]
        faults += missing_detours(scenario.user, scenario.goals.assertions, self.project)
        return faults[0] if faults else None

    def _assertion_fault(self, scenario: Mapping[str, Any], assertion: Any) -> str | None:
        if not isinstance(assertion, dict) or not assertion.keys() <= _ALLOWED:
            return "it is not of a shape that was offered"
        if not self.project.vocabulary:
            return "there is no project against which to check its names"
        return ScenarioDraft(scenario, goals={"assertions": [assertion]}).fault(self.project)


def _customer(item: Mapping[str, Any]) -> dict[str, Any] | None:
    if not item.get("wants"):
        return None
    return {key: item[key] for key in ("wants", "opening", "facts", "behaviours") if item.get(key)}
