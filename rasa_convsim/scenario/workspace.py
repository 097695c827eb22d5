"""Everything that a command reads before it acts: settings, project and scenarios, all checked."""

import io
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from dotenv import dotenv_values

from rasa_convsim.errors import FileErrors, UsageError, shown, suggestion
from rasa_convsim.files import read_text
from rasa_convsim.project import Project
from rasa_convsim.project.words import language_name
from rasa_convsim.scenario.discovery import conftest_in, find_eval_folder, find_scenarios
from rasa_convsim.scenario.loading import ScenarioFile, load_checks, read_scenarios, threshold_faults
from rasa_convsim.scenario.settings import Conftest, read_conftest


@dataclass(frozen=True)
class Workspace:
    """The user's files, known to be sound."""

    eval_folder: Path
    conftest: Conftest
    project: Project
    scenarios: tuple[ScenarioFile, ...]

    @property
    def root(self) -> Path:
        """The folder that holds `eval/`, to which paths in settings and scenarios are relative."""
        return self.eval_folder.parent

    @property
    def language(self) -> str | None:
        """The name of the language in which customers write, if the settings or the project give one."""
        code = self.conftest.convsim.language or self.project.config.get("language")
        # To Rasa, "xx" means several.
        return language_name(code) if isinstance(code, str) and code != "xx" else None

    def prompt_file(self, name: str | None) -> Path | None:
        """The template that a setting names, which must lie inside the project."""
        path = None if name is None else (self.root / name).resolve()
        if path and not path.is_relative_to(self.root.resolve()):
            raise UsageError(f'the prompt "{name}" is outside the project; move it into {shown(self.root)}')
        return path

    def with_domain(self, domain: Mapping[str, Any]) -> "Workspace":
        """With a server's domain in place of the project that is not here, or the faults that it shows."""
        project, faults = self.project.with_domain(domain), FileErrors()
        scenarios = read_scenarios([file.document.path for file in self.scenarios], project, faults)
        faults.raise_any()
        return replace(self, project=project, scenarios=tuple(scenarios))

    def tagged(self, tags: Sequence[str]) -> list[ScenarioFile]:
        """The scenarios with any of the tags, or all where none is given. A scenario's `type` counts as a tag."""
        by_file = [(file, {*file.scenario.tags, *filter(None, [file.scenario.type])}) for file in self.scenarios]
        used = {tag for _, own in by_file for tag in own}
        if unused := [tag for tag in tags if tag not in used]:
            raise UsageError(f'no scenario has the tag "{unused[0]}"; {suggestion(unused[0], used)}')
        return [file for file, own in by_file if not tags or own & set(tags)]


@contextmanager
def open_workspace(
    wanted: Sequence[str | Path], project_folder: Path | None, *, check_names: bool = True, may_be_empty: bool = False
) -> Iterator[Workspace]:
    """Read all files or raise all their faults. The project's `.env` is in force inside the block."""
    eval_folder = find_eval_folder(wanted, project_folder)
    paths = find_scenarios(wanted, eval_folder, may_be_empty=may_be_empty)
    with _opened(eval_folder, project_folder, paths, check_names) as workspace:
        yield workspace


def open_settings(near: Sequence[Path], project_folder: Path | None) -> AbstractContextManager[Workspace]:
    """Only the settings and the project, for commands that play no scenario file and must not be stopped by one."""
    return _opened(find_eval_folder(near, project_folder), project_folder, [], check_names=False)


@contextmanager
def _opened(
    eval_folder: Path, project_folder: Path | None, paths: Sequence[Path], check_names: bool
) -> Iterator[Workspace]:
    faults = FileErrors()
    conftest, project = Conftest(), None
    with ExitStack() as environment:
        environment.enter_context(_dotenv(eval_folder.parent))
        with faults.gathering():
            if path := conftest_in(eval_folder):
                conftest = read_conftest(path)
        settings_read = not faults.found
        # Faulty settings leave the project's place unknown, unless a flag gives it.
        if project_folder or not faults.found:
            root = project_folder or eval_folder.parent / (conftest.convsim.project or "")
            with faults.gathering():
                environment.enter_context(_dotenv(root))
                project = Project.read(root)
        scenarios = read_scenarios(paths, project if check_names else None, faults)
        faults.found += [fault for file in scenarios for fault in load_checks(file, eval_folder.parent)]
        faults.found += [fault for file in scenarios if settings_read for fault in threshold_faults(file, conftest)]
        faults.raise_any()
        assert project is not None
        yield Workspace(eval_folder, conftest, project, tuple(scenarios))


@contextmanager
def _dotenv(folder: Path) -> Iterator[None]:
    path = folder / ".env"
    values = dotenv_values(stream=io.StringIO(read_text(path))) if path.is_file() else {}
    added = {name: value for name, value in values.items() if value is not None and name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            os.environ.pop(name, None)
