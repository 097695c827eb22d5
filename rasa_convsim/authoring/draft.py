"""A scenario in the making, whichever command makes it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.writing import Variable, write_new, yaml_text
from rasa_convsim.conversation import Turn
from rasa_convsim.errors import FileErrors, InvalidFiles, UsageError
from rasa_convsim.files import Document, expand_variables
from rasa_convsim.project import Vocabulary
from rasa_convsim.results import Secrets
from rasa_convsim.results.secret_sources import is_secret_name
from rasa_convsim.scenario import Scenario, ScenarioFile, Workspace
from rasa_convsim.scenario.loading import load_checks, parse_scenario
from rasa_convsim.values import map_texts

Data = Mapping[str, Any]

REPLIES: Data = {"bot_uttered": {"text_matches": r"\S"}}
"""The assertion that the assistant says something."""
NO_MESSAGE = "/session_start"
"""A script needs a step, even for a fault that came before the user spoke."""


def present(**keys: Any) -> dict[str, Any]:
    """Those of the keys that hold something."""
    return {key: value for key, value in keys.items() if value}


@dataclass(frozen=True)
class Line:
    """One scripted step."""

    text: str
    turn: int = 0
    """Its number in the run that it comes from."""
    metadata: Data = field(default_factory=dict)
    checks: Data = field(default_factory=dict)
    """The step's further keys, as they are written."""
    may_go: bool = True

    @classmethod
    def of(cls, turn: Turn) -> "Line":
        """A button is scripted by its payload, which no wording of the question changes."""
        assert turn.user is not None
        return cls(turn.user.text, turn.number, turn.user.metadata)

    @property
    def written(self) -> dict[str, Any]:
        return present(user=self.text, metadata=self.metadata, **self.checks)


@dataclass(frozen=True)
class ScenarioDraft:
    """What is to stand under `scenario:`, and what is said about it."""

    head: Data = field(default_factory=lambda: {"name": "Replay"})
    """Its keys, but for the two that follow."""
    lines: tuple[Line, ...] = ()
    goals: Data = field(default_factory=dict)
    slug: str = "replay"
    comment: str = ""
    needs: str | None = None
    """What a person must supply before it can run."""
    from_run: bool = False
    """Its texts come from a conversation, so a secret in them stands as `${NAME}` and is read from that variable."""
    origin: str = ""
    """What it was imported from, such as `tests.csv, row 3`."""
    notes: tuple[str, ...] = ()
    """What it lacks of its source."""

    @property
    def written(self) -> dict[str, Any]:
        own = present(steps=[line.written for line in self.lines], goals=present(**self.goals))
        data = {**present(**self.head), **own}
        return dict(map_texts(data, _marked)) if self.from_run else data

    def hiding(self, secrets: Secrets) -> "ScenarioDraft":
        """The same, with each secret's name in place of its value."""
        lines = tuple(replace(line, text=secrets.hidden(line.text)) for line in self.lines)
        head, goals = secrets.hidden_in_data([self.head, self.goals])
        comment, needs = secrets.hidden(self.comment), self.needs and secrets.hidden(self.needs)
        return replace(self, head=head, lines=lines, goals=goals, comment=comment, needs=needs, from_run=True)

    def validated(self, vocabulary: Vocabulary | None) -> Scenario:
        """The scenario, or its faults."""
        return Document(Path(), self.written, {}).parse(Scenario, vocabulary)

    def fault(self, vocabulary: Vocabulary | None) -> str | None:
        """Why `validate` would refuse it, if it would."""
        try:
            self.validated(vocabulary)
        except InvalidFiles as invalid:
            return invalid.faults[0].message
        return None

    def file(self, workspace: Workspace) -> ScenarioFile:
        """The scenario as it would be read, so that it can be run unwritten; or the `UsageError` that says why not."""
        try:
            data = map_texts(self.written, lambda text: expand_variables(text) if isinstance(text, Variable) else text)
        except ValueError as error:
            raise UsageError(f"the run used a secret, and {error}") from None
        file = parse_scenario(Document(Path(f"{self.slug}.yml"), {"scenario": data}, {}), workspace.project)
        if faults := load_checks(file, workspace.root):
            raise InvalidFiles(faults)
        return file

    def write(self, path: Path) -> None:
        """Write it to a new file."""
        write_new(path, yaml_text({"scenario": self.written}, self.comment))


@dataclass
class Batch:
    """The drafts that came of a file or of a call to a model, and what went into none of them."""

    drafts: list[ScenarioDraft] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    faults: FileErrors = field(default_factory=FileErrors)


def _marked(text: str) -> str:
    """Only a secret's name was put there by us; any other `${word}` is what the user said."""
    names = [part.partition("}")[0] for part in text.split("${")[1:] if "}" in part]
    if not names or not all(map(is_secret_name, names)):
        return text
    if yaml_text({"text": Variable(text)}).startswith(("text: '", 'text: "')):
        raise UsageError(f"the secret {names[0]} stands in a text that needs quotes, where no variable is filled in")
    return Variable(text)
