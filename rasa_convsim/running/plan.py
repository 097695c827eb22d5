"""Everything that is settled before the assistant is loaded."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timezone
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rasa_convsim.assistants import Identity, Target
from rasa_convsim.errors import UsageError
from rasa_convsim.results import Manifest, Policy, ResultsFolder, RunId, Secrets
from rasa_convsim.running.cast import Cast, make_cast
from rasa_convsim.running.options import Options
from rasa_convsim.scenario import ScenarioFile, Settings, Workspace, is_folder_name


@dataclass(frozen=True)
class Plan:
    """Which runs to make, with whom, and where their results go. Its paths are absolute."""

    workspace: Workspace
    files: Mapping[str, ScenarioFile]
    """The chosen scenarios, by slug."""
    settings: Settings
    """With the flags applied."""
    policy: Policy
    cast: Cast
    target: Target
    secrets: Secrets
    results: Path
    name: str | None

    @property
    def runs(self) -> list[RunId]:
        return [RunId(slug=slug, index=index) for slug in self.files for index in range(1, self.settings.runs + 1)]

    @property
    def needs_assistant(self) -> bool:
        """False where every scenario is skipped, so that no model is trained or loaded in vain."""
        return any(self.cast.obstacle(file.scenario) is None for file in self.files.values())

    def begin(self, identity: Identity | None) -> ResultsFolder:
        """Make the results folder and write its manifest."""
        name = self.name or datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
        folder = ResultsFolder.claim(self.results, name, exact=self.name is not None)
        manifest = Manifest(
            created=timestamp(),
            convsim_version=version("rasa-convsim"),
            seed=self.settings.seed,
            policy=self.policy,
            runs=tuple(self.runs),
            scenario_hashes={slug: _digest(file.written) for slug, file in self.files.items()},
            settings_hash=_digest([self.settings.model_dump(exclude={"parallel"}), self.cast.models]),
            model=identity.model if identity else None,
            model_id=identity.model_id if identity else None,
            rasa_version=identity.rasa_version if identity else None,
            warnings=identity.warnings if identity else (),
        )
        folder.save_manifest(manifest)
        return folder


def make_plan(workspace: Workspace, options: Options) -> Plan:
    """Combine files and flags, or raise the `UsageError` that stands in the way."""
    flags = options.model_dump(include=set(Settings.model_fields) - {"project"}, exclude_none=True)
    settings = workspace.conftest.convsim.model_copy(update=flags)
    results = (options.results or workspace.eval_folder / "results").resolve()
    if options.name is not None and not is_folder_name(options.name):
        raise UsageError(f'"{options.name}" cannot name a folder; for results somewhere else, use --results')
    if options.name is not None and (results / options.name).exists():
        raise ResultsFolder.taken(results / options.name)
    files = workspace.tagged(options.tags)
    return Plan(
        workspace=workspace,
        files={file.slug: file for file in files},
        settings=settings,
        policy=Policy(
            strict=settings.strict, assertions_only=options.assertions_only, offline_only=options.user == "offline"
        ),
        cast=make_cast(workspace, files, options),
        target=Target(
            model=options.model.resolve() if options.model else None,
            train=options.train,
            turn_timeout=settings.turn_timeout,
            show_logs=options.verbose,
        ),
        secrets=Secrets(workspace.conftest.model_dump()),
        results=results,
        name=options.name,
    )


def timestamp() -> str:
    """Now, as Rasa's results write it."""
    return datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
