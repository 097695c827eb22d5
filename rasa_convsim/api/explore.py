"""Looking for faults with no scenario and no LLM."""

import math
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic import ValidationError

from rasa_convsim.authoring.draft import Line, ScenarioDraft
from rasa_convsim.authoring.exploring.campaign import explore_all
from rasa_convsim.authoring.exploring.confirming import Confirmed, confirm_all
from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.exploring.findings import MENDS
from rasa_convsim.authoring.exploring.saving import save_finding, save_results
from rasa_convsim.authoring.exploring.scope import Scope
from rasa_convsim.authoring.writing import require_writable
from rasa_convsim.errors import InvalidFiles, UsageError, shown, suggestion
from rasa_convsim.gate.coverage import coverage_of, inventory, shortfall
from rasa_convsim.project import Project, files_under
from rasa_convsim.results import Repeat, Secrets
from rasa_convsim.results.exploration import Discovery, Exploration, Tried
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running import Notice, Progress, Status
from rasa_convsim.running.assistant_setup import AssistantSetup, TargetOptions
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.destination import Destination
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.running.options import RunOptions
from rasa_convsim.scenario import Scenario, Settings, Workspace
from rasa_convsim.scenario.exploring import Exploring
from rasa_convsim.scenario.gated import PassRate
from rasa_convsim.scenario.workspace import open_settings
from rasa_convsim.users.rng import Rng
from rasa_convsim.values import Count, Many

Listener = Callable[[Progress], None]

_RUNS_OF_UNSTEADY = 10


class ExploreOptions(TargetOptions):
    """The flags of `rasa-convsim explore`."""

    out: Path | None = None
    """Where findings are saved; by default `eval/findings/`."""
    runs: Count | None = None
    seconds: Count | None = None
    seed: int | None = None
    ignore: Many[str] = ()
    min_coverage: PassRate | None = None
    allow_server: bool = False
    name: str | None = None
    results: Path | None = None


def explore(options: ExploreOptions | None = None, *, on_progress: Listener | None = None) -> Exploration:
    """Do what `rasa-convsim explore` does, and print nothing. Findings are a result; bad usage raises."""
    return run_interruptibly(explore_async(options, on_progress=on_progress))


async def explore_async(options: ExploreOptions | None = None, *, on_progress: Listener | None = None) -> Exploration:
    """`explore`, for callers that already have an event loop."""
    options, tell = options or ExploreOptions(), on_progress or (lambda _: None)
    with (
        open_settings([], options.project) as workspace,
        Secrets(configuration(workspace), options.model_dump()).kept_from_errors(),
    ):
        project, settings = workspace.project, workspace.conftest.convsim
        context = _context(workspace, options)
        scope = Scope(project, checked_settings(settings.explore, project))
        ignore, out = _ignored(settings, options), (options.out or workspace.eval_folder / "findings").resolve()
        require_writable(out)
        destination = Destination.of(options.results or workspace.eval_folder / "results", options.name)
        start, seed = start_of(workspace), settings.seed if options.seed is None else options.seed
        if real := real_actions(context.assistant_setup):
            tell(Notice(f"These actions will really run, also with odd values: {', '.join(real)}."))
        async with context.assistant_setup.connect(lambda line: tell(Status(line))) as assistant:
            for warning in assistant.identity.warnings:
                tell(Notice(warning))
            began, (runs, seconds) = time.perf_counter(), _budget(options, scope.settings)
            explorer = Explorer(
                context, assistant, start, seed, runs, scope=scope, rng=Rng(seed), deadline=began + seconds
            )
            await explore_all(explorer, lambda line: tell(Status(line)))
            tell(Status("Confirming"))
            confirmed = await confirm_all(explorer, ignore)
            duration_s = time.perf_counter() - began
        taken = [path.stem for path in files_under(workspace.eval_folder / "scenarios")]
        saved = [(each, save_finding(each, out, taken, context.secrets)) for each in confirmed]
        found = context.secrets.hidden_in(_result(explorer, saved, options, duration_s))
        folder = await save_results(explorer, destination, saved, found)
        return found.model_copy(update={"results_dir": folder and context.secrets.hidden(shown(folder))})


def _budget(options: ExploreOptions, settings: Exploring) -> tuple[int, float]:
    """The most conversations and seconds. A time lifts the default count, but not one that was asked for."""
    seconds = options.seconds or settings.seconds
    by_time = seconds and "runs" not in settings.model_fields_set
    return options.runs or (sys.maxsize if by_time else settings.runs), seconds or math.inf


def _context(workspace: Workspace, options: ExploreOptions) -> RunContext:
    flags = options.model_dump(include=set(TargetOptions.model_fields))
    context = RunContext.of(workspace, [], RunOptions(**flags, user="offline", assertions_only=True, strict=False))
    if context.assistant_setup.target.server and not options.allow_server:
        raise UsageError(
            "explore holds hundreds of conversations and finishes every task, also with odd values, and a server "
            "runs its real actions for each. If this one may be used so, add --allow-server"
        )
    workspace.project.require()
    return context


def checked_settings(settings: Exploring, project: Project) -> Exploring:
    """A misspelt name under `avoid` would let the very thing run that was to be kept away from."""
    named = (("avoid", ("intent", "flow")), ("facts", ("slot", "response", "action")), ("openings", ("flow", "intent")))
    for key, kinds in named:
        known = {name for kind in kinds for name in project.names(kind) or ()}
        for name in (name for name in getattr(settings, key) if name not in known):
            what = " or ".join(kinds)
            raise UsageError(f'explore.{key} in conftest.yml names "{name}", no {what}; {suggestion(name, known)}')
    return settings


def _ignored(settings: Settings, options: ExploreOptions) -> set[str]:
    try:
        flagged = Exploring(ignore=options.ignore).ignore
    except ValidationError as error:
        raise UsageError(f"--ignore: {error.errors()[0]['msg'].removeprefix('Value error, ')}") from None
    switched_off = (name for name, severity in settings.detectors if severity == "off")
    return {*flagged, *settings.explore.ignore, *switched_off}


def start_of(workspace: Workspace) -> Scenario:
    """A scenario with the setup from which every conversation begins."""
    head = {"name": "Explore", "setup": workspace.conftest.convsim.explore.setup}
    try:
        return ScenarioDraft(head, (Line("/session_start"),)).file(workspace).scenario
    except InvalidFiles as invalid:
        raise UsageError(f"explore.initial_slots in conftest.yml: {invalid.faults[0].message}") from None


def real_actions(assistant_setup: AssistantSetup) -> list[str]:
    """The project's custom actions for which no stub stands in."""
    if assistant_setup.target.stubs_only:
        return []
    return sorted(assistant_setup.workspace.project.domain.custom_actions.difference(assistant_setup.stubs))


def _result(
    explorer: Explorer, saved: Sequence[tuple[Confirmed, Path]], options: ExploreOptions, duration_s: float
) -> Exploration:
    coverage = coverage_of(inventory(explorer.scope.project), explorer.reached)
    short = shortfall(coverage, options.min_coverage)
    if not (explorer.turns or explorer.errors):
        explorer.gaps.append("Everything: no rule, story, flow or entry of explore.openings says what a user could say")
    idle = not explorer.turns or (explorer.tasks and not any(task.finished for task in explorer.tasks))
    repeat = Repeat.of(options.model_dump())
    graded = [(found.suspicion.certain, _discovery(found, path, repeat, explorer.scope)) for found, path in saved]
    findings = tuple(each for certain, each in graded if certain)
    # Coverage that an outage cut short is not the assistant's failure.
    exit_code = 1 if findings else 3 if explorer.errors or idle else 1 if short else 0
    kinds = sorted({*+explorer.tried, *+explorer.untried})
    return Exploration(
        passed=exit_code == 0,
        exit_code=exit_code,
        seed=explorer.seed,
        tasks=tuple(explorer.tasks),
        findings=findings,
        review=tuple(each for certain, each in graded if not certain),
        tried=tuple(Tried(kind=kind, tried=explorer.tried[kind], left=explorer.untried[kind]) for kind in kinds),
        accepted_edge_values=tuple(sorted(explorer.edges.values(), key=lambda each: (each.slot, each.edge))),
        not_exercised=tuple(dict.fromkeys(explorer.gaps)),
        unconfirmed=tuple(explorer.unconfirmed),
        ignored=tuple(dict.fromkeys(explorer.ignored)),
        errors=tuple(dict.fromkeys(explorer.errors)),
        coverage=coverage,
        coverage_shortfall=short,
        real_actions=tuple(real_actions(explorer.context.assistant_setup)),
        conversations=explorer.conversations,
        replays=explorer.replays,
        turns=explorer.turns,
        duration_s=round(duration_s, 1),
        results_dir=None,
    )


def _discovery(found: Confirmed, path: Path, repeat: Repeat, scope: Scope) -> Discovery:
    first = found.suspicion
    names = (name for each in (first, *found.sightings) for name in (each.subject, *each.behind))
    sources = (line for name in dict.fromkeys(names) for line in scope.sources.of(name))
    raised = first.raised_at and f"{shown(scope.project.layout.root / first.raised_at)} (where it is raised)"
    return Discovery(
        kind=first.kind,
        subject=first.subject,
        message=first.message,
        scenario_file=shown(path),
        command=repeat.test(shown(path), 1 if found.every_seed else _RUNS_OF_UNSTEADY),
        steps=tuple(line.text for line in found.script.lines),
        sightings=len(found.sightings),
        every_seed=found.every_seed,
        places=tuple(dict.fromkeys(each.place for each in found.sightings)),
        sources=(raised,) if raised else tuple(sources),
        mend=first.mend or MENDS.get(first.cause) or MENDS[first.kind],
    )
