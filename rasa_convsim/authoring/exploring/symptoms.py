"""The faults that show in a single turn of any conversation. All pure."""

import re
from collections.abc import Iterator

from rasa_convsim.authoring.exploring.ground import Ground
from rasa_convsim.authoring.exploring.suspicions import Suspicion, quoted
from rasa_convsim.authoring.exploring.walks import Exchange, Walk, actions_in
from rasa_convsim.authoring.replaying import Data
from rasa_convsim.checks.detectors import detect
from rasa_convsim.conversation import Conversation, Crash, Turn, show_crash
from rasa_convsim.project.builtin import FALLBACKS

_REPLIES: Data = {"bot_uttered": {"text_matches": r"\S"}}
_GAP = re.compile(r"\{\{?\s*[^\W\d][\w.]*\s*\}\}?|\bNone\b")


def symptoms(walk: Walk, ground: Ground) -> Iterator[Suspicion]:
    """Crashes, silences, unfilled placeholders and needless fallbacks."""
    if walk.crashed:
        yield _crash(walk, walk.last.crashes[0])
    for seen in detect(Conversation(walk.turns)):
        so_far, exchange = walk.until(seen.turn), walk.exchange(seen.turn)
        if so_far.crashed or exchange is None:
            continue
        if seen.detector == "placeholder":
            yield _placeholder(so_far, seen.message)
        elif seen.detector == "fallback" and (culprit := _needless(exchange, ground)):
            yield _fallback(so_far, *culprit)
        elif seen.detector == "silence" and not (_is_quiet_by_design(exchange, ground) or _needless(exchange, ground)):
            yield _silence(so_far)


def _crash(walk: Walk, crash: Crash) -> Suspicion:
    """A crash fails any scenario; the check beside it is one that holds once the action works."""
    occasion = f"After {quoted(walk.steps[-1].text)}" if walk.steps else "As the conversation began"
    message = f"{occasion}, {show_crash(crash)}."
    if crash.kind == "looped":
        return Suspicion("loop", crash.action, message, walk, [_REPLIES])
    # The same line raises with other words for other values.
    places = re.findall(r'File "[^"]+", line \d+', crash.traceback)
    cause = f"{crash.error.partition(':')[0]} {places[-1:]}" if crash.kind == "raised" else crash.kind
    # Rasa does not record the actions that a form or a slot's mapping calls.
    check = {"action_executed": crash.action} if walk.steps and crash.action in actions_in(walk.last) else _REPLIES
    return Suspicion("crash", crash.action, message, walk, [check], cause=cause)


def _placeholder(walk: Walk, detected: str) -> Suspicion:
    gapped = [said for said in walk.last.replies if _GAP.search(said.text or "")]
    # A text with no name was written by an action, not by a response that followed it.
    writers = [name for name in reversed(actions_in(walk.last)) if not name.startswith("utter_")]
    subject = [*(said.response for said in gapped if said.response), *writers, _last_action(walk.last)][0]
    message = f"After {quoted(walk.steps[-1].text)}, {detected}."
    return Suspicion("placeholder", subject, message, walk, [_REPLIES], {"detectors": {"placeholder": "fail"}})


def _silence(walk: Walk) -> Suspicion:
    action = _last_action(walk.last)
    mend = '; give the domain an "utter_default" response' if action == "action_default_fallback" else ""
    ran = f", though {action} ran" if actions_in(walk.last) else ""
    message = f"The assistant says nothing to {quoted(walk.steps[-1].text)}{ran}{mend}."
    # The mended assistant may answer with a picture or a card, which only the detector counts as speech.
    first = [name for name in actions_in(walk.last) if name not in FALLBACKS][:1]
    check = {"action_executed": first[0]} if first else _REPLIES
    return Suspicion("silence", action, message, walk, [check], {"detectors": {"silence": "fail"}})


def _fallback(walk: Walk, culprit: str, fallback: str) -> Suspicion:
    message = f"The assistant understands {quoted(walk.steps[-1].text)}, but after {culprit} it runs {fallback}."
    return Suspicion("fallback", culprit, message, walk, [{"action_not_executed": fallback}])


def _needless(exchange: Exchange, ground: Ground) -> tuple[str, str] | None:
    """What led to a fallback on a message that the project undertakes to handle, and that fallback."""
    step, actions = exchange.step, actions_in(exchange.turn)
    fallback = next((name for name in actions if name in FALLBACKS), None)
    if fallback is None or fallback in ground.project.routes.replies.get(step.intent or "", ()):
        return None
    before = actions[: actions.index(fallback)]
    if step.purpose == "answers" and step.slot:
        question = exchange.before.question
        return (before[-1], fallback) if before and question and question.flow and exchange.accepted else None
    meant = step.purpose in ("opens", "digresses") and exchange.understood
    if not meant or step.intent in {*ground.answers, "out_of_scope"} or not (before or step.intent in ground.ruled):
        return None
    return (before[-1] if before else str(step.intent)), fallback


def _is_quiet_by_design(exchange: Exchange, ground: Ground) -> bool:
    """A rule may have the assistant just listen, and nobody is owed a reply to a message that shows nothing."""
    heard = exchange.turn.understood
    replies = ground.project.routes.replies.get(heard.intent or "") if heard else None
    listens = replies is not None and (not replies or "action_listen" in replies) and not actions_in(exchange.turn)
    return listens or not any(map(str.isprintable, exchange.step.text))


def _last_action(turn: Turn) -> str:
    return next(reversed(actions_in(turn)), None) or (turn.understood and turn.understood.intent) or "no_action"
