"""Which runs a suite makes, and where their results go."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rasa_convsim.assistants import Identity
from rasa_convsim.errors import UsageError
from rasa_convsim.results import Manifest, Policy, ResultsFolder, RunId, timestamp
from rasa_convsim.running.options import Options
from rasa_convsim.running.run import Job
from rasa_convsim.running.stage import Stage
from rasa_convsim.scenario import GateSettings, ScenarioFile, Settings, Variant, Workspace, is_folder_name, variants_of


@dataclass(frozen=True)
class Plan:
    """All that is settled before the assistant is loaded. Its paths are absolute."""

    stage: Stage
    cases: Mapping[tuple[str, str], tuple[ScenarioFile, Variant]]
    """By slug and variant."""
    settings: Settings
    """With the flags applied."""
    policy: Policy
    results: Path
    name: str | None

    @property
    def runs(self) -> list[RunId]:
        indices = range(1, self.settings.runs + 1)
        return [RunId(slug=slug, variant=variant, index=index) for slug, variant in self.cases for index in indices]

    @property
    def needs_assistant(self) -> bool:
        """False where every scenario is skipped, so that no model is trained or loaded in vain."""
        return any(self.stage.obstacle(variant.scenario) is None for _, variant in self.cases.values())

    def job(self, run: RunId) -> Job:
        return Job(run, *self.cases[run.slug, run.variant], run.seed(self.settings.seed))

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
            scenario_hashes={file.slug: _digest(file.written) for file, _ in self.cases.values()},
            settings_hash=_digest(
                [self.settings.model_dump(mode="json", exclude={"parallel"}), self.stage.providers.models]
            ),
            model=identity.model if identity else None,
            model_id=identity.model_id if identity else None,
            rasa_version=identity.rasa_version if identity else None,
            warnings=identity.warnings if identity else (),
        )
        folder.save_manifest(manifest)
        return folder


def make_plan(workspace: Workspace, options: Options) -> Plan:
    """Combine files and flags, or raise the `UsageError` that stands in the way."""
    flags = options.model_dump(include=set(GateSettings.model_fields), exclude_none=True)
    settings = workspace.conftest.convsim.model_copy(update=flags)
    results = (options.results or workspace.eval_folder / "results").resolve()
    if options.name is not None and not is_folder_name(options.name):
        raise UsageError(f'"{options.name}" cannot name a folder; for results somewhere else, use --results')
    if options.name is not None and (results / options.name).exists():
        raise ResultsFolder.taken(results / options.name)
    files = workspace.tagged(options.tags)
    return Plan(
        stage=Stage.of(workspace, files, options),
        cases={(file.slug, variant.name): (file, variant) for file in files for variant in variants_of(file.scenario)},
        settings=settings,
        policy=Policy(
            strict=settings.strict, assertions_only=options.assertions_only, offline_only=options.user == "offline"
        ),
        results=results,
        name=options.name,
    )


def _digest(data: Any) -> str:
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
