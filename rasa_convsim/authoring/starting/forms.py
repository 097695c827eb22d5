"""A form's scenarios. A behaviour is written only where the project's own files provide for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from rasa_convsim.authoring.draft import Data, ScenarioDraft, present
from rasa_convsim.authoring.starting.plans import FormPlan, PlannedQuestion
from rasa_convsim.authoring.starting.steps import Omission, evidence, in_order, in_words, line_for
from rasa_convsim.conversation import alike
from rasa_convsim.project.flows import CANCEL
from rasa_convsim.users.planner import MOST_TRIES
from rasa_convsim.values import as_written

_SPARE_TURNS = 6
_MOST_SIDE_QUESTIONS = 10
_GUESSES = "\nThe facts named under user.chooses are guesses: if one is refused, the user tries others."


def form_scenarios(plan: FormPlan) -> Iterator[ScenarioDraft | Omission]:
    """Each scenario, or the reason against it."""
    happy = happy_path(plan)
    if slots := ", ".join(plan.unknown):
        yield replace(happy, needs=f"a value that the assistant accepts for {slots}, under user.facts")
        yield _omitted(plan, "correction, digression, up front", f"the files show no accepted value for {slots}")
        yield _cancelling(plan)
    elif plan.is_flow and not plan.questions:
        yield happy
    else:
        yield from (happy, _cancelling(plan), *_corrections(plan), _digression(plan), _up_front(plan))
        yield from _afterwards(plan)


def happy_path(plan: FormPlan) -> ScenarioDraft:
    comment = "Fails if an answer is not taken, the form does not end, or what should follow it does not run."
    return _draft(plan, "happy_path", "can be completed", comment)


def _omitted(plan: FormPlan, kind: str, reason: str) -> Omission:
    return Omission(subject=f"{plan.form}: {kind}", reason=reason)


def _draft(
    plan: FormPlan, kind: str, claim: str, comment: str, checks: Sequence[Data] = (), **behaviour: Any
) -> ScenarioDraft:
    """Unless the customer cancels, the task must also be done."""
    finishes = "cancels" not in behaviour
    chooses = [slot for slot in plan.guesses(behaviour.get("corrects", {})) if finishes or slot in plan.facts]
    turns = _turns(plan) + _SPARE_TURNS + (MOST_TRIES - 1) * len(chooses)
    script = [*(line.written for line in plan.lead), {"simulate": turns}, *(line.written for line in plan.then)]
    # A guess that is not understood makes a healthy assistant fall back and ask again.
    detectors = ["asked_again", "placeholder", *([] if chooses else ["loop", "fallback"])]
    last_reply = list(plan.endings.values())[-1] if finishes else checks[1:]
    if last_reply:
        detectors.append("silence")
    failing = "fail" if last_reply and not chooses else dict.fromkeys(detectors, "fail")
    user = present(wants=plan.wants, opening=plan.opening, facts=plan.facts, chooses=chooses, answers=plan.answers)
    head = {
        "name": f"{in_words(plan.form).capitalize()} {claim}",
        "tags": [plan.form, kind],
        "max_turns": turns,
        "user": user | present(behaviours=behaviour and [behaviour]),
        "steps": script if script[1:] else None,
        "setup": present(initial_slots=plan.preset),
    }
    assertions = [*checks, *(_done(plan) if finishes else ())]
    goals = {"assertions": assertions, "detectors": failing}
    return ScenarioDraft(head, goals=goals, slug=f"{plan.form} {kind}", comment=comment + (_GUESSES if chooses else ""))


def _done(plan: FormPlan) -> list[Data]:
    """That every fact is taken, and each form ends as it should."""
    exact = {each.slot for each in plan.questions if each.check == "value"} - set(plan.guesses({}))
    given = (each.slot for each in plan.questions if each.check and each.slot in plan.facts)
    checks = [_holds(slot, plan.facts[slot]) if slot in exact else slot for slot in given]
    done = []
    for form, ending in plan.endings.items():
        # A form's actions follow it, and a flow's are its own last steps.
        completed = {"flow_completed": form}
        done += [*ending, completed] if form in plan.project.domain.flows else [completed, *ending]
    return [*([{"slot_was_set": checks}] if checks else []), *in_order(done)]


def _holds(slot: str, value: Any) -> Data:
    if re.fullmatch(r"-?\d{1,12}(\.\d+)?", text := str(as_written(value))):
        number = float(text) if "." in text else int(text)
        return {"name": slot, "min": number, "max": number}
    return {"name": slot, "value": value}


def _afterwards(plan: FormPlan) -> Iterator[ScenarioDraft]:
    """Each answer to a question that follows the form, where all stories agree on what it leads to."""
    project, ending = plan.project, list(plan.endings.values())[-1]
    # A story that was written without entities need not hold with them, and an action may steer elsewhere.
    if not ending or plan.told or any("action_executed" in check for check in ending[:-1]):
        return
    found = project.tasks.answers_after(ending[-1].get("action_executed") or ending[-1]["bot_uttered"]["utter_name"])
    for intent in sorted(project.tasks.closed):
        first, *rest = [line_for(project, turn, [intent]) for turn in found if intent in turn.intents] or [None]
        if first and first.checks and all(each == first for each in rest):
            comment = f"Fails unless {intent}, said after the form, leads to what the rules or stories show."
            yield _draft(replace(plan, then=(first,)), f"then_{intent}", f"is followed by {intent}", comment)


def _corrections(plan: FormPlan) -> Iterator[ScenarioDraft | Omission]:
    if not (changeable := [each for each in plan.asked if _can_correct(plan, each)]):
        yield _omitted(plan, "correction", "no slot with two known values can be filled at a later question")
    for question in changeable:
        slot, others = question.slot, [each for each in question.values if not alike(each, plan.facts[question.slot])]
        wrong = min(others, key=lambda each: any(alike(each, fact) for fact in plan.facts.values()))
        kind = "correction" if question is changeable[-1] else f"correction_{slot}"
        comment = f"Fails unless {slot} takes a second, different value before the form ends."
        checks = in_order([{"slot_was_set": slot}, {"slot_was_set": slot}, {"flow_completed": question.form}])
        yield _draft(plan, kind, f"takes a corrected {in_words(slot)}", comment, checks, corrects={slot: wrong})


def _can_correct(plan: FormPlan, question: PlannedQuestion) -> bool:
    filling, slot = plan.filling, question.slot
    later = plan.asked[plan.asked.index(question) + 1 :]
    moments = [each for each in later if filling.takes_correction(slot, each.slot)]
    if not (question.sure and question.values[1:] and any(each.sure for each in moments)):
        return False
    # NLU may take a bare value that it was never taught for a "yes".
    by_intent = any("from_intent" in filling.kinds(each.slot) for each in moments)
    reached = all(each.form == question.form and filling.takes_entity(slot, each.slot) for each in moments)
    return reached and (bool(filling.mentions(slot)) or not by_intent)


def _digression(plan: FormPlan) -> ScenarioDraft | Omission:
    # A response is surer than a custom action.
    options = islice(_side_questions(plan), _MOST_SIDE_QUESTIONS)
    about, reply = min(options, key=lambda each: "action_executed" in each[1], default=("", {}))
    if not about:
        return _omitted(plan, "digression", "no side question gets a reply where it would not pass for the answer")
    done = {"flow_completed": plan.form if plan.is_flow else list(plan.endings)[-1]}
    turns = _turns(plan) + 1 + bool(plan.project.tasks.resumptions(about))
    deadline = [] if plan.is_flow or plan.guesses({}) else [{"within_turns": {"turns": turns, "assertions": [done]}}]
    comment = "Fails if the side question gets no reply, or the task is lost or asks again for what it had."
    checks = [*in_order([reply, done]), *deadline]
    return _draft(plan, "digression", "survives a side question", comment, checks, digresses=about)


def _side_questions(plan: FormPlan) -> Iterator[tuple[str, Data]]:
    """Each intent or text that can be said in passing, with the assertion that it is answered."""
    filling, project, tasks = plan.filling, plan.project, plan.project.tasks
    if plan.is_flow:
        if tasks.side_flows and any(each.sure and not filling.mistakes(each.slot, "") for each in plan.asked):
            side = tasks.side_flows[0]
            yield project.examples_of(side.intents[0])[0].text(), {"flow_completed": side.name}
        return
    leaving = {way.intents[0] for way in tasks.ways_out()}
    for example in tasks.side_questions:
        intent = example.intent.partition("/")[0]
        if intent in leaving or not (actions := tasks.side_reply(plan.form, intent)):
            continue
        moments = [each for each in plan.asked if not filling.mistakes_digression(each.slot, intent)]
        same = all(tasks.side_reply(each.form, intent) == actions for each in moments)
        if same and any(each.sure for each in moments) and not filling.swallows(plan.form, intent):
            yield from ((example.intent, reply) for reply in evidence(project, actions, example.intent)[:1])


def _up_front(plan: FormPlan) -> ScenarioDraft | Omission:
    if not (eager := plan.fullest_opening()):
        return _omitted(plan, "up front", f"no example of {plan.intent} gives a value that the form takes unasked")
    filled = [{"slot_was_set": slot} for slot in eager.told if slot not in eager.guesses({})]
    checks = [{"within_turns": {"turns": len(plan.lead) + 1, "assertions": filled}}] if filled else []
    comment = f"Fails if the first message does not fill {' and '.join(eager.told)}, or that is asked for anyway."
    return _draft(eager, "up_front", "uses what is said up front", comment, checks, volunteers=list(eager.told))


def _cancelling(plan: FormPlan) -> ScenarioDraft | Omission:
    filling, way = plan.filling, None if plan.is_flow else next(iter(plan.project.tasks.ways_out(plan.form)), None)
    if not (way or plan.is_flow):
        return _omitted(plan, "cancelling", "no rule or story ends it early, so a customer may be unable to leave it")
    intents, actions = (way.intents, way.turn.actions) if way else ((CANCEL,), ())
    own = [each for each in plan.asked if each.form == plan.form]
    places = [
        each
        for index, each in enumerate(own)
        if each.sure and not any(before.slot in plan.unknown for before in own[:index])
        if not any(filling.mistakes(each.slot, intent) or filling.swallows(plan.form, intent) for intent in intents)
    ]
    if not places:
        return _omitted(plan, "cancelling", f"every question that is sure to come takes {intents[0]} for its answer")
    # With no fact for the next question, the user cancels there at the latest. A story is surest where it begins.
    place = places[:2][-1] if way is None or way.story.is_rule else places[0]
    dropped = {each.slot for each in plan.asked[plan.asked.index(place) :]}
    deeds = (check.get("action_executed") for ending in plan.endings.values() for check in ending)
    spared = [action for action in deeds if action and action not in actions]
    checks = [{"flow_cancelled": plan.form}, *evidence(plan.project, actions)]
    if spared:
        checks.append({"action_not_executed": spared})
    short = replace(plan, facts={slot: value for slot, value in plan.facts.items() if slot not in dropped}, then=())
    comment = "Fails if the form goes on asking, or the task is carried out all the same."
    return _draft(short, "cancelling", "can be cancelled", comment, checks, cancels=intents[0] if way else True)


def _turns(plan: FormPlan) -> int:
    """The most that the plain task takes. One is for a "yes" with which a story may start the form."""
    offered = plan.form not in plan.project.tasks.started.get(plan.intent, ())
    return len(plan.lead) + 1 + offered + len(plan.asked) + len(plan.answers) + len(plan.then)
