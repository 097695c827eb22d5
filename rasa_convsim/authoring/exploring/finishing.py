"""A task can be finished, and its plain way asks for nothing twice."""

from rasa_convsim.authoring.exploring.explorer import Explorer, saying
from rasa_convsim.authoring.exploring.findings import CandidateFinding, not_said
from rasa_convsim.authoring.search import HappyPath, HappyPathSearch
from rasa_convsim.authoring.traces import Exchange, extracted
from rasa_convsim.checks.retention import agrees
from rasa_convsim.conversation import show_words
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.users.map import Asking

_TRIES = 3


async def judge_paths(explorer: Explorer, search: HappyPathSearch) -> None:
    """Once all of a task's paths are known."""
    explorer.suspicions += [found for each in search.paths if (found := _repeated(search, each))]
    path = search.reference
    if path and path.stuck and not any(each.finished or each.trace.crashed or each.repeat for each in search.paths):
        await _suspect_dead_end(explorer, search, path, path.stuck)


def _repeated(search: HappyPathSearch, path: HappyPath) -> CandidateFinding | None:
    """A "no" to "is that right?" may well start a task over, so the question must come back whatever the answer."""
    repeat = path.repeat
    if repeat is None or repeat.turn.question is None or not repeat.turn.replies or repeat.turn.crashes:
        return None
    rivals = [each for other in search.paths for each in other.answers if each.act.slot == repeat.act.slot]
    varied = len({each.act.text for each in rivals}) > 1
    always = all(each.turn.question == repeat.turn.question for each in rivals)
    untried = not varied and repeat.act.is_closed
    if (untried or not always) and not (agrees(repeat.turn, repeat.act.slot) and len(repeat.turn.replies) == 1):
        return None
    # With a reason given, and no way on, it may be that none of our values go together.
    if len(repeat.turn.replies) > 1 and not (varied and path.finished):
        return None
    slot, trace = repeat.turn.question.slot, path.trace.until(repeat.turn.number)
    message = f'Once "{repeat.act.slot}" is answered, the assistant asks again for "{slot}", which it had accepted'
    check = [not_said(repeat.turn.replies[-1])]
    if any(each.finished or each.trace.crashed for each in search.paths):
        return CandidateFinding("asked_again", slot, f"{message}.", trace, check)
    return CandidateFinding("loop", slot, f"{message}, and so {search.task.name} never ends.", trace, check)


async def _suspect_dead_end(explorer: Explorer, search: HappyPathSearch, path: HappyPath, question: Asking) -> None:
    """The assistant refuses every choice that it offers, or drops the project's own examples without a word."""
    slot = question.key
    refused = [each for act, each in search.refused.items() if act.slot == slot]
    if any(each.turn.crashes for each in refused):
        return
    heard = [each for each in refused if _was_heard(each)]
    offered = [each for each in heard if each.act.is_closed]
    unexplained = len({str(each.act.value) for each in heard}) > 1 and all(map(_is_unexplained, heard))
    if question.flow is None or search.map.questions[question].open or not (offered or unexplained):
        return
    tries = list({str(each.act.value): each.act for each in offered or heard}.values())[:_TRIES]
    trace = await explorer.follow(saying([*path.trace.acts, *tries], search.map))
    words = ", ".join(show_words(act.text) for act in tries)
    message = f'{question.flow} cannot be finished: it takes none of its own answers for "{slot}", such as {words}.'
    checks, goals = [], {"assertions": [{"slot_was_set": {"name": slot, "value_matches": "."}}]}
    first = trace.until(len(path.trace.acts) + 1)
    if trace.held(slot) is not None and first.last.replies:
        trace, checks, goals = first, [not_said(first.last.replies[-1])], {}
    found = CandidateFinding("unfinishable", slot, message, trace, checks, goals, certain=bool(offered))
    explorer.suspicions.append(found)


def _was_heard(exchange: Exchange) -> bool:
    """Whether a value of the project's own reached the assistant, so that neither we nor NLU are to blame."""
    act = exchange.act
    is_own = act.is_closed or act.source in ("example", "lookup")
    return is_own and (act.text.startswith("/") or extracted(exchange.turn, act.value))


def _is_unexplained(exchange: Exchange) -> bool:
    return len(exchange.turn.replies) <= 1 or bool(FALLBACKS & set(exchange.turn.actions))
