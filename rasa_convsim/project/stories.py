"""Rules and stories, parsed once: their turns, the checkpoints that join them, and where each stands in its file."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from rasa_convsim.files import Document
from rasa_convsim.project.sections import as_list, as_map, names_in

_MOST_WAYS_IN = 8
_MOST_JOINS = 200
"""For one story. Checkpoints that form circles have more ways through them than could ever be followed."""


class _HasValue(Protocol):
    @property
    def value(self) -> Any: ...


S = TypeVar("S", bound=_HasValue)


@dataclass(frozen=True)
class StoryStep:
    """One item under `steps:`."""

    value: dict[str, Any]
    file: Path
    line: int


@dataclass(eq=False)
class Segment(Generic[S]):
    """The steps of a story from one group of checkpoints to the next."""

    entrances: list[S]
    steps: list[S] = field(default_factory=list)
    exits: list[S] = field(default_factory=list)


def segments_of(steps: Iterable[S]) -> list[Segment[S]]:
    """A story, cut at its checkpoints. One in the middle is both a way out of the story and a way into it."""
    segments: list[Segment[S]] = [Segment([])]
    for step in steps:
        last = segments[-1]
        if "checkpoint" in as_map(step.value):
            (last.exits if last.steps else last.entrances).append(step)
        elif last.exits:
            segments.append(Segment(last.exits, [step]))
        else:
            last.steps.append(step)
    return segments


class Checkpoints(Generic[S]):
    """Joins segments into whole conversations."""

    def __init__(
        self,
        segments: Iterable[Segment[S]],
        choices: Callable[[list[S], list[S]], Iterable[Sequence[S]]] = lambda before, steps: zip(steps),
        admits: Callable[[S, list[S]], bool] = lambda checkpoint, before: True,
    ) -> None:
        """`choices` gives each step's alternatives, and `admits` says whether a checkpoint's condition holds."""
        self._choices, self._admits = choices, admits
        self._before: dict[str, list[Segment[S]]] = defaultdict(list)
        for segment in segments:
            for step in segment.exits:
                self._before[_checkpoint(step)].append(segment)

    def ways_to(self, end: Segment[S], allowed: Iterable[int] = range(_MOST_JOINS)) -> Iterator[list[S]]:
        """The plain steps of each way from the start of a conversation to the end of this segment.

        Each join, and each way that a condition bars, uses up one of `allowed`. The search ends with the last.
        """
        tries = iter(allowed)

        def ways(segment: Segment[S], below: tuple[Segment[S], ...]) -> Iterator[list[S]]:
            for before in ways_in(segment, (*below, segment)) if segment.entrances else [[]]:
                yield from ([*before, *own] for own in product(*self._choices(before, segment.steps)))

        def ways_in(segment: Segment[S], below: tuple[Segment[S], ...]) -> Iterator[list[S]]:
            for earlier in dict.fromkeys(e for door in segment.entrances for e in self._before[_checkpoint(door)]):
                if next(tries, None) is None:
                    return
                if earlier in below:
                    continue
                doors = [door for door in segment.entrances if _checkpoint(door) in map(_checkpoint, earlier.exits)]
                for way in ways(earlier, below):
                    if any(self._admits(door, way) for door in doors):
                        yield way
                    elif next(tries, None) is None:
                        return

        return ways(end, ())


def _checkpoint(step: _HasValue) -> str:
    return str(step.value["checkpoint"]).strip()


@dataclass(frozen=True, eq=False)
class StoryTurn:
    """One user message of a rule or story, and the steps up to the next."""

    intents: tuple[str, ...]
    entities: tuple[str, ...]
    """Those that the message must have."""
    active: str | None
    """The form that is active as the message comes."""
    previous: "StoryTurn | None"
    file: Path
    line: int
    steps: list[dict[str, Any]] = field(default_factory=list)
    actions: list[str] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    """Those of the actions that are forms."""

    @property
    def started(self) -> str | None:
        """The form that the message starts."""
        return self.forms[0] if self.forms and self.forms[0] != self.active else None

    @property
    def strays(self) -> bool:
        """A form is active, and the message is dealt with outside it."""
        return bool(self.intents and self.active and self.active not in self.actions)

    @property
    def ends_loop(self) -> bool:
        return any(step.get("active_loop", "") is None for step in self.steps)

    @property
    def cancels(self) -> bool:
        return "action_deactivate_loop" in self.actions or (self.strays and self.ends_loop)

    @property
    def depends_on_code(self) -> bool:
        """Whether what follows rests on a slot that an action sets."""
        first = next((index for index, step in enumerate(self.steps) if "action" in step), len(self.steps))
        return any("slot_was_set" in step for step in self.steps[first:])

    def ways_here(self) -> list[tuple[str, ...]]:
        """The intents that the user says from leaving the form up to this turn."""
        before = self.previous.ways_here() if self.previous and self.previous.strays else [()]
        return [(*way, intent) for way in before[:1] for intent in self.intents]


@dataclass(frozen=True, eq=False)
class Story:
    """One rule or story."""

    name: str
    is_rule: bool
    slots: Mapping[str, Any]
    """What its condition asks of slots; `...` stands for any value."""
    outside_forms: bool
    """It holds only while no form is active."""
    turns: tuple[StoryTurn, ...]
    """The first is whatever stands before the first message."""
    file: Path
    line: int

    @property
    def opens(self) -> bool:
        """Whether a conversation can begin with it."""
        prelude = self.turns[0]
        waits = prelude.active or prelude.actions not in ([], ["action_session_start"])
        resumes = self.begins_at_a_slot or any("checkpoint" in step for step in prelude.steps)
        return len(self.turns) > 1 and not (waits or resumes)

    @property
    def begins_at_a_slot(self) -> bool:
        """Whether a slot was set before its first message."""
        options = (as_map(option) for step in self.turns[0].steps for option in as_list(step.get("or", step)))
        return any("slot_was_set" in option for option in options)


@dataclass(frozen=True)
class Stories:
    """A project's rules and stories."""

    written: tuple[Story, ...] = ()
    """Each as it stands in its file."""
    joined: tuple[Story, ...] = ()
    """The same, but one that begins at a checkpoint is here with each of the first few ways that lead to it."""

    @classmethod
    def read(cls, documents: Iterable[Document], forms: Collection[str]) -> "Stories":
        entries = [entry for document in documents for entry in _entries(document)]
        segments = [segments_of(steps) for _, steps in entries]
        checkpoints = Checkpoints(segment for own in segments for segment in own)
        written = [_story(head, steps, forms) for head, steps in entries]
        joined: list[Story] = []
        for story, own in zip(written, segments, strict=True):
            ways = islice(checkpoints.ways_to(own[-1]), _MOST_WAYS_IN) if own[-1].entrances else ()
            joined += [replace(story, turns=_turns(way, story.turns[0], forms)) for way in ways] or [story]
        return cls(tuple(written), tuple(joined))


def _entries(document: Document) -> Iterator[tuple[StoryStep, list[StoryStep]]]:
    def located(value: Any, *location: str | int) -> StoryStep:
        return StoryStep(as_map(value), document.path, document.fault(location, "").line or 1)

    for section in ("rules", "stories"):
        for number, story in enumerate(as_list(as_map(document.data).get(section))):
            steps = enumerate(as_list(as_map(story).get("steps")))
            yield located(story, section, number), [located(s, section, number, "steps", n) for n, s in steps]


def _story(head: StoryStep, steps: list[StoryStep], forms: Collection[str]) -> Story:
    story = head.value
    conditions = [as_map(condition) for condition in as_list(story.get("condition"))]
    slots: dict[str, Any] = {}
    for entry in (entry for condition in conditions for entry in as_list(condition.get("slot_was_set"))):
        slots |= entry if isinstance(entry, dict) else {str(entry): ...}
    loops = [condition["active_loop"] for condition in conditions if "active_loop" in condition]
    prelude = StoryTurn((), (), _name(loops[0]) if loops else None, None, head.file, head.line)
    name, outside = story.get("rule") or story.get("story") or "", story.get("conversation_start") or None in loops
    return Story(str(name), "rule" in story, slots, bool(outside), _turns(steps, prelude, forms), head.file, head.line)


def _turns(steps: Iterable[StoryStep], prelude: StoryTurn, forms: Collection[str]) -> tuple[StoryTurn, ...]:
    turns, active = [replace(prelude, steps=[], actions=[], forms=[])], prelude.active
    for step in steps:
        options, turn = [as_map(option) for option in as_list(step.value.get("or", step.value))], turns[-1]
        if intents := tuple(name for option in options for name in names_in(option.get("intent"))):
            turns.append(StoryTurn(intents, _entities(options[0]), active, turn, step.file, step.line))
            continue
        turn.steps.append(step.value)
        active = _name(step.value.get("active_loop", active))
        if "action" in step.value:
            turn.actions.append(action := str(step.value["action"]))
            turn.forms.extend([action] if action in forms and action not in turn.forms else [])
    return tuple(turns)


def _entities(message: dict[str, Any]) -> tuple[str, ...]:
    named = (as_map(item).get("entity", item) for item in as_list(message.get("entities")))
    return tuple(name for item in named for name in names_in(item) if name not in ("role", "group"))


def _name(value: Any) -> str | None:
    return None if value is None else str(value)
