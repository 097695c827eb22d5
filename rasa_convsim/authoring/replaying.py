"""A run's user turns as a script that can be played again, and shortened."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from rasa_convsim.assistants import Assistant
from rasa_convsim.authoring.shrinking import DEFAULT_BUDGET, Shrunk, shrink
from rasa_convsim.authoring.writing import Variable, drafted, yaml_text
from rasa_convsim.conversation import Turn
from rasa_convsim.errors import InvalidFiles, UsageError
from rasa_convsim.files import expand_variables
from rasa_convsim.results import RunId, RunResult, Secrets
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.run import Job, run_once
from rasa_convsim.scenario import ScenarioFile, Variant
from rasa_convsim.scenario.loading import load_checks

Data = Mapping[str, Any]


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


@dataclass(frozen=True)
class Script:
    """A scripted scenario in the making."""

    lines: tuple[Line, ...]
    head: Data = field(default_factory=lambda: {"name": "Replay"})
    """The keys that stand before the steps, such as `name` and `setup`."""
    goals: Data = field(default_factory=dict)
    slug: str = "replay"

    @property
    def written(self) -> dict[str, Any]:
        """What stands under `scenario:`. A secret that a result has hidden is read from its variable."""
        steps = [_present({"user": line.text, "metadata": line.metadata, **line.checks}) for line in self.lines]
        return dict(_each_text(_present({**self.head, "steps": steps, "goals": _present(self.goals)}), _marked))

    def file(self, context: RunContext) -> ScenarioFile:
        """The scenario as it would be read, or the `UsageError` that says why it could not be."""
        workspace = context.assistant_setup.workspace
        try:
            data = _each_text(self.written, lambda text: expand_variables(text) if isinstance(text, Variable) else text)
        except ValueError as error:
            raise UsageError(f"the run used a secret, and {error}") from None
        file = drafted(Path(f"{self.slug}.yml"), data, workspace.project)
        if faults := load_checks(file, workspace.root):
            raise InvalidFiles(faults)
        return file


async def replay(context: RunContext, assistant: Assistant, script: Script, seed: int) -> RunResult:
    """Play the script once, as `test` would. Turn N of the result is line N of the script."""
    file = script.file(context)
    return await run_once(context, assistant, Job(RunId(slug=script.slug, index=1), file, Variant(file.scenario), seed))


async def shrink_script(
    context: RunContext,
    assistant: Assistant,
    script: Script,
    seed: int,
    same_fault: Callable[[Script, RunResult], bool],
    budget: int = DEFAULT_BUDGET,
) -> Shrunk[Script]:
    """Drop lines that `may_go` from a script that is known to show the fault, in at most `budget` replays."""

    async def still_fails(lines: tuple[Line, ...]) -> bool:
        shorter = replace(script, lines=lines)
        run = await replay(context, assistant, shorter, seed)
        return run.outcome != "error" and same_fault(shorter, run)

    found = await shrink(script.lines, still_fails, lambda line: line.may_go, budget)
    return Shrunk(replace(script, lines=found.value), found.tries, found.stopped)


def _present(data: Data) -> dict[str, Any]:
    return {key: value for key, value in data.items() if value}


def _each_text(data: Any, change: Callable[[str], str]) -> Any:
    if isinstance(data, Mapping):
        return {key: _each_text(item, change) for key, item in data.items()}
    if isinstance(data, list | tuple):
        return [_each_text(item, change) for item in data]
    return change(data) if isinstance(data, str) else data


def _marked(text: str) -> str:
    """Only a secret's name was put there by us; any other `${word}` is what the user said."""
    names = [part.partition("}")[0] for part in text.split("${")[1:] if "}" in part]
    probe = "\0" * 64
    if not names or any(Secrets({name: probe}).hidden(probe) == probe for name in names):
        return text
    if yaml_text({"text": Variable(text)}).startswith(("text: '", 'text: "')):
        raise UsageError(f"the secret {names[0]} stands in a text that needs quotes, where no variable is filled in")
    return Variable(text)
