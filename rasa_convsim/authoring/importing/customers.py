"""A simulated customer with the goal of one who really came."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from rasa_convsim.authoring.draft import Data, present
from rasa_convsim.authoring.importing.drafts import Check
from rasa_convsim.authoring.importing.expectations import checks_of, is_in, repeats, settled
from rasa_convsim.authoring.importing.recorded import ProjectFilter, text_of
from rasa_convsim.conversation import Turn, Understanding, call_in, show_value
from rasa_convsim.project import Project
from rasa_convsim.results.secret_sources import is_secret_name
from rasa_convsim.scenario import Customer
from rasa_convsim.users import BrokenRole, Observation, OfflineUser
from rasa_convsim.users.acts import Act
from rasa_convsim.users.map import TaskMap

_MOST_TURNS = 20


def customer_of(turns: Sequence[Turn], project_filter: ProjectFilter) -> dict[str, Any]:
    """The keys of a scenario for the first task that was completed, or else the first that was begun."""
    if not any(turn.flows for turn in turns):
        return _without_flow(turns, project_filter)
    flow, first, last, ending = _task_in(turns)
    task = [turns[first], *(turn for turn in turns[first + 1 : last + 1] if settled(turn) or turn is turns[last])]
    answers, after = _answers(project_filter.project, turns[last:]) if ending == "completed" else ({}, [])
    _note_asides(turns, [*task, *after], flow, project_filter)
    facts = _facts(turns[: last + 1], project_filter)
    wants = flow if project_filter.admits(user={"wants": flow}) else None
    user = present(wants=wants, opening=text_of(task[0]), facts=facts, answers=answers)
    goal = f"You want what this customer wanted, who began with {show_value(text_of(task[0]))}."
    end = "flow_cancelled" if ending == "cancelled" else "flow_completed"
    checks: list[Check] = [{"flow_started": flow} if ending == "started" else {end: {"flow_id": flow}}]
    if ending == "cancelled":
        user["behaviours"], goal = [{"cancels": text_of(task[-1])}], f"{goal} Midway you call it off."
    if lack := _rehearsal(project_filter.project, user, [*task, *after])[1]:
        project_filter.notes.append(f"the customer cannot finish without an LLM: {lack}")
    if ending == "interrupted":
        project_filter.notes.append(f"{flow} was never finished, but is now expected to be")
    elif ending != "cancelled":
        given = (name for turn in task for name in settled(turn) if name in facts and repeats(facts[name], turns))
        checks += [{"slot_was_set": [{"name": name, "value": facts[name]}]} for name in given]
        closing = [turn for turn in task if turn.changed("completed")] if ending == "completed" else turns[first:]
        calls = (call_in(fact) for turn in closing for fact in turn.facts)
        checks += [{"action_executed": call.name} for call in calls if call and not call.steering]
        checks += [check for turn in after for check in checks_of(turn, turns)]
    # An opening that names a value which was corrected later would give the wrong one.
    if any(fact.value != facts.get(name, fact.value) for name, fact in settled(task[0]).items()):
        user = present(**{**user, "opening": None}) if wants else {}
        goal += " Where that differs from your facts, the facts hold."
    return {"simulation_context": goal, "user": user, "goals": present(assertions=project_filter.checks(checks))}


def _task_in(turns: Sequence[Turn]) -> tuple[str, int, int, str]:
    """The task's flow, the indexes of its first and last turn, and how it ends: "interrupted" if the user gave up."""
    changes = [(index, fact) for index, turn in enumerate(turns) for fact in turn.flows]
    flow = min((fact for _, fact in changes), key=lambda fact: fact.change != "completed").flow
    own = [(index, fact.change) for index, fact in changes if fact.flow == flow]
    last, ending = next((each for each in own if each[1] == "completed"), own[-1])
    if ending not in ("completed", "cancelled"):
        # Mantle leaves a skill open after it has answered; only a question left hanging shows that the user gave up.
        last, ending = len(turns) - 1, "interrupted" if turns[-1].question else "started"
    first = max((index for index, change in own if change == "started" and index <= last), default=own[0][0])
    # The task goes on through each flow that asks its first question as the one before it ends.
    for index, fact in changes:
        if index > last and fact.change == ending == "completed" and fact.flow in turns[last].changed("started"):
            last = index
    return flow, first, last, ending


def _without_flow(turns: Sequence[Turn], project_filter: ProjectFilter) -> dict[str, Any]:
    """The goal is to get the replies that were given: to a request and its answers, or else to every message."""
    project = project_filter.project
    requests = {task.name for task in project.tasks.all}
    first = next((n for n, turn in enumerate(turns) if turn.understood and turn.understood.intent in requests), 0)
    answers, after = _answers(project, turns[first:])
    task, user = [turns[first], *after], present(opening=text_of(turns[first]), answers=answers)
    if (after or not turns[1:]) and _rehearsal(project, user, task)[0] == list(map(text_of, task)):
        _note_asides(turns[first:], task, show_value(user["opening"]), project_filter)
        # A story may hold only after these, and an action may need a slot that they fill.
        lead: list[Data] = [{"user": text_of(turn)} for turn in turns[:first]]
    else:
        task, user, lead = list(turns), {}, []
        project_filter.notes.append("neither a flow nor a story shows the goal, so only an LLM can play this customer")
    checks = [check for turn in task for check in checks_of(turn, turns)]
    context = f"Say in your own words what this customer said: {', then '.join(show_value(text_of(t)) for t in task)}."
    steps, goals = lead and [*lead, {"simulate": _MOST_TURNS}], present(assertions=project_filter.checks(checks))
    return {"simulation_context": context, "user": user, "steps": steps, "goals": goals}


def _answers(project: Project, turns: Sequence[Turn]) -> tuple[dict[str, str], list[Turn]]:
    """The words that were accepted for each question that follows the first turn outside a flow, and their turns."""
    tasks, domain, answers, taken = project.tasks, project.domain, {}, []
    task_map, askers = TaskMap(project, tasks.task(None), 0), {*domain.slots, *domain.responses, *domain.actions}
    for before, turn in pairwise(turns):
        asking, intent = task_map.asking(asked := Observation.of(before)), (turn.understood or Understanding()).intent
        if asking is None or asking.flow or asking.key not in askers or turn.flows:
            break
        if is_secret_name(asking.slot or asking.key):
            return {}, []
        task_map.options(asking, asked)
        act = Act(text_of(turn), "answers", intent, source="intent" if intent in tasks.closed else "given")
        if task_map.learn(asking, act, Observation.of(turn)):
            answers[asking.key] = act.text
            taken.append(turn)
    # A scenario has one answer for each action, however many questions that asks.
    return (answers, taken) if len(answers) == len(taken) else ({}, [])


def _rehearsal(project: Project, user: Data, turns: Sequence[Turn]) -> tuple[list[str], str]:
    """What the offline user says when it gets the replies that the real one got, and what it then lacks."""
    planner = OfflineUser(Customer.model_validate(user), project, (), 0)
    seen, said = [Observation(None, (), None)], list[str]()
    try:
        while isinstance(act := planner.next_act(seen), Act) and len(said) < len(turns):
            seen.append(replace(Observation.of(turns[len(said)]), sent=act.message))
            said.append(act.text)
    except BrokenRole as lack:
        return said, str(lack)
    return said, ""


def _note_asides(turns: Sequence[Turn], kept: Sequence[Turn], wish: str, project_filter: ProjectFilter) -> None:
    if asides := ", ".join(str(turn.number) for turn in turns if turn not in kept):
        project_filter.notes.append(f"the customer is after {wish} alone; what was said in turn {asides} was left out")


def _facts(turns: Sequence[Turn], project_filter: ProjectFilter) -> dict[str, Any]:
    """The last value of each slot that the user gave, unless it is secret or no longer fits."""
    facts: dict[str, Any] = {}
    asked = None
    for turn in turns:
        entities = {entity.name for entity in turn.understood.entities} if turn.understood else set()
        for name, value in ((name, fact.value) for name, fact in settled(turn).items() if fact.overruled is None):
            sayable = isinstance(value, str | int | float) and value != ""
            if sayable and (name == asked or name in entities or is_in(value, text_of(turn))):
                facts[name] = int(value) if isinstance(value, float) and value.is_integer() else value
        asked = turn.question.slot if turn.question else None
    told, admits = project_filter.metadata(facts), project_filter.admits
    return {name: value for name, value in told.items() if admits(user={"opening": "part", "facts": {name: value}})}
