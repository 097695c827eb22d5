"""Whether runs fail as earlier runs did: on the same checks, and with the same wrong values."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import product
from typing import NamedTuple

from rasa_convsim.conversation.masks import Masks
from rasa_convsim.results import BriefRun
from rasa_convsim.results.checks import CRASH

_PLACE = re.compile(r"\b(?:turn|line) \d+(?:, \d+)*|(?<=\.py):\d+")
_PIECE = re.compile(r"""
    "((?:[^"\\]|\\.)*)"      # a value, as JSON
    | (?<!\w)'([^']*)'(?!\w) # a value in an exception's text
    | (-?\w+(?:[-.:]\w+)*)
""", re.VERBOSE)  # fmt: skip
_NOT_PROSE = re.compile(r"[\d_]|[a-z][A-Z]|^(?:true|false|null)$")
_NEXT_FAULT = re.compile(r"; (?=expected |the assistant )")


def values_in(message: str) -> tuple[str, ...]:
    """The quoted words, numbers and names in a failure's message. Our own wording may change between releases."""
    values: list[str] = []
    for double, single, word in _PIECE.findall(_PLACE.sub("", message)):
        values += [word] if _NOT_PROSE.search(word) else (double or single).split()
    return tuple(values)


def values_of(run: BriefRun, check: str) -> set[str]:
    """All values with which the run failed the check."""
    return {value for message in run.failures.get(check, ()) for value in values_in(message)}


def new_steady_values(check: str, before: Iterable[BriefRun], after: Iterable[BriefRun]) -> set[str]:
    """The values that every failure of the check has now, and none had before. One that keeps changing is not here."""
    old = [run for run in before if run.failures.get(check)]
    new = [run for run in after if check in run.failures]
    if not (old and new):
        return set()
    values = set.intersection(*(values_of(run, check) for run in new)).difference(*(values_of(r, check) for r in old))
    for then, now in product(_faults(check, *old), _faults(check, new[0])) if values else ():
        values -= set(values_in(now.text)) - set(_masked_values(then, now)[1])
    return values


def new_crash(before: Sequence[BriefRun], after: Iterable[BriefRun]) -> str | None:
    """The first crash of an action that did not crash before."""
    crashes = (check for run in after for check in run.failures if check.startswith(f"{CRASH}("))
    return next((crash for crash in crashes if not any(crash in run.failures for run in before)), None)


def new_failures(before: Sequence[BriefRun], plays: Sequence[BriefRun]) -> Iterator[str]:
    """In words, each failure that all plays of one conversation have, and that the runs before did not."""
    for check in (check for check in plays[0].failures if all(check in play.failures for play in plays)):
        if not any(check in run.failures for run in before):
            yield f"{check} fails, and did not in the baseline"
        elif _has_other_values(check, before, plays):
            yield other_value(check, before, plays[0])


def newly_failed(before: Sequence[BriefRun], run: BriefRun) -> set[str]:
    """The checks that did not fail before; or else those with other values; or else all, if the run's twin passed."""
    absent = {check for check in run.failures if not any(check in each.failures for each in before)}
    other_values = {check for check in run.failures if _has_other_values(check, before, [run])}
    twin_passed = any(each.passed and each.index == run.index for each in before)
    return absent or other_values or set(run.failures if twin_passed else ())


def other_value(check: str, before: Iterable[BriefRun], run: BriefRun) -> str:
    """In words, how the check failed before and how it fails in this run."""
    then = next(earlier.failures[check] for earlier in before if earlier.failures.get(check))
    return f"{check} fails with another value. Before: {'; '.join(then)}. Now: {'; '.join(run.failures[check])}"


def _has_other_values(check: str, before: Sequence[BriefRun], plays: Sequence[BriefRun]) -> bool:
    old = _faults(check, *before)
    if not old or all(any(_alike(then, now) for then in old) for now in _faults(check, plays[0])):
        return False
    # A reference number differs in every play, and is no news; the amount beside it may be.
    steady = len({tuple(map(values_in, play.failures[check])) for play in plays}) == 1
    return steady or bool(new_steady_values(check, before, plays))


class _Fault(NamedTuple):
    text: str
    began: datetime | None


def _faults(check: str, *runs: BriefRun) -> set[_Fault]:
    """One message may tell of several, and mending one of them is no new failure."""
    messages = ((message, run.began) for run in runs for message in run.failures.get(check, ()))
    return {_Fault(text, began) for message, began in messages for text in _NEXT_FAULT.split(message)}


def _alike(then: _Fault, now: _Fault) -> bool:
    was, values = _masked_values(then, now)
    return was == values


def _masked_values(then: _Fault, now: _Fault) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The values of both, but for ids and the dates and times that moved with the clock."""
    masks = Masks(began=(then.began, now.began) if then.began and now.began else None)
    old, new = masks.masked(then.text, now.text)
    return values_in(old), values_in(new)
