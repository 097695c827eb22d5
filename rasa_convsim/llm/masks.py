"""Telling whether two texts are the same but for ids, timestamps and what the project masks."""

import re
from collections.abc import Sequence

from rasa_convsim.files.patterns import replaced

_BUILT_IN = (
    re.compile(
        r"(?i)(?<![0-9a-z])(?:[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?=\d*[a-f])[0-9a-f]{32})(?![0-9a-z])"
    ),
    re.compile(r"(?<![\d.])1[5-9]\d{8}\.\d{3,}"),
)
_TIMESTAMP = re.compile(r"(?<!\d)\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)?")
_ROUND_TIME = re.compile(r"[T ]\d\d:\d[05]:00(?!\.0*[1-9])")


class Masks:
    """The parts of a line that may change without making it another line."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self._patterns: tuple[str | re.Pattern[str], ...] = (*patterns, *_BUILT_IN, _TIMESTAMP)

    def changes(self, old: str, new: str) -> list[tuple[str, str]] | None:
        """Each masked value as it was and as it is, or None if the lines really differ."""
        if old == new:
            return []
        pairs: list[tuple[str, str]] = []
        for number, pattern in enumerate(self._patterns):
            (old, were), (new, are) = _masked(pattern, number, old), _masked(pattern, number, new)
            if len(were) != len(are):
                return None
            changed = [(was, now) for was, now in zip(were, are, strict=True) if was != now]
            # Two round times are an appointment that has moved, not two readings of the clock.
            if pattern is _TIMESTAMP and any(all(map(_ROUND_TIME.search, pair)) for pair in changed):
                return None
            pairs += changed
        return pairs if old == new else None


def _masked(pattern: str | re.Pattern[str], number: int, line: str) -> tuple[str, list[str]]:
    # A private-use character, which no later pattern is likely to match and no conversation to hold.
    mark = chr(0xF0000 + number)
    if isinstance(pattern, str):
        return replaced(pattern, mark, line)
    found = [match[0] for match in pattern.finditer(line) if match[0]]
    return pattern.sub(lambda match: mark if match[0] else "", line), found
