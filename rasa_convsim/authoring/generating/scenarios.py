"""Scenarios that a model writes from the project and a description of the product."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import Batch, Data, ScenarioDraft, present
from rasa_convsim.authoring.generating.asking import TAG, Assignment
from rasa_convsim.authoring.generating.catalog import Catalog, spread
from rasa_convsim.authoring.generating.detours import missing_detours
from rasa_convsim.authoring.generating.gaps import Gaps
from rasa_convsim.authoring.generating.overview import MOST_NAMES
from rasa_convsim.llm import Prompt
from rasa_convsim.project import Project
from rasa_convsim.project.sections import as_list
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
    "flow_not_started",
    "flow_completed",
    "flow_cancelled",
    "flow_resumed",
    "tool_executed",
    "action_executed",
    "action_not_executed",
    "slot_was_set",
    "slot_was_not_set",
    "bot_uttered",
    "bot_did_not_utter",
}
_CUSTOMER_KEYS = ("wants", "opening", "facts", "behaviours")


@dataclass(frozen=True)
class ScenarioWriter:
    """Words what a model is asked for, one kind at a time, and makes drafts of its answers."""

    project: Project
    overview: str
    language: str
    brief: str
    catalog: Catalog

    def assignment(self, kind: str, count: int, gaps: Gaps, taken: Sequence[str]) -> Assignment:
        names = {part: [name for _, name in group] for part, group in groupby(gaps, lambda gap: gap[0])}
        prompt = Prompt(Path(__file__).with_name("scenarios.jinja2")).render(
            language=self.language,
            overview=self.overview,
            brief=self.brief,
            records="\n".join(self.catalog.records),
            gaps="; ".join(f"{part}: {', '.join(spread(each, MOST_NAMES))}" for part, each in names.items()),
            taken="\n".join(f"- {name}" for name in taken[-MOST_NAMES:]),
            count=count,
            kind=KINDS[kind],
        )
        return Assignment(prompt, count, "scenarios", partial(self._add_draft, kind))

    def _add_draft(self, kind: str, item: Data, batch: Batch) -> None:
        """Keep the scenario if its core is valid, with those of its further parts that are."""
        name = item.get("name")
        goals: dict[str, Any] = {"criteria": item.get("criteria")}
        scenario = {"name": name, "type": kind, "tags": [TAG], "simulation_context": item.get("situation")}
        # Without its initial slots it would be another scenario, so they are part of the core.
        core = present(setup=present(initial_slots=item.get("initial_slots")), goals=goals)
        if fault := ScenarioDraft(scenario | core).fault(self.project) if goals["criteria"] else 'it has no "criteria"':
            batch.left_out.append(f'the scenario "{name}": {fault}')
            return
        for assertion in as_list(item.get("assertions")):
            if fault := self._assertion_fault(scenario, assertion):
                batch.left_out.append(f'an assertion of "{name}": {fault}')
            else:
                goals.setdefault("assertions", []).append(assertion)
        user = item.get("wants") and present(**{key: item.get(key) for key in _CUSTOMER_KEYS})
        for key, value in present(persona=item.get("persona"), stop_when=item.get("stop_when"), user=user).items():
            if fault := self._part_fault(key, value, ScenarioDraft({**scenario, **core, key: value})):
                batch.left_out.append(f'"{key}" of "{name}": {fault}')
            else:
                scenario[key] = value
        batch.drafts.append(ScenarioDraft(scenario | core))

    def _part_fault(self, key: str, value: Any, draft: ScenarioDraft) -> str | None:
        if key == "persona" and (not isinstance(value, str) or " " not in value.strip()):
            return "it is not a sentence"
        if key == "persona" and (found := self.catalog.found_in(value)):
            return f'it names "{found}" from the catalog'
        if (fault := draft.fault(self.project)) or not (scenario := draft.validated(self.project)).user:
            return fault
        unsaid = (message for _, message in missing_words(scenario.user, self.project))
        return next(unsaid, None) or next(missing_detours(scenario.user, scenario.goals.assertions, self.project), None)

    def _assertion_fault(self, scenario: Data, assertion: Any) -> str | None:
        if not isinstance(assertion, dict) or not assertion.keys() <= _ALLOWED:
            return "it is not of a shape that was offered"
        if not self.project.vocabulary:
            return "there is no project against which to check its names"
        return ScenarioDraft(scenario, goals={"assertions": [assertion]}).fault(self.project)
