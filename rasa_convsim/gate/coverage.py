"""Counting what conversations reached, against all that the project declares."""

from collections.abc import Iterator, Mapping, Sequence

from rasa_convsim.conversation import ActionRan, Conversation, FlowChanged, Said, SlotSet
from rasa_convsim.project import Domain, Project, builtin
from rasa_convsim.project.builtin import OWN_FLOW_PREFIXES
from rasa_convsim.results.coverage import Coverage, share_reached

Part = tuple[str, str]
"""A kind, and a name of that kind."""

_UNSEEN_ACTIONS = ("utter_", "validate_", "action_ask_", "action_validate_slot_mappings")
"""These leave no action event of their own; they count as responses, or as the steps that they serve."""


def _steps(domain: Domain) -> Iterator[tuple[str, str]]:
    """A question belongs to the flow that asks it, and not also to those that call that flow."""
    for name, slots in domain.forms.items():
        called = domain.flows[name].leads_to if name in domain.flows else ()
        theirs = {slot for flow in called if flow != name for slot in domain.forms[flow]}
        yield from ((name, slot) for slot in slots if slot not in theirs and not name.startswith("pattern_"))


def inventory(project: Project) -> dict[str, tuple[str, ...]]:
    """The names of each kind. A step is a question that a flow can ask."""
    domain = project.domain
    parts = {
        "flows": [flow for flow in project.names("flow") or () if not flow.startswith(OWN_FLOW_PREFIXES)],
        "steps": [f"{flow}: {slot}" for flow, slot in _steps(domain)],
        "slots": list(domain.slots.keys() - builtin.BOOKKEEPING_SLOTS),
        "actions": [action for action in domain.actions if not action.startswith(_UNSEEN_ACTIONS)],
        "responses": list(domain.responses),
        "intents": list(domain.intents),
    }
    return {kind: tuple(sorted(names)) for kind, names in parts.items() if names}


def parts_reached(conversation: Conversation) -> Iterator[Part]:
    """Every part that shows in the conversation, with repeats."""
    for turn in conversation.turns:
        if turn.understood and turn.understood.intent:
            yield "intents", turn.understood.intent.partition("/")[0]
        if turn.question:
            yield "steps", f"{turn.question.flow}: {turn.question.slot}"
    for _, fact in conversation.facts(FlowChanged):
        yield "flows", fact.flow
        if fact.change == "completed" and not (fact.undone or fact.after_cancel):
            yield "finished", fact.flow
    yield from (("actions", fact.name) for _, fact in conversation.facts(ActionRan))
    yield from (("responses", fact.response) for _, fact in conversation.facts(Said) if fact.response)
    filled = (fact for _, fact in conversation.facts(SlotSet) if fact.value is not None and not fact.injected)
    yield from (("slots", fact.name) for fact in filled)


def coverage_of(declared: Mapping[str, Sequence[str]], reached: set[Part]) -> tuple[Coverage, ...]:
    unfinished = {name for kind, name in reached if kind == "flows" and ("finished", name) not in reached}
    return tuple(
        Coverage(
            kind=kind,
            reached=tuple(name for name in names if (kind, name) in reached),
            missed=tuple(name for name in names if (kind, name) not in reached),
            unfinished=tuple(name for name in names if kind == "flows" and name in unfinished),
        )
        for kind, names in declared.items()
    )


def shortfall(coverage: Sequence[Coverage], least: float | None) -> str | None:
    """Why the coverage does not meet the minimum, if there is one and it does not."""
    share = share_reached(coverage)
    if least is None or (share is not None and share >= least):
        return None
    if share is None:
        return "Coverage cannot be measured without the project's domain, so --min-coverage is not met."
    return f"Coverage is {share:.1%}, below the minimum of {least:.1%}."
