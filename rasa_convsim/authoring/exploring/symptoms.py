"""The faults that show in a single turn of any conversation. All pure."""

import re
from collections.abc import Iterator
from dataclasses import replace

from rasa_convsim.authoring.draft import Data
from rasa_convsim.authoring.exploring.findings import CandidateFinding, quoted
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.traces import Exchange, Trace, actions_in
from rasa_convsim.checks.detectors import detect
from rasa_convsim.conversation import Conversation, Crash, FlowChanged, Turn, show_crash
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.reports.crashes import crash_place

_REPLIES: Data = {"bot_uttered": {"text_matches": r"\S"}}
_NO_ACTION = "No policy chose an action. Add a rule for the intent, or switch on RulePolicy's fallback."
_NO_ENDING = "Add a rule for what follows the form's end. A story no longer fits once the customer has strayed from it."
_GAP = re.compile(r"\{\{?\s*[^\W\d][\w.]*\s*\}\}?|\bNone\b")
_NO_SERVICE = re.compile(r"Connect\w*Error|Timeout|gaierror|URLError|connection refused|could not connect", re.I)


def symptoms(trace: Trace, scope: Scope) -> Iterator[CandidateFinding]:
    """Crashes, silences, unfilled placeholders and needless fallbacks."""
    if trace.crashed:
        yield _crash(trace, trace.last.crashes[0])
    for seen in detect(Conversation(trace.turns)):
        so_far, exchange = trace.until(seen.turn), trace.exchange(seen.turn)
        if so_far.crashed or exchange is None:
            continue
        if seen.detector == "placeholder":
            yield _placeholder(so_far, seen.message)
        elif seen.detector == "fallback" and (culprit := _needless(exchange, scope)):
            yield _fallback(so_far, *culprit)
        elif seen.detector == "silence" and not (_is_quiet_by_design(exchange, scope) or _needless(exchange, scope)):
            yield _silence(so_far)


def _crash(trace: Trace, crash: Crash) -> CandidateFinding:
    """A crash fails any scenario; the check beside it is one that holds once the action works."""
    occasion = f"After {quoted(trace.acts[-1].text)}" if trace.acts else "As the conversation began"
    message = f"{occasion}, {show_crash(crash)}."
    if crash.kind == "looped":
        return CandidateFinding("loop", crash.action, message, trace, [_REPLIES])
    # The same line raises other errors for other values, and the same library for other lines.
    line, cause = crash_place(crash) or "", _lack(crash.action, crash.error)
    # Rasa does not record the actions that a form or a slot's mapping calls.
    check = {"action_executed": crash.action} if trace.acts and crash.action in actions_in(trace.last) else _REPLIES
    # A service that is not running where we explore is no fault of the code.
    certain = not (crash.kind == "raised" and _NO_SERVICE.search(crash.error))
    return CandidateFinding(
        "crash", crash.action, message, trace, [check], cause=cause, raised_at=line, certain=certain
    )


def _lack(action: str, words: str) -> str:
    """The cause that a crash on None shares with a None in a reply."""
    return f"{action} runs without a value" if re.search(r"\bNone(Type)?\b", words) else ""


def _placeholder(trace: Trace, detected: str) -> CandidateFinding:
    gapped = [said for said in trace.last.replies if _GAP.search(said.text or "")]
    # A text with no name was written by an action, not by a response that followed it.
    writers = [name for name in reversed(actions_in(trace.last)) if not name.startswith("utter_")]
    subject = [*(said.response for said in gapped if said.response), *writers, _last_action(trace.last)][0]
    message = f"After {quoted(trace.acts[-1].text)}, {detected}."
    goals = {"detectors": {"placeholder": "fail"}}
    return CandidateFinding("placeholder", subject, message, trace, [_REPLIES], goals, cause=_lack(subject, detected))


def _silence(trace: Trace) -> CandidateFinding:
    action = _last_action(trace.last)
    fell_back, quiet = action == "action_default_fallback", not actions_in(trace.last)
    mend = 'Give the domain an "utter_default" response, and have any fallback action of your own send it.' * fell_back
    ran = f", though {action} ran" if actions_in(trace.last) else ""
    message = f"The assistant says nothing to {quoted(trace.acts[-1].text)}{ran}."
    # The mended assistant may answer with a picture or a card, which only the detector counts as speech.
    first = [name for name in actions_in(trace.last) if name not in FALLBACKS][:1]
    check = {"action_executed": first[0]} if first else _REPLIES
    found = CandidateFinding("silence", action, message, trace, [check], {"detectors": {"silence": "fail"}}, mend=mend)
    return replace(found, cause="no action is chosen", mend=_NO_ACTION) if quiet else found


def _fallback(trace: Trace, culprit: str, fallback: str) -> CandidateFinding:
    message = f"The assistant understands {quoted(trace.acts[-1].text)}, but after {culprit} it runs {fallback}."
    found = CandidateFinding("fallback", culprit, message, trace, [{"action_not_executed": fallback}])
    return replace(found, cause="no rule ends a form", mend=_NO_ENDING) if _ended(trace.last, culprit) else found


def _ended(turn: Turn, form: str) -> bool:
    """Whether the form took its last answer, though a fallback may have undone that."""
    changes = (fact for fact in turn.facts if isinstance(fact, FlowChanged))
    return any((fact.flow, fact.change) == (form, "completed") for fact in changes)


def _needless(exchange: Exchange, scope: Scope) -> tuple[str, str] | None:
    """What led to a fallback on a message that the project undertakes to handle, and that fallback."""
    act, actions = exchange.act, actions_in(exchange.turn)
    fallback = next((name for name in actions if name in FALLBACKS), None)
    if fallback is None or fallback in scope.project.tasks.replies.get(act.intent or "", ()):
        return None
    before = actions[: actions.index(fallback)]
    if act.purpose == "answers" and act.slot:
        question = exchange.before.question
        taken = question and question.flow and (exchange.accepted or _ended(exchange.turn, question.flow))
        return (before[-1], fallback) if before and taken else None
    meant = act.purpose in ("opens", "digresses") and exchange.understood
    if not meant or act.intent in {*scope.answers, "out_of_scope"} or not (before or act.intent in scope.ruled):
        return None
    return (before[-1] if before else str(act.intent)), fallback


def _is_quiet_by_design(exchange: Exchange, scope: Scope) -> bool:
    """A rule may have the assistant just listen, and nobody is owed a reply to a message that shows nothing."""
    heard = exchange.turn.understood
    replies = scope.project.tasks.replies.get(heard.intent or "") if heard else None
    listens = replies is not None and (not replies or "action_listen" in replies) and not actions_in(exchange.turn)
    return listens or not any(map(str.isprintable, exchange.act.text))


def _last_action(turn: Turn) -> str:
    return next(reversed(actions_in(turn)), None) or (turn.understood and turn.understood.intent) or "no_action"
