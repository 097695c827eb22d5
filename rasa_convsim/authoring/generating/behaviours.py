"""Scenarios of customers' errands, from the project and a description of the product."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.generating.catalog import Catalog, spread
from rasa_convsim.authoring.generating.drafts import TAG, Batch, Draft, fault_in
from rasa_convsim.llm import Llm, Meter, Prompt, Request, UnusableReply
from rasa_convsim.project import Project
from rasa_convsim.scenario import Customer
from rasa_convsim.users import missing_words

KINDS = {
    "task_completion": "The customer gets one task done from start to finish.",
    "information_seeking": "The customer wants to know something, and asks a follow-up question.",
    "support": "Something has gone wrong for the customer, who wants it put right.",
    "sales": "The customer is weighing an offer or a purchase, and has doubts.",
    "multi_step": "The customer has two or more errands, of which one depends on or interrupts another.",
    "edge_case": "The customer is vague, wavers, gives an impossible value or strays out of scope.",
}
_MOST_NAMES = 150


@dataclass(frozen=True)
class ErrandWriter:
    """Asks for scenarios of one kind at a time."""

    llm: Llm
    project: Project
    language: str
    brief: str
    catalog: Catalog | None
    gaps: Mapping[str, Sequence[str]]
    """By kind, the parts of the assistant that no test has reached."""

    async def write(self, kind: str, count: int, taken: Sequence[str], meter: Meter, seed: int) -> Batch:
        prompt = Prompt(Path(__file__).with_name("behaviours.jinja2")).render(
            language=self.language,
            overview=self._overview,
            brief=self.brief,
            records="\n".join(self.catalog.records) if self.catalog else "",
            gaps="; ".join(f"{name}: {_listed(names)}" for name, names in self.gaps.items() if names),
            taken="\n".join(f"- {name}" for name in taken[-_MOST_NAMES:]),
            count=count,
            kind=KINDS[kind],
        )
        request = Request("author", [{"role": "user", "content": prompt}], seed=seed)
        return await self.llm.ask(request, partial(self._harvest, kind), meter)

    @cached_property
    def _overview(self) -> str:
        return "\n".join(_described(self.project)) or "Nothing is known of its parts, so write no assertions."

    def _harvest(self, kind: str, reply: dict[str, Any]) -> Batch:
        items = reply.get("scenarios")
        if not isinstance(items, list) or not items or not all(isinstance(item, dict) for item in items):
            raise UnusableReply('it needs "scenarios", a list of objects')
        harvest = Batch()
        for item in items:
            self._sift(kind, item, harvest)
        if not harvest.drafts:
            raise UnusableReply(harvest.dropped[0])
        return harvest

    def _sift(self, kind: str, item: dict[str, Any], harvest: Batch) -> None:
        """Keep the scenario if its core is sound, with those of its further parts that are."""
        name = item.get("name")
        goals: dict[str, Any] = {"criteria": item.get("criteria")}
        scenario = {"name": name, "type": kind, "tags": [TAG], "simulation_context": item.get("situation")}
        fault = fault_in({**scenario, "goals": goals}, self.project) if goals["criteria"] else 'it has no "criteria"'
        if fault:
            harvest.dropped.append(f'the scenario "{name}": {fault}')
            return
        extras = {"persona": item.get("persona"), "stop_when": item.get("stop_when"), "user": _customer(item)}
        for key, value in extras.items():
            if value and (fault := fault_in({**scenario, key: value}, self.project) or self._misfit(key, value)):
                harvest.dropped.append(f'"{key}" of "{name}": {fault}')
            elif value:
                scenario[key] = value
        for assertion in item["assertions"] if isinstance(item.get("assertions"), list) else ():
            if fault := self._unsound(scenario, assertion):
                harvest.dropped.append(f'an assertion of "{name}": {fault}')
            else:
                goals.setdefault("assertions", []).append(assertion)
        harvest.drafts.append(Draft(scenario={**scenario, "goals": goals}))

    def _misfit(self, key: str, value: Any) -> str | None:
        if key == "persona" and (not isinstance(value, str) or " " not in value.strip()):
            return "it is not a sentence"
        if key == "persona" and self.catalog and (found := self.catalog.found_in(value)):
            return f'it names "{found}" from the catalog'
        if key == "user":
            return next((message for _, message in missing_words(Customer.model_validate(value), self.project)), None)
        return None

    def _unsound(self, scenario: Mapping[str, Any], assertion: Any) -> str | None:
        # Other assertions can name code to run, which a model must not get to choose.
        if not isinstance(assertion, dict) or not assertion.keys() <= _ALLOWED:
            return "it is not of a shape that was offered"
        if not self.project.vocabulary:
            return "there is no project against which to check its names"
        return fault_in({**scenario, "goals": {"assertions": [assertion]}}, self.project)


_ALLOWED = {"flow_started", "flow_completed", "flow_cancelled", "action_executed", "slot_was_set", "bot_uttered"}


def _customer(item: Mapping[str, Any]) -> dict[str, Any] | None:
    if not item.get("wants"):
        return None
    return {"wants": item["wants"], **({"facts": item["facts"]} if item.get("facts") else {})}


def _described(project: Project) -> Iterator[str]:
    for flow in sorted(project.names("flow") or ()):
        yield f"Flow {flow}" + (f" asks for: {', '.join(slots)}" if (slots := project.domain.forms.get(flow)) else "")
    for intent in spread(sorted(project.domain.intents), _MOST_NAMES):
        examples = (f'"{example.text()}"' for example in spread(project.examples_of(intent), 2))
        yield f"Intent {intent}: {', '.join(examples)}"
    for kind, title in (("slot", "Slots"), ("tool", "Actions"), ("response", "Responses")):
        if names := sorted(
            name for name in project.names(kind) or () if not name.startswith(("validate_", "action_ask_"))
        ):
            yield f"{title}: {_listed(names)}"


def _listed(names: Sequence[str]) -> str:
    return ", ".join(spread(names, _MOST_NAMES))
