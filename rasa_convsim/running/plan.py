"""Which runs a suite makes, and where their results go."""

import hashlib
import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

from rasa_convsim.assistants import Identity
from rasa_convsim.errors import UsageError, shown
from rasa_convsim.gate import read_baseline
from rasa_convsim.gate.coverage import inventory
from rasa_convsim.results import (
    Manifest,
    Policy,
    Repeat,
    ResultsFolder,
    RunId,
    ScenarioNotes,
    Secrets,
    Shard,
    timestamp,
)
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.destination import Destination
from rasa_convsim.running.options import Options
from rasa_convsim.running.run import Job
from rasa_convsim.running.selection import last_failed, read_shard, shard_of
from rasa_convsim.running.sources import read_sources, responses_in
from rasa_convsim.scenario import GateSettings, ScenarioFile, Settings, Variant, Workspace, variants_of

_NO_BEARING_ON_RUNS = {"name", "type", "tags", "known_failure"}
"""Keys of a scenario that can change without making it another test."""
_NO_BEARING_ON_RESULTS = {"parallel", "workers", "keep_warm_minutes", "shortcuts", "max_cost", "prices"}
"""Settings that may change before a suite is resumed, as a spending cap must."""


@dataclass(frozen=True)
class Plan:
    """All that is settled before the assistant is loaded. Its paths are absolute."""

    context: RunContext
    cases: Mapping[tuple[str, str], tuple[ScenarioFile, Variant]]
    """By slug and variant."""
    settings: Settings
    """With the flags applied."""
    draft: Manifest
    """The manifest, but for what only the loaded assistant can tell."""
    destination: Destination
    baseline: ResultsFolder | None

    @property
    def needs_assistant(self) -> bool:
        """False where every scenario is skipped, so that no model is trained or loaded in vain."""
        return any(
            self.context.obstacle(self.cases[run.slug, run.variant][1].scenario) is None for run in self.draft.runs
        )

    def job(self, run: RunId) -> Job:
        return Job(run, *self.cases[run.slug, run.variant], run.seed(self.settings.seed))

    def manifest(self, identity: Identity | None) -> Manifest:
        return identified(self.draft, identity, self.context.secrets) if identity else self.draft


def identified(draft: Manifest, identity: Identity, secrets: Secrets) -> Manifest:
    """The manifest, with what only the loaded assistant can tell."""
    steady = identity.uses_llm is False
    sources = draft.sources
    if identity.url:
        responses = responses_in(identity.domain or {}) or sources.responses
        sources = sources.model_copy(update={"digests": {}, "responses": responses})
    learnt = {
        "sources": secrets.hidden_in(sources),
        "model": identity.model,
        "model_id": identity.model_id,
        "code_hash": identity.code_hash,
        "url": identity.url,
        "rasa_version": identity.rasa_version,
        "warnings": (*draft.warnings, *map(secrets.hidden, identity.warnings)),
        "scenarios": {
            slug: notes.model_copy(update={"deterministic": notes.deterministic and steady})
            for slug, notes in draft.scenarios.items()
        },
    }
    return draft.model_copy(update=learnt)


def make_plan(workspace: Workspace, options: Options) -> Plan:
    """Combine files and flags, or raise the `UsageError` that stands in the way."""
    if options.fail_on_change and not options.baseline:
        raise UsageError("--fail-on-change needs earlier results to compare with; add --baseline")
    flags = options.model_dump(include=set(GateSettings.model_fields), exclude_none=True)
    settings = workspace.conftest.convsim.model_copy(update=flags)
    results = options.results or workspace.eval_folder / "results"
    mend = "delete that folder to make them again, choose another --name, or add --resume"
    destination = Destination.of(results, options.name, options.resume, if_taken=mend)
    files, warnings = _chosen(workspace, options, destination.parent)
    cases = {(file.slug, each.name): (file, each) for file in files for each in variants_of(file.scenario)}
    indices = range(1, settings.runs + 1)
    suite = tuple(RunId(slug=slug, variant=variant, index=index) for slug, variant in cases for index in indices)
    own: Collection[str] = [file.slug for file in files]
    shard = None
    if options.shard:
        index, count = read_shard(options.shard)
        own, shard = set(shard_of(list(own), index, count)), Shard(index=index, count=count, suite=suite)
    context = RunContext.of(workspace, files, options)
    draft = Manifest(
        created=timestamp(),
        convsim_version=version("rasa-convsim"),
        seed=settings.seed,
        policy=_policy(settings, options),
        runs=tuple(run for run in suite if run.slug in own),
        shard=shard,
        filtered=options.filtered,
        inventory=inventory(workspace.project),
        initial_values=context.secrets.hidden_in_data(workspace.project.domain.initial_values),
        flags=context.secrets.hidden_in(Repeat.of(options.model_dump())),
        scenario_hashes={file.slug: scenario_hash(file) for file in files},
        scenarios={file.slug: _notes(file, context, settings, options) for file in files},
        settings_hash=_digest(
            [
                settings.model_dump(mode="json", exclude=_NO_BEARING_ON_RESULTS, exclude_defaults=True),
                context.providers.models,
            ]
        ),
        sources=context.secrets.hidden_in(read_sources(workspace.project)),
        masks=settings.replay_masks,
        baseline=read_baseline(options.baseline) if options.baseline else None,
        warnings=warnings,
    )
    destination.check(draft)
    baseline = ResultsFolder(options.baseline.resolve()) if options.baseline else None
    return Plan(context, cases, settings, draft, destination, baseline)


def _chosen(workspace: Workspace, options: Options, results: Path) -> tuple[list[ScenarioFile], tuple[str, ...]]:
    files = workspace.tagged(options.tags)
    if not options.last_failed:
        return files, ()
    if failed := last_failed([file.slug for file in files], results):
        return [file for file in files if file.slug in failed], ()
    return files, (f"No failure is on record in {shown(results)}, so --last-failed runs every scenario.",)


def _policy(settings: Settings, options: Options) -> Policy:
    return Policy(
        strict=settings.strict,
        assertions_only=options.assertions_only,
        offline_only=options.user == "offline",
        min_pass_rate=settings.min_pass_rate,
        # A project's minimum is meant for its whole suite.
        min_coverage=options.min_coverage if options.filtered else settings.min_coverage,
        # The exact test assumes that the size of each round of runs was fixed beforehand.
        stop_early=settings.stop_early and options.baseline is None,
        fail_on_change=options.fail_on_change,
    )


def _notes(file: ScenarioFile, context: RunContext, settings: Settings, options: Options) -> ScenarioNotes:
    scenario, known = file.scenario, file.scenario.known_failure
    judged = context.judge_runner.judge is not None and context.judge_runner.is_needed(scenario)
    user, models = context.users.kind_of_user(scenario), context.providers.models
    shared = {"detectors", "judge"} if judged else {"detectors"}
    standing = settings.model_dump(mode="json", include=shared, exclude_defaults=True)
    conditions = {
        "user": models.get("simulation", user) if user == "llm" else user or "nobody",
        "judge": models["evaluation"] if judged else "nobody",
        "settings": _digest(standing),
    }
    seeded_user = user in ("scripted", "offline") and not any(step.generator for step in scenario.steps)
    replayed = options.replay is not None and (judged or user == "llm")
    return ScenarioNotes(
        name=scenario.name,
        file=shown(file.document.path),
        deterministic=(seeded_user or user == "llm") if replayed else (seeded_user and not judged),
        # A recording holds no answers for further runs.
        extendable=options.baseline is not None and not replayed,
        known_failure=known.reason if known else None,
        known_checks=known.checks if known else (),
        conditions=conditions,
    )


def scenario_hash(file: ScenarioFile) -> str:
    """It changes when the file comes to test something else."""
    return _digest({key: value for key, value in file.written.items() if key not in _NO_BEARING_ON_RUNS})


def _digest(data: Any) -> str:
    # YAML may mix numbers and texts as keys, which cannot be sorted until JSON has made them all texts.
    data = json.loads(json.dumps(data))
    return hashlib.sha256(json.dumps(data, sort_keys=True).encode()).hexdigest()[:16]
