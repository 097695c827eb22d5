"""A form's scenarios. A behaviour is written only where the project's own files provide for it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rasa_convsim.authoring.sequels import sequels
from rasa_convsim.authoring.starting.conduct import side_replies, way_out_of
from rasa_convsim.authoring.starting.drafts import Data, Draft, Omission, in_words, present
from rasa_convsim.authoring.starting.exchanges import evidence, example_for, in_order, step_for
from rasa_convsim.authoring.starting.survey import Survey
from rasa_convsim.authoring.starting.tasks import Question, Task
from rasa_convsim.users.wish import yes_and_no
from rasa_convsim.values import as_written

_SPARE_TURNS = 6
_NO_SIDE_QUESTION = re.compile("bye|stop|cancel|restart|hand_?o|human|agent|fallback|inform|correct")


@dataclass(frozen=True)
class _Case:
    """What sets one scenario apart from the form's others."""

    task: Task
    claim: str
    comment: str
    assertions: Sequence[Data]
    manner: str = "You answer each question as it comes."
    behaviour: Data | None = None
    speaks: bool = True
    """The rules show a reply to the last message."""
    then: Data | None = None
    """A scripted step for when the form is filled."""


def form_scenarios(survey: Survey, task: Task) -> Iterator[Draft | Omission]:
    """Each scenario, or the reason against it."""
    writers = {"happy_path": _happy_path, "correction": _correction, "digression": _digression, "up_front": _up_front}
    if task.guessed:
        slots = ", ".join(task.guessed)
        needs = f"a value that the assistant accepts for {slots}, under user.facts"
        yield replace(_draft(survey, "happy_path", _happy_path(survey, task)), needs=needs)
        reason = f"the project's files show no value that is accepted for {slots}"
        yield Omission(subject=f"{task.form}: correction, digression, up front", reason=reason)
    for kind, write in {**({} if task.guessed else writers), "cancelling": _cancelling}.items():
        if isinstance(case := write(survey, task), str):
            yield Omission(subject=f"{task.form}: {in_words(kind)}", reason=case)
        else:
            yield _draft(survey, kind, case)
    if not task.guessed:
        for question in _changeable(survey, task)[:-1]:
            yield _draft(survey, f"correction_{question.slot}", _corrected(survey, task, question))
        for intent, case in _afterwards(survey, task):
            yield _draft(survey, f"then_{intent}", case)


def _draft(survey: Survey, kind: str, case: _Case) -> Draft:
    task = case.task
    request = example_for(survey.project, task.start.intent, ())
    words = task.opening or (request.text() if request else in_words(task.form))
    details = "; ".join(f"{in_words(slot)}: {_spoken(value)}" for slot, value in task.facts.items())
    turns = _turns(task) + _SPARE_TURNS
    quiet = {"asked_again": "fail", "loop": "fail", "fallback": "fail", "placeholder": "fail"}
    script = [*task.start.lead, {"simulate": turns}, *filter(None, [case.then])]
    scenario = present(
        name=f"{in_words(task.form).capitalize()} {case.claim}",
        tags=[task.form, kind],
        simulation_context=" ".join(
            filter(None, [f'You want this: "{words}".', details and f"Your details are {details}.", case.manner])
        ),
        max_turns=turns,
        user=present(
            wants=task.wants,
            opening=task.opening,
            facts=dict(task.facts),
            behaviours=case.behaviour and [case.behaviour],
        ),
        steps=script if script[1:] else None,
        setup=present(initial_slots=task.start.preset),
        goals={"assertions": list(case.assertions), "detectors": "fail" if case.speaks else quiet},
    )
    advice = "\nIf the assistant rightly refuses a value, change it under user.facts and in the prose." * bool(details)
    return Draft(f"{task.form} {kind}", case.comment + advice, scenario)


def _finished(
    survey: Survey,
    task: Task,
    claim: str,
    comment: str,
    *,
    first: Sequence[Data] = (),
    also: Sequence[Data] = (),
    **more: Any,
) -> _Case:
    """A case in which the errand is done, with every fact taken."""
    done: list[Data] = []
    for form, actions in task.endings.items():
        done += [{"flow_completed": form}, *evidence(survey, actions)]
    given = [each for each in task.questions if each.sure and each.slot in task.facts]
    checks = [each.supply.check(each.slot, task.facts[each.slot]) for each in given]
    slots = [{"slot_was_set": checks}] if checks else []
    last = list(task.endings.values())[-1]
    return _Case(task, claim, comment, [*in_order(first), *slots, *in_order(done), *also], speaks=bool(last), **more)


def _happy_path(survey: Survey, task: Task) -> _Case:
    comment = "Fails if an answer is not taken, the form does not end, or what should follow it does not run."
    return _finished(survey, task, "can be completed", comment)


def _afterwards(survey: Survey, task: Task) -> Iterator[tuple[str, _Case]]:
    """Each answer to a question that follows the form, where all stories agree on what it leads to."""
    ending = list(task.endings.values())[-1]
    # A story that was written without entities need not hold with them, and an action may steer elsewhere.
    if not ending or task.told or not survey.responses.issuperset(ending[:-1]):
        return
    found = sequels(survey.project, ending[-1])
    for intent in sorted(yes_and_no(survey.project)):
        first, *rest = [step_for(survey, replace(s, intents=[intent])) for s in found if intent in s.intents] or [None]
        if first and "assertions" in first and all(each == first for each in rest):
            comment = f"Fails unless {intent}, said after the form, leads to what the rules or stories show."
            yield intent, _finished(survey, task, f"is followed by {intent}", comment, then=first)


def _changeable(survey: Survey, task: Task) -> list[Question]:
    asked = task.asked
    return [
        each
        for index, each in enumerate(asked)
        if each.sure and len(each.supply.values) > 1 and _can_correct(survey, task, each, asked[index + 1 :])
    ]


def _correction(survey: Survey, task: Task) -> _Case | str:
    if not (changeable := _changeable(survey, task)):
        return "no slot with two known values can still be filled while a later question is open"
    return _corrected(survey, task, changeable[-1])


def _corrected(survey: Survey, task: Task, question: Question) -> _Case:
    slot, fact = question.slot, task.facts[question.slot]
    others = replace(question.supply, values=tuple(each for each in question.supply.values if each != fact))
    wrong = others.first_beside(task.facts.values())
    return _finished(
        survey,
        task,
        f"takes a corrected {in_words(slot)}",
        f"Fails unless {slot} takes a second, different value before the form ends.",
        first=[{"slot_was_set": slot}, {"slot_was_set": slot}, {"flow_completed": question.form}],
        manner=f"For {in_words(slot)} you first say {_spoken(wrong)}, and correct that at a later question.",
        behaviour={"corrects": {slot: wrong}},
    )


def _can_correct(survey: Survey, task: Task, question: Question, later: Sequence[Question]) -> bool:
    hearing, slot = task.hearing, question.slot
    moments = [each for each in later if hearing.takes_correction(slot, each.slot)]
    if not (task.surely_reaches(moments) and all(hearing.takes_entity(slot, each.slot) for each in moments)):
        return False
    # NLU may take a bare value that it was never taught for a "yes".
    entities = {each.entity for each in hearing.wish.mappings(slot, survey.project)}
    taught = any(len(each.mentions) == 1 and each.mentions[0].entity in entities for each in survey.project.examples)
    by_intent = (m.type == "from_intent" for each in moments for m in hearing.wish.mappings(each.slot, survey.project))
    return all(each.form == question.form for each in moments) and (taught or not any(by_intent))


def _digression(survey: Survey, task: Task) -> _Case | str:
    project = survey.project
    replies = {form: side_replies(survey, form) for form in task.hearing.wish.flows}
    unfit = {*yes_and_no(project), *project.routes.starts, *(way[0] for way in project.routes.cancelling)}
    options = []
    for intent, actions in replies[task.form].items():
        example = example_for(project, intent, ())
        if intent in unfit or _NO_SIDE_QUESTION.search(intent) or task.swallows(intent) or not example:
            continue
        moments = [each for each in task.asked if not task.hearing.mistakes_digression(each.slot, intent)]
        reply = evidence(survey, actions, example.intent)[:1]
        if reply and task.surely_reaches(moments) and all(replies[m.form].get(intent) == actions for m in moments):
            options.append((("action_executed" in reply[0], "?" not in example.text()), example, reply))
    if not options:
        return "no rule or story answers a side question at a point where the form would not take it for an answer"
    _, example, reply = min(options, key=lambda option: option[0])
    done = {"flow_completed": list(task.endings)[-1]}
    resumes = any(each.mid_form and example.intent.partition("/")[0] in each.after for each in project.routes.prompts)
    return _finished(
        survey,
        task,
        "survives a side question",
        "Fails if the side question gets no reply, or the form is lost or asks again for what it had.",
        first=[*reply, done],
        also=[{"within_turns": {"turns": _turns(task) + 1 + resumes, "assertions": [done]}}],
        manner=f'Once, in place of an answer, you say "{example.text()}". Then you carry on.',
        behaviour={"digresses": example.intent},
    )


def _up_front(survey: Survey, task: Task) -> _Case | str:
    eager = None if task.start.entities else task.fullest_opening(survey.project)
    if not eager:
        return f"no example of {task.start.intent} gives an acceptable value that the form takes unasked"
    filled = [{"slot_was_set": slot} for slot in eager.told]
    return _finished(
        survey,
        eager,
        "uses what is said up front",
        f"Fails if the first message does not fill {' and '.join(eager.told)}, or that is asked for anyway.",
        also=[{"within_turns": {"turns": len(task.start.lead) + 1, "assertions": filled}}],
        manner=f"Your first message already gives {' and '.join(map(in_words, eager.told))}.",
        behaviour={"volunteers": list(eager.told)},
    )


def _cancelling(survey: Survey, task: Task) -> _Case | str:
    if not (way := way_out_of(survey, task.form)):
        return "no rule or story ends it early, so a customer may be unable to leave it"
    own = [each for each in task.asked if each.form == task.form]
    places = [
        index
        for index, each in enumerate(own)
        if each.sure and all(before.supply.trusted for before in own[:index])
        if not any(task.hearing.mistakes(each.slot, intent) or task.swallows(intent) for intent in way.intents)
    ]
    if not places:
        return f"no question is sure to come at which {way.intents[0]} would not be taken for the answer"
    # With no fact for the next question, the user cancels there at the latest. A story is surest where it begins.
    place = places[:2][-1] if way.by_rule else places[0]
    known = {*task.told, *(each.slot for each in own[:place])}
    known |= {each.slot for each in own if each.slot not in task.hearing.wish.slots and place}
    ends = [action for actions in task.endings.values() for action in actions if action in survey.custom_actions]
    spared = [action for action in ends if action not in way.actions]
    reply = evidence(survey, way.actions)
    return _Case(
        replace(task, facts={slot: value for slot, value in task.facts.items() if slot in known}),
        "can be cancelled",
        "Fails if the form goes on asking, or the task is carried out all the same.",
        [{"flow_cancelled": task.form}, *reply, *([{"action_not_executed": spared}] if spared else [])],
        manner="Before it is done you change your mind, and call it off.",
        behaviour={"cancels": way.intents[0]},
        speaks=bool(reply),
    )


def _turns(task: Task) -> int:
    """The most that the plain errand takes."""
    return len(task.start.lead) + 1 + len(task.asked)


def _spoken(value: Any) -> str:
    return ("yes" if value else "no") if isinstance(value, bool) else str(as_written(value))
