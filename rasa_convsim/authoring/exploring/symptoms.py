"""The faults that show in a single turn of any conversation. All pure."""

import re
from collections.abc import Iterator

from rasa_convsim.authoring.draft import REPLIES
from rasa_convsim.authoring.exploring.findings import CandidateFinding, custom_actions
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.traces import Exchange, Trace
from rasa_convsim.checks.detectors import detect, placeholders_in
from rasa_convsim.conversation import Conversation, Crash, FlowChanged, Turn, show_crash, show_words
from rasa_convsim.project.builtin import FALLBACKS
from rasa_convsim.reports.crashes import crash_place

_NO_DEFAULT = 'Give the domain an "utter_default" response, and have any fallback action of your own send it.'
_NO_SERVICE = re.compile(r"Connect\w*Error|Timeout|gaierror|URLError|connection refused|could not connect", re.I)


def symptoms(trace: Trace, scope: Scope) -> Iterator[CandidateFinding]:
    """Crashes, silences, unfilled placeholders and needless fallbacks."""
    if trace.crashed:
        yield _crash(trace, trace.last.crashes[0])
    for seen in detect(Conversation(trace.turns)):
        so_far, exchange = trace.until(seen.turn), trace.exchange(seen.turn)
        if so_far.crashed or exchange is None:
            continue
        needless = _needless_fallback(so_far, exchange, scope)
        if seen.detector == "placeholder":
            yield _placeholder(so_far, seen.message)
        elif seen.detector == "fallback" and needless:
            yield needless
        elif seen.detector == "silence" and not (needless or _is_quiet_by_design(exchange, scope)):
            yield _silence(so_far)


def _crash(trace: Trace, crash: Crash) -> CandidateFinding:
    """A crash fails any scenario; the check beside it is one that holds once the action works."""
    occasion = f"After {show_words(trace.acts[-1].text)}" if trace.acts else "As the conversation began"
    action, message = crash.action, f"{occasion}, {show_crash(crash)}."
    if crash.kind == "looped":
        return CandidateFinding("loop", action, message, trace, [REPLIES])
    # The same line raises other errors for other values, and the same library for other lines.
    line, cause = crash_place(crash) or "", _lack(action, crash.error)
    # Rasa does not record the actions that a form or a slot's mapping calls.
    check = {"action_executed": action} if trace.acts and action in trace.last.actions else REPLIES
    # A service that is not running where we explore is no fault of the code.
    certain = not (crash.kind == "raised" and _NO_SERVICE.search(crash.error))
    return CandidateFinding("crash", action, message, trace, [check], cause=cause, raised_at=line, certain=certain)


def _lack(action: str, words: str) -> str:
    """The cause that a crash on None shares with a None in a reply."""
    return f"{action} runs without a value" if re.search(r"\bNone(Type)?\b", words) else ""


def _placeholder(trace: Trace, detected: str) -> CandidateFinding:
    responses = [said.response for said in trace.last.replies if said.response and any(placeholders_in(said))]
    # A text with no name was written by an action, not by a response that followed it.
    subject = [*responses, *reversed(custom_actions(trace.last)), _last_action(trace.last)][0]
    message = f"After {show_words(trace.acts[-1].text)}, {detected}."
    goals = {"detectors": {"placeholder": "fail"}}
    return CandidateFinding("placeholder", subject, message, trace, [REPLIES], goals, cause=_lack(subject, detected))


def _silence(trace: Trace) -> CandidateFinding:
    action, actions = _last_action(trace.last), trace.last.actions
    ran, cause = (f", though {action} ran", "") if actions else ("", "no action")
    message = f"The assistant says nothing to {show_words(trace.acts[-1].text)}{ran}."
    # The mended assistant may answer with a picture or a card, which only the detector counts as speech.
    check = next(({"action_executed": name} for name in actions if name not in FALLBACKS), REPLIES)
    goals, mend = {"detectors": {"silence": "fail"}}, _NO_DEFAULT if action == "action_default_fallback" else ""
    return CandidateFinding("silence", action, message, trace, [check], goals, cause=cause, mend=mend)


def _ended(turn: Turn, form: str) -> bool:
    """Whether the form took its last answer, though a fallback may have undone that."""
    changes = (fact for fact in turn.facts if isinstance(fact, FlowChanged))
    return any((fact.flow, fact.change) == (form, "completed") for fact in changes)


def _needless_fallback(trace: Trace, exchange: Exchange, scope: Scope) -> CandidateFinding | None:
    """A fallback on a message that the project undertakes to handle."""
    act, actions, question = exchange.act, exchange.turn.actions, exchange.before.question
    fallback = next((name for name in actions if name in FALLBACKS), None)
    if fallback is None or fallback in scope.project.tasks.replies.get(act.intent or "", ()):
        return None
    before = actions[: actions.index(fallback)]
    if act.purpose == "answers" and act.slot:
        owed = before and question and question.flow and (exchange.accepted or _ended(exchange.turn, question.flow))
    else:
        meant = act.purpose in ("opens", "digresses") and exchange.understood
        owed = meant and act.intent not in {*scope.answers, "out_of_scope"} and (before or act.intent in scope.ruled)
    if not owed:
        return None
    culprit = before[-1] if before else str(act.intent)
    message = f"The assistant understands {show_words(act.text)}, but after {culprit} it runs {fallback}."
    cause = "no ending" if _ended(exchange.turn, culprit) else ""
    return CandidateFinding("fallback", culprit, message, trace, [{"action_not_executed": fallback}], cause=cause)


def _is_quiet_by_design(exchange: Exchange, scope: Scope) -> bool:
    """A rule may have the assistant just listen, and nobody is owed a reply to a message that shows nothing."""
    heard = exchange.turn.understood
    replies = scope.project.tasks.replies.get(heard.intent or "") if heard else None
    listens = replies is not None and (not replies or "action_listen" in replies) and not exchange.turn.actions
    return listens or not any(map(str.isprintable, exchange.act.text))


def _last_action(turn: Turn) -> str:
    return next(reversed(turn.actions), None) or (turn.understood and turn.understood.intent) or "no_action"
