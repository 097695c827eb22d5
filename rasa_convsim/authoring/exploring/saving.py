"""Findings as scenario files, and conversations as ordinary results."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path
from textwrap import fill

from rasa_convsim.authoring.draft import Line, ScenarioDraft
from rasa_convsim.authoring.exploring.confirming import Confirmed
from rasa_convsim.authoring.exploring.explorer import Explorer
from rasa_convsim.authoring.talking import SLUG
from rasa_convsim.authoring.writing import free_path
from rasa_convsim.errors import InvalidFiles, shown
from rasa_convsim.files import read_yaml
from rasa_convsim.gate import summarise
from rasa_convsim.gate.coverage import inventory
from rasa_convsim.reports import write_run_report, write_suite_reports
from rasa_convsim.results import Manifest, Policy, RunId, RunResult, ScenarioNotes, Secrets, timestamp
from rasa_convsim.results.exploration import Exploration
from rasa_convsim.running.destination import Destination
from rasa_convsim.running.run import Job, assess
from rasa_convsim.scenario import Variant
from rasa_convsim.scenario.exploring import Exploring


def save_finding(found: Confirmed, folder: Path, taken: Collection[str], secrets: Secrets) -> Path:
    """Its file: a new one, unless an earlier exploration left the very same scenario there."""
    suspicion = found.suspicion
    caveats = "" if found.every_seed else " It does not show with every seed, so test it with several --runs."
    if any(act.source == "today" for act in suspicion.trace.acts):
        caveats += " Its date was counted from the day of the search, so it may have to be renewed."
    hidden = secrets.hidden_in(Exploring(**found.script.head["setup"]))
    head = {**found.script.head, "setup": hidden.model_dump(mode="json", exclude_defaults=True)}
    comment = fill(secrets.hidden(suspicion.message) + caveats, 110)
    draft = replace(found.script.hiding(secrets), head=head, comment=comment)
    # Hidden, so that testing the folder passes over what a project may intend.
    folder = folder if suspicion.certain else folder / ".review"
    for path in sorted(folder.glob(f"{suspicion.kind}_*.yml")):
        if _holds(path, {"scenario": draft.written}):
            return path
    draft.write(path := free_path(folder, f"{suspicion.kind} {suspicion.subject}", taken))
    return path


def _holds(path: Path, data: object) -> bool:
    try:
        return bool(read_yaml(path).data == data)
    except InvalidFiles:
        return False


async def coverage_runs(explorer: Explorer) -> list[RunResult]:
    """The conversations that reached something new, so that the report's coverage is that of the whole exploration."""
    context, runs = explorer.context, []
    for index, (trace, played) in enumerate((each for each in explorer.firsts if each[0].acts), 1):
        head = {"name": "Conversations that reached something new"}
        file = ScenarioDraft(head, tuple(Line(act.text) for act in trace.acts), slug=SLUG).file(
            context.assistant_setup.workspace
        )
        job = Job(RunId(slug=SLUG, index=index), file, Variant(file.scenario), trace.seed)
        with context.providers.metered(job.run) as meter:
            runs.append(await assess(context, job, played, meter))
    return runs


def save_results(
    explorer: Explorer,
    destination: Destination,
    findings: Sequence[tuple[Confirmed, Path]],
    others: Sequence[RunResult],
    exploration: Exploration,
) -> Path:
    """The folder, with its summaries and its HTML report."""
    runs = [*(found.run.model_copy(update={"scenario_slug": path.stem}) for found, path in findings), *others]
    notes = {path.stem: ScenarioNotes(name=found.suspicion.name, file=shown(path)) for found, path in findings}
    identity = explorer.assistant.identity
    manifest = Manifest(
        created=timestamp(),
        convsim_version=version("rasa-convsim"),
        seed=explorer.seed,
        policy=Policy(),
        runs=tuple(run.id for run in runs),
        filtered=True,
        scenario_hashes={run.scenario_slug: "" for run in runs},
        scenarios=notes,
        inventory=inventory(explorer.scope.project),
        initial_values=explorer.context.secrets.hidden_in_data(explorer.scope.project.domain.initial_values),
        exploration=exploration,
        settings_hash="",
        model=identity.model,
        model_id=identity.model_id,
        code_hash=identity.code_hash,
        rasa_version=identity.rasa_version,
        warnings=tuple(identity.warnings),
    )
    with destination.opened(manifest) as folder:
        for run in runs:
            write_run_report(folder, run)
            folder.save_run(run)
        suite = summarise(folder, exploration.duration_s)
        folder.save_summary(suite)
        write_suite_reports(folder, suite)
    return folder.path
