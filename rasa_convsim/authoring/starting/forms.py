"""A form's scenarios. A behaviour is written only where the project's own files provide for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rasa_convsim.authoring.draft import Data, ScenarioDraft, present
from rasa_convsim.authoring.starting.plans import FormPlan, PlannedQuestion
from rasa_convsim.authoring.starting.steps import Omission, evidence, in_order, in_words, line_for
from rasa_convsim.conversation import alike
from rasa_convsim.project.flows import CANCEL
from rasa_convsim.users.planner import MOST_TRIES
from rasa_convsim.values import as_written

_SPARE_TURNS = 6


@dataclass(frozen=True)
class _Case:
    """What sets one scenario apart from the form's others."""

    plan: FormPlan
    claim: str
    comment: str
    assertions: Sequence[Data] = ()
    """Besides those that the task is done."""
    manner: str = "You answer each question as it comes."
    behaviour: Data | None = None
    finishes: bool = True


def form_scenarios(plan: FormPlan) -> Iterator[ScenarioDraft | Omission]:
    """Each scenario, or the reason against it."""
    comment = "Fails if an answer is not taken, the form does not end, or what should follow it does not run."
    happy = _draft("happy_path", _Case(plan, "can be completed", comment))
    if plan.form in plan.filling.project.domain.flows and not plan.questions:
        yield happy
        return
    cases = {"cancelling": _cancelling(plan)}
    if slots := ", ".join(plan.unknown):
        yield replace(happy, needs=f"a value that the assistant accepts for {slots}, under user.facts")
        reason = f"the project's files show no value that is accepted for {slots}"
        yield Omission(subject=f"{plan.form}: correction, digression, up front", reason=reason)
    else:
        yield happy
        changeable = [each for each in plan.asked if _can_correct(plan, each)]
        never = "no slot with two known values can still be filled while a later question is open"
        cases |= {
            "correction": _corrected(plan, changeable[-1]) if changeable else never,
            "digression": _digression(plan),
        }
        cases |= {"up_front": _up_front(plan), **dict(_afterwards(plan))}
        cases |= {f"correction_{each.slot}": _corrected(plan, each) for each in changeable[:-1]}
    for kind, case in cases.items():
        yield (
            Omission(subject=f"{plan.form}: {in_words(kind)}", reason=case)
            if isinstance(case, str)
            else _draft(kind, case)
        )


def _draft(kind: str, case: _Case) -> ScenarioDraft:
    plan = case.plan
    request = plan.filling.project.nlu.example_with(plan.intent, ())
    flow = plan.filling.project.domain.flows.get(plan.form)
    words = plan.opening or (flow and flow.request) or (request.text() if request else in_words(plan.form))
    details = "; ".join(f"{in_words(slot)}: {_spoken(value)}" for slot, value in plan.facts.items())
    chooses = plan.guesses((case.behaviour or {}).get("corrects", {}))
    chooses = chooses if case.finishes else [slot for slot in chooses if slot in plan.facts]
    turns = _turns(plan) + _SPARE_TURNS + (MOST_TRIES - 1) * len(chooses)
    script = [*(line.written for line in plan.lead), {"simulate": turns}, *(line.written for line in plan.then)]
    # A guess that is not understood makes a healthy assistant fall back and ask again.
    detectors = ["asked_again", "placeholder", *([] if chooses else ["loop", "fallback"])]
    detectors += ["silence"] if (list(plan.endings.values())[-1] if case.finishes else case.assertions[1:]) else []
    prose = [f'You want this: "{words}".', details and f"Your details are {details}.", case.manner]
    head = {
        "name": f"{in_words(plan.form).capitalize()} {case.claim}",
        "tags": [plan.form, kind],
        "simulation_context": " ".join(filter(None, prose)),
        "max_turns": turns,
        "user": present(
            wants=plan.wants,
            opening=plan.opening,
            facts=dict(plan.facts),
            chooses=chooses,
            answers=dict(plan.answers),
            behaviours=case.behaviour and [case.behaviour],
        ),
        "steps": script if script[1:] else None,
        "setup": present(initial_slots=plan.preset),
    }
    assertions = [*case.assertions, *(_done(plan) if case.finishes else ())]
    goals = {"assertions": assertions, "detectors": "fail" if detectors[4:] else dict.fromkeys(detectors, "fail")}
    advice = "\nThe facts named under user.chooses are guesses: if one is refused, the user tries others." * bool(
        chooses
    )
    return ScenarioDraft(head, goals=goals, slug=f"{plan.form} {kind}", comment=case.comment + advice)


def _done(plan: FormPlan) -> list[Data]:
    """That every fact is taken, and each form ends as it should."""
    guesses = plan.guesses({})
    given = [each for each in plan.questions if each.check and each.slot in plan.facts]
    checks = [
        _holds(q.slot, plan.facts[q.slot]) if q.check == "value" and q.slot not in guesses else q.slot for q in given
    ]
    done = []
    for form, ending in plan.endings.items():
        # A form's actions follow it, and a flow's are its own last steps.
        completed = {"flow_completed": form}
        done += [*ending, completed] if form in plan.filling.project.domain.flows else [completed, *ending]
    return [*([{"slot_was_set": checks}] if checks else []), *in_order(done)]


def _holds(slot: str, value: Any) -> Data:
    if re.fullmatch(r"-?\d{1,12}(\.\d+)?", text := str(as_written(value))):
        number = float(text) if "." in text else int(text)
        return {"name": slot, "min": number, "max": number}
    return {"name": slot, "value": value}


def _afterwards(plan: FormPlan) -> Iterator[tuple[str, _Case]]:
    """Each answer to a question that follows the form, where all stories agree on what it leads to."""
    project, ending = plan.filling.project, list(plan.endings.values())[-1]
    # A story that was written without entities need not hold with them, and an action may steer elsewhere.
    if not ending or plan.told or any("action_executed" in check for check in ending[:-1]):
        return
    found = project.tasks.answers_after(ending[-1].get("action_executed") or ending[-1]["bot_uttered"]["utter_name"])
    for intent in sorted(project.tasks.closed):
        first, *rest = [line_for(project, turn, [intent]) for turn in found if intent in turn.intents] or [None]
        if first and first.checks and all(each == first for each in rest):
            comment = f"Fails unless {intent}, said after the form, leads to what the rules or stories show."
            yield f"then_{intent}", _Case(replace(plan, then=(first,)), f"is followed by {intent}", comment)


def _corrected(plan: FormPlan, question: PlannedQuestion) -> _Case:
    slot, others = question.slot, [each for each in question.values if not alike(each, plan.facts[question.slot])]
    wrong = next((each for each in others if not any(alike(each, fact) for fact in plan.facts.values())), others[0])
    return _Case(
        plan,
        f"takes a corrected {in_words(slot)}",
        f"Fails unless {slot} takes a second, different value before the form ends.",
        in_order([{"slot_was_set": slot}, {"slot_was_set": slot}, {"flow_completed": question.form}]),
        f"For {in_words(slot)} you first say {_spoken(wrong)}, and correct that at a later question.",
        {"corrects": {slot: wrong}},
    )


def _can_correct(plan: FormPlan, question: PlannedQuestion) -> bool:
    filling, slot = plan.filling, question.slot
    later = plan.asked[plan.asked.index(question) + 1 :]
    moments = [each for each in later if filling.takes_correction(slot, each.slot)]
    if not (question.sure and question.values[1:] and any(each.sure for each in moments)):
        return False
    # NLU may take a bare value that it was never taught for a "yes".
    taught = bool(filling.project.nlu.mentions(each.entity for each in filling.mappings(slot)))
    by_intent = any("from_intent" in filling.kinds(each.slot) for each in moments)
    reached = all(each.form == question.form and filling.takes_entity(slot, each.slot) for each in moments)
    return reached and (taught or not by_intent)


def _digression(plan: FormPlan) -> _Case | str:
    filling, project = plan.filling, plan.filling.project
    if plan.form in project.domain.flows:
        return _side_flow(plan)
    leaving, options = {way.intents[0] for way in project.tasks.ways_out()}, []
    for example in project.tasks.side_questions:
        intent = example.intent.partition("/")[0]
        if intent in leaving or not (actions := project.tasks.side_reply(plan.form, intent)):
            continue
        moments = [each for each in plan.asked if not filling.mistakes_digression(each.slot, intent)]
        same = all(project.tasks.side_reply(each.form, intent) == actions for each in moments)
        reply = evidence(project, actions, example.intent)[:1]
        if reply and same and any(each.sure for each in moments) and not filling.swallows(plan.form, intent):
            options.append((example, reply))
            # A response is surer than a custom action.
            if "bot_uttered" in reply[0]:
                break
    if not options:
        return "no rule or story answers a side question at a point where the form would not take it for an answer"
    example, reply = min(options, key=lambda option: "action_executed" in option[1][0])
    done = {"flow_completed": list(plan.endings)[-1]}
    turns = _turns(plan) + 1 + bool(project.tasks.resumptions(example.intent))
    deadline = [] if plan.guesses({}) else [{"within_turns": {"turns": turns, "assertions": [done]}}]
    return _Case(
        plan,
        "survives a side question",
        "Fails if the side question gets no reply, or the form is lost or asks again for what it had.",
        [*in_order([*reply, done]), *deadline],
        f'Once, in place of an answer, you say "{example.text()}". Then you carry on.',
        {"digresses": example.intent},
    )


def _side_flow(plan: FormPlan) -> _Case | str:
    project = plan.filling.project
    side = next(iter(project.tasks.side_flows), None)
    if side is None or not any(each.sure and not plan.filling.mistakes(each.slot, "") for each in plan.asked):
        return "it needs a question that is sure to come, and another flow that only gives a response"
    words = project.examples_of(side.intents[0])[0].text()
    return _Case(
        plan,
        "survives a side question",
        "Fails if the side question gets no reply, or the flow is lost or asks again for what it had.",
        in_order([{"flow_completed": side.name}, {"flow_completed": plan.form}]),
        f'Once, in place of an answer, you say "{words}". Then you carry on.',
        {"digresses": words},
    )


def _up_front(plan: FormPlan) -> _Case | str:
    if not (eager := plan.fullest_opening()):
        return f"no example of {plan.intent} gives an acceptable value that the form takes unasked"
    filled = [{"slot_was_set": slot} for slot in eager.told if slot not in eager.guesses({})]
    return _Case(
        eager,
        "uses what is said up front",
        f"Fails if the first message does not fill {' and '.join(eager.told)}, or that is asked for anyway.",
        [{"within_turns": {"turns": len(plan.lead) + 1, "assertions": filled}}] if filled else [],
        f"Your first message already gives {' and '.join(map(in_words, eager.told))}.",
        {"volunteers": list(eager.told)},
    )


def _cancelling(plan: FormPlan) -> _Case | str:
    filling, project = plan.filling, plan.filling.project
    way = None if plan.form in project.domain.flows else next(iter(project.tasks.ways_out(plan.form)), None)
    if not (way or plan.form in project.domain.flows):
        return "no rule or story ends it early, so a customer may be unable to leave it"
    intents, actions = (way.intents, way.turn.actions) if way else ((CANCEL,), ())
    own = [each for each in plan.asked if each.form == plan.form]
    places = [
        index
        for index, each in enumerate(own)
        if each.sure and not any(before.slot in plan.unknown for before in own[:index])
        if not any(filling.mistakes(each.slot, intent) or filling.swallows(plan.form, intent) for intent in intents)
    ]
    if not places:
        return f"no question is sure to come at which {intents[0]} would not be taken for the answer"
    # With no fact for the next question, the user cancels there at the latest. A story is surest where it begins.
    place = places[:2][-1] if way is None or way.story.is_rule else places[0]
    dropped = {each.slot for each in plan.asked[plan.asked.index(own[place]) :]}
    deeds = (check.get("action_executed") for ending in plan.endings.values() for check in ending)
    spared = [action for action in deeds if action and action not in actions]
    reply = evidence(project, actions)
    return _Case(
        replace(plan, facts={slot: value for slot, value in plan.facts.items() if slot not in dropped}, then=()),
        "can be cancelled",
        "Fails if the form goes on asking, or the task is carried out all the same.",
        [{"flow_cancelled": plan.form}, *reply, *([{"action_not_executed": spared}] if spared else [])],
        "Before it is done you change your mind, and call it off.",
        {"cancels": intents[0] if way else True},
        finishes=False,
    )


def _turns(plan: FormPlan) -> int:
    """The most that the plain task takes. One is for a "yes" with which a story may start the form."""
    offered = plan.form not in plan.filling.project.tasks.started.get(plan.intent, ())
    return len(plan.lead) + 1 + offered + len(plan.asked) + len(plan.answers) + len(plan.then)


def _spoken(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(as_written(value))
