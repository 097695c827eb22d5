"""The project that a server works in, and may not leave."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rasa_convsim.errors import UsageError
from rasa_convsim.running.environments import TargetOptions, chosen_environment, target_of
from rasa_convsim.scenario import open_settings
from rasa_convsim.scenario.discovery import find_eval_folder, find_scenarios, results_path

_LOCAL_ONLY = {"model", "rasa_python", "actions", "keep_warm"}


@dataclass(frozen=True)
class Site:
    """The folder that holds `eval/`, which is the current one, and the flags that choose the assistant."""

    root: Path
    target: TargetOptions

    def path(self, given: str | Path) -> Path:
        """Where the path leads, once links are followed."""
        try:
            path = (self.root / given).resolve()
            path.exists()
        except (OSError, RuntimeError, ValueError):
            raise UsageError(f"{str(given)!r:.200} is not a usable path; give one relative to {self.root}") from None
        if not path.is_relative_to(self.root):
            raise UsageError(f'"{given}" leads outside the project; give a path inside {self.root}')
        return path

    def results(self, given: str) -> Path:
        """The same for results, whose path may also begin with their name in `eval/results`."""
        self.path(given)
        return self.path(results_path(Path(given), self.eval_folder()))

    def eval_folder(self, near: Sequence[str] = ()) -> Path:
        """The `eval/` that a call would use, which is looked for above the root too."""
        folder = find_eval_folder(near, self.target.project)
        if not folder.is_relative_to(self.root):
            raise UsageError(f"{folder} is outside {self.root}; give `rasa-convsim mcp` its folder as --root")
        return folder

    def scenarios(self, wanted: Sequence[str]) -> Sequence[str]:
        """The same paths and slugs, once it is known that every file that they stand for is inside."""
        for each in wanted:
            self.path(each)
        for file in find_scenarios(wanted, self.eval_folder(wanted), may_be_empty=True):
            self.path(file)
        return wanted

    def project(self) -> Path:
        """The assistant's folder, as the settings now have it."""
        with open_settings([], self.target.project) as workspace:
            return workspace.project.layout.root

    def flags(self, url: str | None = None) -> dict[str, Any]:
        """The options that choose the assistant, which stays loaded in a process of its own unless it is a server."""
        if url:
            self._refuse_to_send_credentials_to(url)
        if url := url or self.target.url:
            return self._on_server(url)
        return {**self.target.model_dump(), "keep_warm": True}

    def _on_server(self, url: str) -> dict[str, Any]:
        return {**self.target.model_dump(exclude=_LOCAL_ONLY), "url": url}

    def _refuse_to_send_credentials_to(self, url: str) -> None:
        """A caller names the URL, and text that it has read may have told it which."""
        with open_settings([], self.target.project) as workspace:
            environment = chosen_environment(workspace.conftest.convsim, self.target.env)
            server = target_of(environment, TargetOptions(**self._on_server(url)), workspace.root).server
        own = (self.target.url or environment.url or "").rstrip("/")
        if server and (server.token or server.jwt or server.jwt_secret or server.headers) and server.url != own:
            raise UsageError(
                "credentials are set, and go only to the server named by `rasa-convsim mcp --url` or --env"
            )
