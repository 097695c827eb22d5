"""A task can be finished, and its plain way asks for nothing twice."""

from rasa_convsim.authoring.exploring.scouting import Route, Scout
from rasa_convsim.authoring.exploring.suspicions import Suspicion, not_said, quoted
from rasa_convsim.authoring.exploring.walks import Exchange, actions_in, extracted, last_said
from rasa_convsim.checks.retention import agrees
from rasa_convsim.conversation import Question
from rasa_convsim.project.builtin import FALLBACKS

_TRIES = 3


async def judge_routes(scout: Scout) -> None:
    """Once all of a task's routes are known."""
    log, task, route = scout.explorer.log, scout.task, scout.reference
    log.suspicions += [found for each in scout.routes if (found := _repeated(scout, each))]
    if route is None:
        log.gaps.append(f"{task.name}: no conversation went through with the project's own words and values")
    elif task.wish.flows and not route.walk.flows("started") and not route.walk.crashed:
        reply = last_said(route.walk.last) or "nothing"
        log.gaps.append(f"{task.name}: asking for it got {reply}; if it needs a sign-in, set explore.initial_slots")
    elif not any(each.finished or each.walk.crashed or each.repeat for each in scout.routes):
        question = route.walk.last.question
        if not (question and question.slot in scout.options and await _suspect_dead_end(scout, route, question)):
            where = f'no answer for "{question.slot}" was accepted; give one in explore.facts' if question else ""
            log.gaps.append(f"{task.name}: {where or 'it ended before it was finished'}")


def _repeated(scout: Scout, route: Route) -> Suspicion | None:
    """A "no" to "is that right?" may well start a task over, so the question must come back whatever the answer."""
    repeat = route.repeat
    if repeat is None or repeat.turn.question is None or not repeat.turn.replies or repeat.turn.crashes:
        return None
    rivals = [each for other in scout.routes for each in other.answers if each.step.slot == repeat.step.slot]
    varied = len({each.step.text for each in rivals}) > 1
    always = all(each.turn.question == repeat.turn.question for each in rivals)
    untried = not varied and scout.is_closed(str(repeat.step.slot), repeat.step.value)
    if (untried or not always) and not (agrees(repeat.turn, repeat.step.slot) and len(repeat.turn.replies) == 1):
        return None
    # With a reason given, and no way on, it may be that none of our values go together.
    if len(repeat.turn.replies) > 1 and not (varied and route.finished):
        return None
    slot, walk = repeat.turn.question.slot, route.walk.until(repeat.turn.number)
    message = f'Once "{repeat.step.slot}" is answered, the assistant asks again for "{slot}", which it had accepted'
    check = [not_said(repeat.turn.replies[-1])]
    if any(each.finished or each.walk.crashed for each in scout.routes):
        return Suspicion("asked_again", slot, f"{message}.", walk, check)
    return Suspicion("loop", slot, f"{message}, and so {scout.task.name} never ends.", walk, check)


async def _suspect_dead_end(scout: Scout, route: Route, question: Question) -> bool:
    """The assistant refuses every choice that it offers, or drops the project's own examples without a word."""
    slot = question.slot
    refused = [each for step, each in scout.refused.items() if step.slot == slot]
    if any(each.turn.crashes for each in refused):
        return True
    heard = [each for each in refused if _was_heard(scout, each)]
    offered = [each for each in heard if scout.is_closed(slot, each.step.value)]
    unexplained = len({str(each.step.value) for each in heard}) > 1 and all(map(_is_unexplained, heard))
    if question.flow is None or scout.open_options(slot) or not (offered or unexplained):
        return False
    tries = list({str(each.step.value): each.step for each in offered or heard}.values())[:_TRIES]
    walk = await scout.explorer.play([*route.walk.steps, *tries])
    words = ", ".join(quoted(step.text) for step in tries)
    message = f'{question.flow} cannot be finished: it takes none of its own answers for "{slot}", such as {words}.'
    goals = {"assertions": [{"slot_was_set": {"name": slot, "value_matches": "."}}]}
    first = walk.until(len(route.walk.steps) + 1)
    if walk.held(slot) is None or not first.last.replies:
        found = Suspicion("unfinishable", slot, message, walk, goals=goals)
    else:
        found = Suspicion("unfinishable", slot, message, first, [not_said(first.last.replies[-1])])
    scout.explorer.log.suspicions.append(found)
    return True


def _was_heard(scout: Scout, exchange: Exchange) -> bool:
    """Whether a value of the project's own reached the assistant, so that neither we nor NLU are to blame."""
    step = exchange.step
    if any(each.value == step.value and each.source == "made_up" for each in scout.values[str(step.slot)]):
        return False
    return step.text.startswith("/") or extracted(exchange.turn, step.value)


def _is_unexplained(exchange: Exchange) -> bool:
    return len(exchange.turn.replies) <= 1 or bool(FALLBACKS & set(actions_in(exchange.turn)))
