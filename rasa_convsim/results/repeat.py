"""The commands that make a run again, and that pin it."""

import shlex
from collections.abc import Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import Any

from rasa_convsim.results.suite import RunSummary, ScenarioResult
from rasa_convsim.values import Record

_SCENARIOS = Path("eval/scenarios")
_SECRET = ("token", "jwt", "jwt_secret")
_SAY_WHICH_ASSISTANT = ("project", "model", "rasa_python", "url", "env", "actions", "turn_timeout", *_SECRET)
_SAY_WHO_PLAYS = ("user", "user_model", "strict", "replay")
_SAY_WHO_JUDGES = ("judge_model", "assertions_only")


class Repeat(Record):
    """The flags with which to repeat a run, as they are typed."""

    assistant: tuple[str, ...] = ()
    players: tuple[str, ...] = ()
    judge: tuple[str, ...] = ()

    @classmethod
    def of(cls, flags: Mapping[str, Any]) -> "Repeat":
        """How to repeat a run that was made with these flags."""
        # Any other seed is shown anyway. This one may have overruled the settings.
        seed = ["--seed 0"] if flags.get("seed") == 0 else []
        return cls(
            assistant=tuple(_typed(flags, _SAY_WHICH_ASSISTANT)),
            players=(*seed, *_typed(flags, _SAY_WHO_PLAYS)),
            judge=tuple(_typed(flags, _SAY_WHO_JUDGES)),
        )

    def rerun(self, scenario: ScenarioResult, run: RunSummary, seed: int) -> str:
        file = _file_of(scenario)
        # A slug is looked for only in the nearest `eval/`.
        which = _argument(scenario.slug if file.is_relative_to(_SCENARIOS) else str(file))
        numbers = [*([f"--seed {seed}"] if seed else []), *([f"--runs {run.index}"] if run.index > 1 else [])]
        return " ".join(["rasa-convsim test", which, *numbers, *self.assistant, *self.players, *self.judge])

    def pin(self, scenario: ScenarioResult, run: RunSummary) -> str:
        names = (f"{scenario.slug}_pinned{f'_{number}' if number > 1 else ''}.yml" for number in count(1))
        out = _argument(str(next(path for path in map(_file_of(scenario).with_name, names) if not path.exists())))
        return " ".join(["rasa-convsim pin", _argument(run.file), "--out", out, *self.assistant, *self.judge])

    def test(self, file: str, runs: int = 1) -> str:
        """The command that tests a saved scenario on this assistant."""
        return " ".join(
            ["rasa-convsim test", _argument(file), *([f"--runs {runs}"] if runs > 1 else []), *self.assistant]
        )

    def commands(self, scenario: ScenarioResult, run: RunSummary, seed: int) -> Iterator[str]:
        """Both, as lines for the terminal."""
        yield f"Rerun:   {self.rerun(scenario, run, seed)}"
        if run.failures:
            yield f"Pin:     {self.pin(scenario, run)}"


def _file_of(scenario: ScenarioResult) -> Path:
    return Path(scenario.file or _SCENARIOS / scenario.slug)


def _argument(word: str) -> str:
    return shlex.quote(f"./{word}" if word.startswith("-") else word)


def _typed(flags: Mapping[str, Any], names: tuple[str, ...]) -> Iterator[str]:
    """Flags as they would be typed again, with a word in capitals in place of what may be secret."""
    for name in names:
        flag, value = "--" + name.replace("_", "-"), flags.get(name)
        if value is True:
            yield flag
        elif value is False and name == "strict":
            yield "--no-strict"
        elif value and name in _SECRET:
            yield f"{flag} {name.upper()}"
        elif value and name in ("url", "actions") and {"@", "?"} & set(value):
            yield f"{flag} URL"
        elif value:
            yield f"{flag} {shlex.quote(str(value))}"
