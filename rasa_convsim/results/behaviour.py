"""What the assistant does otherwise than in the baseline, whether or not a check notices."""

from typing import Literal

from rasa_convsim.conversation.diff import Difference, DifferenceKind
from rasa_convsim.results.run import RunResult
from rasa_convsim.values import Record


class Twin(Record):
    """The baseline's run with the same scenario, variant and number as one of ours. It is saved beside that run."""

    format_version: Literal[1] = 1
    before: RunResult
    replays: tuple[RunResult, ...] = ()
    """Its messages, sent again to the assistant under test. They are not checked, and keep no raw events."""


class ChangedRun(Record):
    """One conversation that shows a change."""

    slug: str
    variant: str = ""
    index: int
    inspector_url: str
    user: str | None = None
    """What the user said in the turn."""
    difference: Difference
    replayed: bool = False
    """It shows in the twin's first replay, since the run's own user said other things."""
    newly_fails: bool = False


class BehaviourChange(Record):
    """The differences that have one cause."""

    summary: str
    """Such as "action_hours says something else"."""
    kind: DifferenceKind
    causes: tuple[str, ...] = ()
    """The action or response. Several where it may be any of them; none for an intent."""
    file: str | None = None
    line: int | None = None
    file_changed: bool | None = None
    """Since the baseline. None where that is not known."""
    runs: tuple[ChangedRun, ...]
    """The first serves as the example."""


class BehaviourDiff(Record):
    """All changes, led by those with which a run newly fails."""

    compared: int
    """How many conversations were set beside their twins."""
    not_compared: int = 0
    """Twins of which some messages were never sent to this assistant, though nothing differed until then."""
    changes: tuple[BehaviourChange, ...] = ()
    changed_files: tuple[str, ...] = ()
    """The project's files that are not as they were in the baseline."""
