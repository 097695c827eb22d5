"""Findings as scenario files, and conversations as ordinary results."""

from collections.abc import Collection, Sequence
from contextlib import suppress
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
from rasa_convsim.gate.coverage import inventory
from rasa_convsim.reports import save_suite
from rasa_convsim.results import Manifest, Policy, RunId, ScenarioNotes, Secrets, timestamp
from rasa_convsim.results.exploration import Exploration
from rasa_convsim.running.destination import Destination
from rasa_convsim.running.plan import identified
from rasa_convsim.running.run import Job, assess
from rasa_convsim.scenario import Variant


def save_finding(found: Confirmed, folder: Path, taken: Collection[str], secrets: Secrets) -> Path:
    """Its file: a new one, unless an earlier exploration left the very same scenario there."""
    suspicion = found.suspicion
    caveats = "" if found.every_seed else " It does not show with every seed, so test it with several --runs."
    if any(act.source == "today" for act in suspicion.trace.acts):
        caveats += " Its date was counted from the day of the search, so it may have to be renewed."
    comment = fill(secrets.hidden(suspicion.message) + caveats, 110)
    draft = replace(found.script.hiding(secrets), comment=comment)
    # Hidden, so that testing the folder passes over what a project may intend.
    folder = folder if suspicion.certain else folder / ".review"
    for path in sorted(folder.glob(f"{suspicion.kind}_*.yml")):
        with suppress(InvalidFiles):
            if read_yaml(path).data == {"scenario": draft.written}:
                return path
    draft.write(path := free_path(folder, f"{suspicion.kind} {suspicion.subject}", taken))
    return path


async def save_results(
    explorer: Explorer, destination: Destination, findings: Sequence[tuple[Confirmed, Path]], exploration: Exploration
) -> Path | None:
    """The folder, with its summaries and its HTML report; none if there is no conversation to show."""
    context, secrets, project = explorer.context, explorer.context.secrets, explorer.scope.project
    runs = [found.run.model_copy(update={"scenario_slug": path.stem}) for found, path in findings]
    # With these, the report's coverage is that of the whole exploration.
    for index, (trace, played) in enumerate(explorer.firsts, 1):
        head, lines = {"name": "Conversations that reached something new"}, tuple(Line(act.text) for act in trace.acts)
        file = ScenarioDraft(head, lines, slug=SLUG).file(context.assistant_setup.workspace)
        job = Job(RunId(slug=SLUG, index=index), file, Variant(file.scenario), trace.seed)
        with context.providers.metered(job.run) as meter:
            runs.append(await assess(context, job, played, meter))
    if not runs:
        return None
    manifest = Manifest(
        created=timestamp(),
        convsim_version=version("rasa-convsim"),
        seed=explorer.seed,
        policy=Policy(),
        runs=tuple(run.id for run in runs),
        filtered=True,
        scenario_hashes={run.scenario_slug: "" for run in runs},
        scenarios={path.stem: ScenarioNotes(name=found.suspicion.name, file=shown(path)) for found, path in findings},
        inventory=inventory(project),
        initial_values=secrets.hidden_in_data(project.domain.initial_values),
        exploration=exploration,
        settings_hash="",
    )
    with destination.opened(identified(manifest, explorer.assistant.identity, secrets)) as folder:
        save_suite(folder, runs, exploration.duration_s)
    return folder.path
