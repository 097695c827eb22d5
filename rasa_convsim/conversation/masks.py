"""Telling whether two texts are the same but for ids, readings of the clock and what the project masks."""

import re
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta

from rasa_convsim.files.patterns import replaced

_BUILT_IN = (
    re.compile(
        r"(?i)(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{32})(?![0-9a-z])"
    ),
    re.compile(r"(?<![\d.])1[5-9]\d{8}\.\d{3,}"),
)
_TIMESTAMP = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?")
_ROUND_TIME = re.compile(r"[T ]\d\d:\d[05]:00(?!\.0*[1-9])")

_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_WEEKDAY = re.compile(rf"\b(?:{'|'.join(_WEEKDAYS)})\b")
_DAY_NAME = re.compile(r"\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:[a-z]{0,3}day)?,? ")
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = re.compile(
    rf"(?:{_DAY_NAME.pattern})?(?<!\d)(?:\d{{4}}[-/]\d\d[-/]\d\d|\d\d?[-/.]\d\d?[-/.](?:\d{{4}}|\d\d)"
    rf"|(?:{_MONTH} {_DAY}|{_DAY} {_MONTH})(?:,? \d{{4}})?)(?!\d)"
)
_DATE_FORMATS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y"),
    *("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y"),
)
_TIME = re.compile(r"(?i)(?<![\d:])(\d\d?):(\d\d)(:\d\d)?(?: ?[ap]m\b)?(?![\d:])")
_CLOCK_SLACK_MINUTES = 3
"""How long a conversation may have gone on before it read the clock."""

_Pattern = str | re.Pattern[str]


class Masks:
    """The parts of a line that may change without making it another line."""

    def __init__(
        self, patterns: Sequence[str] = (), began: tuple[datetime, datetime] | None = None, fixed: Collection[str] = ()
    ) -> None:
        """Given when the old and the new conversation `began`, dates and times that kept pace are masked too.

        Those that are `fixed`, since the project's files spell them out, are never taken for the clock's.
        """
        always: list[_Pattern] = [*patterns, *_BUILT_IN]
        self._rules: list[tuple[_Pattern, Callable[[str, str], bool]]] = [(each, lambda *_: True) for each in always]
        if began is None:
            self._rules.append((_TIMESTAMP, _are_clock_readings))
            return
        clock = _Clock(*began, fixed)
        self._rules += [
            (_TIMESTAMP, clock.moved_timestamp),
            (_DATE, clock.moved_date),
            (_WEEKDAY, clock.is_today),
            (_TIME, clock.moved_time),
        ]

    def changes(self, old: str, new: str) -> list[tuple[str, str]] | None:
        """Each masked value as it was and as it is, or None if the lines really differ."""
        if old == new:
            return []
        old, new, pairs = self._without_noise(old, new)
        return pairs if old == new else None

    def same(self, old: str, new: str) -> bool:
        return self.changes(old, new) is not None

    def masked(self, old: str, new: str) -> tuple[str, str]:
        """Both lines, with one mark in place of each value that may differ between them."""
        return self._without_noise(old, new)[:2]

    def _without_noise(self, old: str, new: str) -> tuple[str, str, list[tuple[str, str]]]:
        pairs: list[tuple[str, str]] = []
        for number, (pattern, may_differ) in enumerate(self._rules):
            # A private-use character, which no later pattern is likely to match and no conversation to hold.
            mark = chr(0xF0000 + number)
            (marked_old, were), (marked_new, are) = _marked(pattern, mark, old), _marked(pattern, mark, new)
            if len(were) != len(are):
                continue
            changed = [(was, now) for was, now in zip(were, are, strict=True) if was != now]
            if all(may_differ(was, now) for was, now in changed):
                old, new = marked_old, marked_new
                pairs += changed
        return old, new, pairs


def dates_and_times_in(text: str) -> set[str]:
    """Each one that the text spells out."""
    return {match[0] for pattern in (_TIMESTAMP, _DATE, _TIME) for match in pattern.finditer(text)}


def _marked(pattern: _Pattern, mark: str, line: str) -> tuple[str, list[str]]:
    if isinstance(pattern, str):
        return replaced(pattern, mark, line)
    return pattern.sub(mark, line), [match[0] for match in pattern.finditer(line)]


def _are_clock_readings(was: str, now: str) -> bool:
    # Two round times are an appointment that has moved.
    return not (_ROUND_TIME.search(was) and _ROUND_TIME.search(now))


class _Clock:
    """Whether a date or time has moved by just as much as lies between two conversations."""

    def __init__(self, then: datetime, now: datetime, fixed: Collection[str]) -> None:
        self._fixed = fixed
        self._minutes = (now - then) / timedelta(minutes=1)
        self._days = {(then.date(), now.date()), (then.astimezone().date(), now.astimezone().date())}
        """The days on which they began, as given and in this machine's time zone."""

    def moved_timestamp(self, was: str, now: str) -> bool:
        # With the same seconds, as at 23:59:59, its date and its time must each have kept pace.
        return was[17:] != now[17:] and self._may_be_readings(was, now)

    def moved_date(self, was: str, now: str) -> bool:
        return self._may_be_readings(was, now) and any(
            old_day != new_day and new - old == new_day - old_day
            for old_day, new_day in self._days
            for layout in _DATE_FORMATS
            if (old := _date(was, layout, old_day.year)) and (new := _date(now, layout, new_day.year))
        )

    def is_today(self, was: str, now: str) -> bool:
        return any((was, now) == (_WEEKDAYS[old.weekday()], _WEEKDAYS[new.weekday()]) for old, new in self._days)

    def moved_time(self, was: str, now: str) -> bool:
        old, new = _minutes(was), _minutes(now)
        # Opening hours are round; two readings of the clock seldom both are.
        if old % 15 == new % 15 == 0 or not self._may_be_readings(was, now):
            return False
        half_day = 12 * 60
        drift = (new - old - self._minutes) % half_day
        return min(drift, half_day - drift) <= _CLOCK_SLACK_MINUTES

    def _may_be_readings(self, was: str, now: str) -> bool:
        """Whether both are written in one way, and the new one is not in the project's files."""
        return now not in self._fixed and _punctuation(was) == _punctuation(now)


def _punctuation(text: str) -> str:
    """What is left without its words and numbers. A timestamp's fraction and a zone's offset may come and go."""
    return re.sub(r"(?<=:\d\d)[.+-].*|\w", "", text)


def _date(text: str, layout: str, year: int) -> date | None:
    """The date, if the text can be read in this layout."""
    parts = re.findall(r"\d+|[A-Z][a-z]+", _DAY_NAME.sub("", text))
    with suppress(ValueError):
        return datetime.strptime(" ".join(parts if len(parts) == 3 else [*parts, str(year)]), layout).date()
    return None


def _minutes(time: str) -> float:
    hours, minutes, seconds = [*map(int, re.findall(r"\d+", time)), 0][:3]
    return hours * 60 + minutes + seconds / 60
