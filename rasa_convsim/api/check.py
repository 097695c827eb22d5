"""Checking a saved conversation."""

import time
from importlib.metadata import version
from pathlib import Path
from typing import cast

from rasa_convsim.checks.tools import tools_meant_to_fail
from rasa_convsim.errors import UsageError, suggestion
from rasa_convsim.reports import save_suite
from rasa_convsim.results import Ending, Manifest, Policy, RunId, RunResult, Secrets, SuiteResult, timestamp
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running.assistant_setup import AssistantSetup
from rasa_convsim.running.checking import Checker
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.destination import Destination
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.running.judging import JudgeRunner
from rasa_convsim.running.options import RunOptions
from rasa_convsim.running.plan import scenario_hash
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.running.providers import Providers
from rasa_convsim.running.run import Job, assess
from rasa_convsim.running.saved import mismatches, read_saved, with_steps
from rasa_convsim.running.user_factory import UserFactory
from rasa_convsim.scenario import ScenarioFile, Variant, Workspace, open_workspace, variants_of
from rasa_convsim.scenario.discovery import find_eval_folder
from rasa_convsim.values import UserInput


class CheckOptions(UserInput):
    """The arguments of `rasa-convsim check`."""

    scenario: str | Path
    tracker: Path
    project: Path | None = None
    variant: str | None = None
    judge_model: str | None = None
    assertions_only: bool = False
    strict: bool | None = None
    name: str | None = None
    results: Path | None = None


def check(options: CheckOptions) -> SuiteResult:
    """Do what `rasa-convsim check` does, and print nothing."""
    return run_interruptibly(check_async(options))


async def check_async(options: CheckOptions) -> SuiteResult:
    """`check`, for callers that already have an event loop."""
    began = time.perf_counter()
    with (
        open_workspace([options.scenario], options.project, check_names=_has_project(options)) as workspace,
        Secrets(configuration(workspace)).kept_from_errors(),
    ):
        if len(workspace.scenarios) > 1:
            raise UsageError(f'"{options.scenario}" names {len(workspace.scenarios)} scenarios; check takes one')
        [file] = workspace.scenarios
        made_to_fail = {each.action for each in file.scenario.setup.failing_actions}
        saved = read_saved(options.tracker, made_to_fail | tools_meant_to_fail(file.scenario))
        destination = Destination.of(options.results or workspace.eval_folder / "results", options.name, False)
        variant = _variant(file, options.variant, saved.variant)
        job = Job(RunId(slug=file.slug, variant=variant.name, index=1), file, variant, 0, saved.conversation_id)
        context, played = _context(workspace, variant, options), with_steps(saved.played, variant.scenario)
        manifest = Manifest(
            created=timestamp(),
            convsim_version=version("rasa-convsim"),
            seed=0,
            policy=Policy(strict=context.strict, assertions_only=options.assertions_only),
            runs=(job.run,),
            filtered=True,
            scenario_hashes={file.slug: scenario_hash(file)},
            initial_values=context.secrets.hidden_in_data(workspace.project.domain.initial_values),
            settings_hash="",
            warnings=tuple(map(context.secrets.hidden, mismatches(played, variant.scenario))),
        )
        destination.check(manifest)
        result = await _assessed(context, job, played)
    with destination.opened(manifest) as folder:
        return save_suite(folder, [result], time.perf_counter() - began)


def _has_project(options: CheckOptions) -> bool:
    """A scenario from elsewhere need not be about the assistant in the current folder."""
    path = Path(options.scenario).resolve()
    return bool(options.project) or not path.is_file() or path.is_relative_to(find_eval_folder([path], None).parent)


def _variant(file: ScenarioFile, asked: str | None, saved: str | None) -> Variant:
    variants = {each.name: each for each in variants_of(file.scenario)}
    if asked is None and len(variants) == 1:
        return next(iter(variants.values()))
    name = asked or saved or ""
    if name not in variants:
        raise UsageError(
            f"say with --variant which variant of {file.slug} this is; {suggestion(name, filter(None, variants))}"
        )
    return variants[name]


def _context(workspace: Workspace, variant: Variant, options: CheckOptions) -> RunContext:
    flags = RunOptions(judge_model=options.judge_model, assertions_only=options.assertions_only)
    providers = Providers(workspace.conftest, flags)
    return RunContext(
        # Nothing is played, so there need be no assistant.
        assistant_setup=cast(AssistantSetup, None),
        users=UserFactory(workspace, None),
        checker=Checker(workspace),
        judge_runner=JudgeRunner.of(workspace, [variant.scenario], flags, providers),
        providers=providers,
        secrets=Secrets(configuration(workspace)),
        strict=workspace.conftest.convsim.strict if options.strict is None else options.strict,
    )


async def _assessed(context: RunContext, job: Job, played: PlayedConversation) -> RunResult:
    scenario = job.variant.scenario
    unjudged = context.judge_runner.judge is None and context.judge_runner.is_needed(scenario)
    if unjudged and not context.checker.has_checks(scenario) and not played.cut_short:
        why = "its only checks are criteria, and nothing judges them; set evaluation.llm, or add assertions"
        played = PlayedConversation(Ending(reason="no_judge", detail=why), played.conversation, events=played.events)
    with context.providers.metered(job.run) as meter:
        result = await assess(context, job, played, meter)
    return result.model_copy(update={"user": None})
