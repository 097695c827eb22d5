"""A simulated customer with the goal of one who really came."""

from collections.abc import Sequence
from typing import Any

from rasa_convsim.authoring.draft import present
from rasa_convsim.authoring.importing.drafts import Check
from rasa_convsim.authoring.importing.expectations import checks_of, is_in, repeats, settled
from rasa_convsim.authoring.importing.recorded import ProjectFilter, flows_in, text_of, until_expiry
from rasa_convsim.conversation import Turn, call_in, show_value
from rasa_convsim.results.secret_sources import is_secret_name


def customer_of(turns: Sequence[Turn], project_filter: ProjectFilter) -> dict[str, Any]:
    changes = [(turn, fact) for turn in turns for fact in flows_in(turn)]
    finished = (fact.flow for _, fact in changes if fact.change == "completed")
    flow = next(finished, changes[0][1].flow if changes else None)
    if flow is None:
        return _without_task(turns, project_filter)
    own = [(turn, fact) for turn, fact in changes if fact.flow == flow]
    ending: str | None
    last, ending = next(((turn, fact.change) for turn, fact in own if fact.change == "completed"), (turns[-1], None))
    if ending is None and own[-1][1].change == "cancelled":
        last, ending = own[-1][0], "cancelled"
    starts = (turn for turn, fact in own[::-1] if fact.change == "started" and turn.number <= last.number)
    first = next(starts, own[0][0])
    task = [turn for turn in turns if first.number <= turn.number <= last.number]
    if aside := [str(turn.number) for turn in turns if turn is not first and not _is_part_of_task(turn, task, flow)]:
        project_filter.notes.append(
            f"the customer is after {flow} alone; what was said in turn {', '.join(aside)} was left out"
        )
    # Mantle leaves a skill open after it has answered; only a question left hanging shows that the user gave up.
    if ending is None and last.question is None:
        ending = "started"
    if ending is None:
        project_filter.notes.append(
            f'{flow} was never finished, but is now expected to be; add what it needs under "facts"'
        )
    return _task(flow, task, turns, ending, project_filter)


def _task(
    flow: str, task: list[Turn], turns: Sequence[Turn], ending: str | None, project_filter: ProjectFilter
) -> dict[str, Any]:
    facts = {
        name: value
        for name, value in _facts(turns[: turns.index(task[-1]) + 1]).items()
        if _fits(name, value, project_filter)
    }
    # An opening that names a value which was corrected later would give the wrong one.
    outdated = any(fact.value != facts.get(name, fact.value) for name, fact in settled(task[0]).items())
    user = present(
        wants=flow if project_filter.admits(user={"wants": flow}) else None,
        opening=None if outdated else text_of(task[0]),
        facts=facts,
        behaviours=ending == "cancelled" and [{"cancels": text_of(task[-1])}],
    )
    checks: list[Check] = [{f"flow_{ending or 'completed'}": flow if ending == "started" else {"flow_id": flow}}]
    if ending in ("completed", "started"):
        given = (name for turn in task for name in settled(turn) if name in facts and repeats(facts[name], turns))
        checks += [{"slot_was_set": [{"name": name, "value": facts[name]}]} for name in dict.fromkeys(given)]
        acting = task[-1:] if ending == "completed" else task
        calls = filter(None, (call_in(fact) for turn in acting for fact in until_expiry(turn)[0].facts))
        checks += [
            {"action_executed": name} for name in dict.fromkeys(call.name for call in calls if not call.steering)
        ]
    goal = f"You want what this customer wanted, who began with {show_value(text_of(task[0]))}."
    caveat = " Where that differs from your facts, the facts hold." if outdated else ""
    return {
        "simulation_context": goal + caveat + (" Midway you call it off." if ending == "cancelled" else ""),
        "user": user if user.keys() & {"wants", "opening"} else None,
        "goals": present(assertions=project_filter.checks(checks)),
    }


def _without_task(turns: Sequence[Turn], project_filter: ProjectFilter) -> dict[str, Any]:
    """With no task to go by, the goal is to get the answers that were given."""
    checks = [check for turn in turns for check in checks_of(until_expiry(turn)[0], turns)]
    checks = [check for index, check in enumerate(checks) if check not in checks[:index]]
    messages = ", then ".join(show_value(text_of(turn)) for turn in turns)
    if len(turns) > 1:
        project_filter.notes.append("no flow shows the goal, so only an LLM can play this customer")
    return {
        "simulation_context": f"Say in your own words what this customer said: {messages}.",
        "user": {"opening": text_of(turns[0])} if len(turns) == 1 else None,
        "goals": present(assertions=project_filter.checks(checks)),
    }


def _facts(turns: Sequence[Turn]) -> dict[str, Any]:
    """The last value of each slot that the user gave."""
    facts: dict[str, Any] = {}
    asked = None
    for turn in turns:
        entities = {entity.name for entity in turn.understood.entities} if turn.understood else set()
        for name, fact in settled(turn).items():
            sayable = isinstance(fact.value, str | int | float) and fact.value != "" and fact.overruled is None
            if sayable and (name == asked or name in entities or is_in(fact.value, text_of(turn))):
                facts[name] = (
                    int(fact.value) if isinstance(fact.value, float) and fact.value.is_integer() else fact.value
                )
        asked = turn.question.slot if turn.question else None
    return facts


def _fits(name: str, value: Any, project_filter: ProjectFilter) -> bool:
    if is_secret_name(name):
        return bool(project_filter.metadata({name: value}))
    return project_filter.admits(user={"opening": "part", "facts": {name: value}})


def _is_part_of_task(turn: Turn, task: list[Turn], flow: str) -> bool:
    ends = any(fact.flow == flow and fact.change in ("completed", "cancelled") for fact in flows_in(turn))
    return turn in task and (ends or bool(settled(turn)))
