"""What `explore` found."""

from collections.abc import Sequence
from typing import Literal

from rasa_convsim.results.coverage import Coverage
from rasa_convsim.values import Record


class Discovery(Record):
    """A fault that came back on replay."""

    kind: str
    subject: str
    """The action, response, slot or flow at fault; `kind:subject` silences this finding alone."""
    message: str
    scenario_file: str
    command: str = ""
    """The command that tests that file."""
    steps: tuple[str, ...]
    sightings: int
    """How often it showed while exploring."""
    every_seed: bool
    """False where it shows only with some of the assistant's wordings, or by chance."""
    places: tuple[str, ...] = ()
    """The questions and steps at which it shows."""
    sources: tuple[str, ...] = ()
    """The rule, story, mapping or action behind it, as `file:line (what)`."""
    mend: str = ""


class Tried(Record):
    """How many perturbations of one kind were played, and how many the budget left out."""

    kind: str
    tried: int
    left: int


class AcceptedEdge(Record):
    """An odd value that a slot took. Whether it should have is for a person to judge."""

    slot: str
    edge: str
    said: str
    held: str
    form: str | None = None


class TaskOutcome(Record):
    """Whether the customer got to the end of a task."""

    name: str
    finished: bool
    why_not: str | None = None
    """The question, what was tried, what the assistant said, and the setting that would help."""


def task_lines(tasks: Sequence[TaskOutcome]) -> list[str]:
    """How many tasks were finished, and what stopped each of the others."""
    count = f"Finished {sum(task.finished for task in tasks)} of {len(tasks)} task{'s' * (len(tasks) != 1)}."
    return [count, *(f"  {task.name}: {task.why_not}" for task in tasks if not task.finished)] if tasks else []


class Exploration(Record):
    """The result of `explore`."""

    format_version: Literal[1] = 1
    passed: bool
    exit_code: int
    seed: int
    tasks: tuple[TaskOutcome, ...] = ()
    findings: tuple[Discovery, ...]
    """Those that are certain, and fail the command."""
    review: tuple[Discovery, ...] = ()
    """Those that a project may intend."""
    tried: tuple[Tried, ...] = ()
    accepted_edge_values: tuple[AcceptedEdge, ...]
    not_exercised: tuple[str, ...]
    unconfirmed: tuple[str, ...]
    """What was seen once, and did not come back."""
    ignored: tuple[str, ...]
    errors: tuple[str, ...]
    """Outages, which are never findings."""
    coverage: tuple[Coverage, ...]
    coverage_shortfall: str | None
    real_actions: tuple[str, ...]
    conversations: int
    replays: int
    turns: int
    duration_s: float
    results_dir: str | None
