"""Keeping a run's answers, and giving them back for as long as the run goes the same way."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile, zip_longest
from typing import Any

from rasa_convsim.conversation.masks import Masks
from rasa_convsim.llm.failures import LlmFailure, ProviderFailure
from rasa_convsim.llm.recording import Call, Recording, without_retries
from rasa_convsim.values import map_texts

Rewrite = Callable[[str], str]

_MEND = "If that is as it should be, record it again with --record"


@dataclass
class Draft:
    """A call that has been made, and its result once there is one."""

    role: str
    basis: Sequence[str]
    reply: dict[str, Any] | None = None
    failure: LlmFailure | None = None


@dataclass
class Recorder:
    """Gathers one run's calls."""

    drafts: list[Draft] = field(default_factory=list)

    @property
    def met_outage(self) -> bool:
        return any(isinstance(draft.failure, ProviderFailure) for draft in self.drafts)

    def recording(self, models: Mapping[str, str], hidden: Rewrite) -> Recording:
        """The calls that came to an end, without secrets."""
        calls = [
            Call(
                role=draft.role,
                basis=_lines(draft.basis, hidden),
                reply=map_texts(draft.reply, hidden),
                failure=hidden(str(draft.failure)) if draft.failure else None,
            )
            for draft in self.drafts
            if draft.reply is not None or draft.failure
        ]
        return Recording.of(models, calls)


class Player:
    """Serves one run's recorded answers, each once. After the first miss it serves none."""

    def __init__(self, recording: Recording | None, place: str, masks: Masks, hidden: Rewrite) -> None:
        self.is_v1 = recording is not None and recording.format_version == 1
        calls = list(recording.whole_calls()) if recording else []
        self._waiting = without_retries(calls) if self.is_v1 else calls
        self._place = place
        self._masks = masks
        self._hidden = hidden
        self._miss = None if recording else f"there is no recording {place}; make one with --record"

    def has(self, role: str, basis: Sequence[str]) -> bool:
        """Whether `reply` would find an answer."""
        lines = _lines(basis, self._hidden)
        fitting = (call for call in self._waiting if call.role == role and self._changes(call.basis, lines) is not None)
        return self._miss is None and any(fitting)

    def reply(self, role: str, basis: Sequence[str]) -> dict[str, Any]:
        """The role's earliest unused answer that was given on the same basis, or `LlmFailure`."""
        if self._miss is None:
            lines = _lines(basis, self._hidden)
            calls = [call for call in self._waiting if call.role == role]
            for call in calls:
                if (changes := self._changes(call.basis, lines)) is not None:
                    self._waiting.remove(call)
                    return _answer(call, changes)
            how = self._difference(calls[0].basis, lines) if calls else f'it holds no further "{role}" call'
            self._miss = f"the run differs from {self._place}: {how}. {_MEND}"
        raise LlmFailure(self._miss)

    def _changes(self, old: Sequence[str], new: Sequence[str]) -> list[tuple[str, str]] | None:
        if len(old) != len(new):
            return None
        # An earlier release hid fewer secrets.
        pairs = ((was if was == now else self._hidden(was), now) for was, now in zip(old, new, strict=True))
        found = [self._masks.changes(was, now) for was, now in pairs]
        return None if None in found else [pair for changes in found for pair in changes or ()]

    def _difference(self, old: Sequence[str], new: Sequence[str]) -> str:
        was, now = next(
            (was, now)
            for was, now in zip_longest(old, new)
            if was is None or now is None or self._masks.changes(was, now) is None
        )
        alike = takewhile(lambda pair: pair[0] == pair[1], zip(was or "", now or "", strict=False))
        start = max(len(list(alike)) - 80, 0)
        return f"recorded {_excerpt(was, start)}, now {_excerpt(now, start)}"


def is_v1(player: Player | None) -> bool:
    """Whether a recording of format 1 is being replayed, whose user is played by that format's rules."""
    return player is not None and player.is_v1


def _answer(call: Call, changes: Sequence[tuple[str, str]]) -> dict[str, Any]:
    if call.reply is None:
        raise LlmFailure(f"when it was recorded, {call.failure}")
    # A user who repeats a reference number, or a judge who quotes one, must give today's.
    today = dict(reversed(changes))
    values = "|".join(map(re.escape, sorted(today, key=len, reverse=True))) or "(?!)"
    stale = re.compile(rf"(?<![0-9A-Za-z])(?:{values})(?![0-9A-Za-z])")
    reply: dict[str, Any] = map_texts(call.reply, lambda text: stale.sub(lambda match: today[match[0]], text))
    return reply


def _lines(basis: Sequence[str], hidden: Rewrite) -> tuple[str, ...]:
    """An item's later lines are indented, so that one item is never taken for two."""
    return tuple(line for item in basis for line in hidden(item).replace("\n", "\n  ").split("\n"))


def _excerpt(line: str | None, start: int) -> str:
    if line is None:
        return "nothing more"
    cut = ("..." if start else "") + line[start : start + 240] + ("..." if len(line) > start + 240 else "")
    return json.dumps(cut.strip(), ensure_ascii=False)
