"""Putting saved conversations on a Rasa server, so that its Inspector can show them."""

from dataclasses import dataclass

from rasa_convsim.assistants.inspector import inspector_of
from rasa_convsim.errors import UsageError
from rasa_convsim.results import ResultsFolder
from rasa_convsim.running.environments import TargetOptions, chosen_environment, target_of
from rasa_convsim.scenario import open_settings


@dataclass(frozen=True)
class Uploaded:
    """How many conversations went where, and why the runs got no links if they got none."""

    count: int
    url: str
    why_no_links: str | None


async def upload(folder: ResultsFolder, options: TargetOptions) -> Uploaded:
    """Upload each run that has events, and note its link in the run's file."""
    with open_settings([folder.path], None) as workspace:
        target = target_of(chosen_environment(workspace.conftest.convsim, options.env), options, workspace.root)
    if target.server is None:
        raise UsageError("--upload needs a server; give --url, or --env with an environment that has one")
    manifest, count = folder.manifest(), 0
    if manifest.url == target.server.url:
        raise UsageError(f"these conversations took place on {manifest.url}, so there is nothing to upload")
    async with inspector_of(target.server, target.turn_timeout) as inspector:
        for run in (run for run in folder.runs(manifest) if run.events):
            await inspector.upload(run.conversation_id, run.events)
            count += 1
            if link := inspector.link(run.conversation_id):
                folder.save_run(run.model_copy(update={"rasa_inspector_url": link}))
        return Uploaded(count, target.server.url, inspector.why_no_page)
