"""A workspace for commands that play no scenario file, and so must not be stopped by one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rasa_convsim.project import Project
from rasa_convsim.scenario import Conftest, Workspace
from rasa_convsim.scenario.discovery import conftest_in, find_eval_folder
from rasa_convsim.scenario.settings import read_conftest
from rasa_convsim.scenario.workspace import _dotenv


@contextmanager
def open_premises(near: Sequence[Path], project_folder: Path | None) -> Iterator[Workspace]:
    """The settings and the project, found as for scenarios at these paths. `.env` is in force inside the block."""
    eval_folder = find_eval_folder(near, project_folder)
    with _dotenv(eval_folder.parent):
        path = conftest_in(eval_folder)
        conftest = read_conftest(path) if path else Conftest()
        root = project_folder or eval_folder.parent / (conftest.convsim.project or "")
        with _dotenv(root):
            yield Workspace(eval_folder, conftest, Project.read(root), ())
