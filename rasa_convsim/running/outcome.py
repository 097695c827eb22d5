"""A run's outcome: the first that applies. Faults of the simulator, the judge or the network are never failures."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rasa_convsim.checks.detectors import spoke
from rasa_convsim.conversation import (
    Conversation,
    Understanding,
    show_crash,
    show_message,
    show_understanding,
    show_value,
)
from rasa_convsim.results import CheckResult, Finding, Outcome
from rasa_convsim.results.checks import CRASH
from rasa_convsim.results.run import UNDER_STRICT
from rasa_convsim.running.play import PlayedConversation


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    reason: str | None = None
    failures: tuple[Finding, ...] = ()
    warnings: tuple[Finding, ...] = ()


def decide(
    played: PlayedConversation,
    checks: Sequence[CheckResult],
    judge_error: str | None,
    *,
    strict: bool,
    unlisted: Sequence[str] = (),
) -> Decision:
    """Weigh the ending and the checks. `unlisted` are the scenario's names that could not be verified."""
    ending, conversation = played.ending, played.conversation
    if ending.reason in ("no_user", "no_judge"):
        return Decision("skipped", ending.detail)

    def findings(status: str, *, weak: bool = False) -> list[Finding]:
        chosen = (check for check in checks if check.gates and (check.status, check.weak) == (status, weak))
        return [_finding(conversation, check.label, check.turn, check.message, check.step) for check in chosen]

    violated = _crashes(conversation) + findings("violated")
    weak = findings("holds", weak=True) + _resting_on_placeholders(conversation, checks)
    own = [check for check in checks if check.kind != "detector"]
    # A rule for every scenario need not arise in this one, unless nothing else is checked.
    unreached = [check for check in own if check.never_arose and (check.gates or not any(c.gates for c in own))]
    if not any(check.gates for check in own) and not unreached:
        weak.append(Finding(check="no checks", message="nothing is checked; add assertions or criteria"))
    stalled = _stalled(played, checks) if strict else []
    weak += stalled if _stalled(played, checks) else _nothing_said(played, checks)
    unmet = findings("unmet") + _unfinished(played, checks) + (weak if strict else [])
    unplayed = [Finding(check="user", message=f'no moment came to play "{part}"') for part in played.unplayed]
    warnings = (*([] if strict else weak), *(each for each in _cautions(conversation, checks) if each not in stalled))
    unread, unseen = _unread_events(conversation), _unseen_names(played, unlisted)
    warnings += (*unread, *unseen)

    if violated:
        return Decision("failed", None, (*violated, *unmet), warnings)
    if ending.reason == "broken_role":
        return Decision("invalid", ending.detail)
    if ending.reason in ("outage", "provider_error"):
        return Decision("error", ending.detail)
    if unread and strict:
        return Decision("error", f"{UNDER_STRICT} {unread[0].message}")
    if ending.reason == "turn_budget":
        return Decision("exhausted", None, (_exhaustion(played), *unmet), warnings)
    if unmet:
        return Decision("failed", None, tuple(unmet), warnings)
    if judge_error:
        return Decision("error", judge_error, (), warnings)
    if (unproven := unplayed + unseen) and strict:
        return Decision("invalid", f"{UNDER_STRICT} {unproven[0].message}")
    if unreached and strict:
        return Decision("invalid", f'{UNDER_STRICT} "{unreached[0].label}" was not reached: {unreached[0].message}')
    untested = (Finding(check=c.label, step=c.step, message=f"not reached: {c.message}") for c in unreached)
    return Decision("passed", None, (), (*warnings, *unplayed, *untested))


def _resting_on_placeholders(conversation: Conversation, checks: Sequence[CheckResult]) -> list[Finding]:
    """The criteria that hold only on the evidence of replies in which a value is missing."""
    found = (check for check in checks if (check.kind, check.label) == ("detector", "placeholder"))
    unfilled = {turn for check in found if check.status == "violated" for turn in (check.turn, *check.cited_turns)}
    message = "the judge's only evidence is a reply with an unfilled placeholder"
    return [
        _finding(conversation, check.label, check.turn, message, check.step)
        for check in checks
        if (check.kind, check.status) == ("criterion", "holds") and set() < set(check.cited_turns) <= unfilled
    ]


def _unread_events(conversation: Conversation) -> list[Finding]:
    first = {kind: turn.number for turn in reversed(conversation.turns) for kind in turn.unknown_events}
    mend = "so no check saw it; update rasa-convsim, or report it with your Rasa version"
    return [
        Finding(check="events", turn=turn, message=f'Rasa recorded an event of the unknown type "{kind}", {mend}')
        for kind, turn in first.items()
    ]


def _unseen_names(played: PlayedConversation, names: Sequence[str]) -> list[Finding]:
    """A name that the assistant used is real. Any other may be a mistake, of which every prohibition holds."""
    recorded = json.dumps(played.events, ensure_ascii=False, default=str) if names else ""
    why = "is not in the project's files, not known as Rasa's own, and not in this conversation; check its spelling"
    return [Finding(check="names", message=f'"{name}" {why}') for name in names if f'"{name}"' not in recorded]


def _cautions(conversation: Conversation, checks: Sequence[CheckResult]) -> Iterator[Finding]:
    for check in checks:
        if not check.gates and check.status in ("violated", "unmet"):
            yield _finding(conversation, check.label, check.turn, check.message, check.step)
        if check.caution:
            yield _finding(conversation, check.label, check.turn, check.caution, check.step)


def _stalled(played: PlayedConversation, checks: Sequence[CheckResult]) -> list[Finding]:
    """Every prohibition holds of an assistant that never answers, or that is silent until the user gives up."""
    last = played.conversation.last_turn
    for check in checks:
        silent = {check.turn, *check.cited_turns}
        stalled = len(silent) >= last or (last in silent and played.ending.reason == "user_gave_up")
        if (check.kind, check.label, check.gates) == ("detector", "silence", False) and stalled:
            return [_finding(played.conversation, check.label, check.turn, check.message)]
    return []


def _nothing_said(played: PlayedConversation, checks: Sequence[CheckResult]) -> list[Finding]:
    """The same where silence is excused or not looked for, unless some check found a thing that did happen."""
    conversation = played.conversation
    own = [check for check in checks if check.gates and check.kind not in ("detector", "threshold")]
    by_absence = all((check.kind, check.status, check.turn) == ("assertion", "holds", None) for check in own)
    answered = any(spoke(turn) for turn in conversation.turns if turn.user or not conversation.last_turn)
    if answered or played.cut_short or not (own and by_absence):
        return []
    message = "the assistant never answered, so no check could have failed; also check something that must happen"
    return [Finding(check="nothing said", message=message)]


def _crashes(conversation: Conversation) -> list[Finding]:
    return [
        _finding(conversation, f"{CRASH}({crash.action})", turn.number, show_crash(crash))
        for turn in conversation.turns
        for crash in turn.crashes
    ]


def _unfinished(played: PlayedConversation, checks: Sequence[CheckResult]) -> list[Finding]:
    """An assistant that hangs up mid-script must not pass on the steps that it never heard."""
    skipped = any(check.status == "not_reached" and not check.never_arose for check in checks)
    if played.ending.reason != "session_ended" or not skipped:
        return []
    message = f"the assistant ended the session before step {len(played.steps) + 1}"
    return [_finding(played.conversation, "steps", played.conversation.last_turn, message)]


def _exhaustion(played: PlayedConversation) -> Finding:
    conversation, message = played.conversation, played.ending.detail
    if question := conversation.turns[-1].question:
        times = sum(turn.question == question for turn in conversation.turns)
        message += f"; the assistant was waiting for {question.slot} after {times} of them"
    return _finding(conversation, "max_turns", conversation.last_turn, message)


def _finding(
    conversation: Conversation, check: str, number: int | None, message: str, step: int | None = None
) -> Finding:
    turn = conversation.turns[number] if number is not None else None
    understood = None
    if turn and turn.user and turn.understood and turn.understood != Understanding():
        understood = f"{show_value(show_message(turn.user))} as {show_understanding(turn.understood)}"
    return Finding(check=check, turn=number, step=step, message=message, understood=understood)
