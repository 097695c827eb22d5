"""Checking files, with no model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from rasa_convsim.errors import FileErrors, shown
from rasa_convsim.llm import Prompt
from rasa_convsim.project.names import UNLISTED
from rasa_convsim.scenario import Workspace, open_workspace
from rasa_convsim.scenario.casting import casting_faults
from rasa_convsim.scenario.discovery import is_conftest
from rasa_convsim.scenario.settings import read_conftest
from rasa_convsim.values import Record

_KINDS = ("flow", "slot", "action", "tool", "response")


class Validation(Record):
    """Files in which no fault was found."""

    format_version: Literal[1] = 1
    passed: Literal[True] = True
    exit_code: Literal[0] = 0
    files: tuple[str, ...]
    project: str | None = None
    """The folder against which names were checked."""
    warnings: tuple[str, ...] = ()


def validate(paths: Sequence[str | Path] = (), project: Path | None = None) -> Validation:
    """Do what `rasa-convsim validate` does. Faults are raised, all at once, as `InvalidFiles`."""
    settings = [Path(each) for each in paths if Path(each).is_file() and is_conftest(Path(each))]
    scenarios = [each for each in paths if Path(each) not in settings]
    faults, found = FileErrors(), Validation(files=())
    for path in settings:
        with faults.gathering():
            read_conftest(path)
    if scenarios or not settings:
        with faults.gathering(), open_workspace(scenarios, project) as workspace:
            if project:
                workspace.project.require()
            faults.found += casting_faults(workspace.scenarios, workspace.conftest.convsim)
            _read_prompts(workspace, faults)
            found = _described(workspace)
    faults.raise_any()
    return found.model_copy(update={"files": (*map(shown, settings), *found.files)})


def _read_prompts(workspace: Workspace, faults: FileErrors) -> None:
    conftest = workspace.conftest
    names = (
        conftest.simulation.simulated_user_prompt,
        conftest.evaluation.criteria_judge_prompt,
        conftest.evaluation.metrics_judge_prompt,
        *(generator.prompt for generator in conftest.convsim.generators.values()),
    )
    for path in filter(None, map(workspace.prompt_file, names)):
        with faults.gathering():
            Prompt(path)


def _described(workspace: Workspace) -> Validation:
    project, root = workspace.project, shown(workspace.project.layout.root)
    warnings = []
    if not project.vocabulary:
        warnings.append(f"There is no Rasa project in {root}, so no name was checked; give one with --project.")
    elif unknown := [kind for kind in _KINDS if project.names(kind) is None]:
        warnings.append(
            f"The project's files do not list every {' or '.join(unknown)}, so those names were not checked."
        )
    warnings += [
        f'{shown(file.document.path)}: "{name}" {UNLISTED}.' for file in workspace.scenarios for name in file.unlisted
    ]
    return Validation(
        files=tuple(shown(file.document.path) for file in workspace.scenarios),
        project=root if project.vocabulary else None,
        warnings=tuple(warnings),
    )
