"""The tools: each is a few lines in front of the Python API."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Any

from rasa_convsim.api.explore import ExploreOptions, explore_async
from rasa_convsim.api.pin import PinOptions, PinResult, pin_async
from rasa_convsim.api.reporting import compare
from rasa_convsim.api.suites import Listener, run_async
from rasa_convsim.api.talk import talk
from rasa_convsim.api.validate import validate
from rasa_convsim.errors import InvalidFiles, UsageError, shown
from rasa_convsim.integrations.mcp import arguments, replies
from rasa_convsim.integrations.mcp.description import Description, describe
from rasa_convsim.integrations.mcp.site import Site
from rasa_convsim.results import RunResult, read_result
from rasa_convsim.running import Notice, Options, Progress
from rasa_convsim.running.environments import TargetOptions
from rasa_convsim.scenario import is_folder_name, open_settings, open_workspace
from rasa_convsim.values import Record


@dataclass(frozen=True)
class Tool:
    """What a tool takes, does and answers."""

    takes: type[arguments.Arguments]
    work: Callable[[Site, Any, Listener], Awaitable[Record]] | None
    """None for the tool that waits for another's work."""
    gives: type[Record]
    read_only: bool = False
    overlaps: bool = False
    """It reads results only, so it need not wait for a call that holds the environment or the assistant."""


async def _list(site: Site, _: arguments.ListScenarios, tell: Listener) -> replies.Listing:
    with open_workspace(site.scenarios(()), site.target.project, check_names=False, may_be_empty=True) as workspace:
        listed = (
            replies.Listed(slug=f.slug, name=f.scenario.name, tags=f.scenario.tags, file=shown(f.document.path))
            for f in workspace.scenarios
        )
        return replies.Listing(scenarios=tuple(listed))


async def _validate(site: Site, given: arguments.ValidateScenario, tell: Listener) -> replies.Validated:
    try:
        found = validate(site.scenarios([given.scenario_path] if given.scenario_path else []), site.target.project)
    except InvalidFiles as invalid:
        faults = (replies.FileFault(file=shown(f.path), line=f.line, message=f.message) for f in invalid.faults)
        return replies.Validated(passed=False, faults=tuple(faults))
    return replies.Validated(passed=True, warnings=(*found.warnings, *_other_domain(site, given.domain_folder)))


def _other_domain(site: Site, folder: str | None) -> list[str]:
    if folder is None:
        return []
    with open_settings([], site.target.project) as workspace:
        domain = workspace.project.layout.domain
    if domain and domain.is_relative_to(site.path(folder)):
        return []
    return [f'Names were checked against {shown(domain) if domain else "no domain"}, not against "{folder}".']


async def _describe(site: Site, given: arguments.DescribeProject, tell: Listener) -> Description:
    with open_settings([], site.target.project) as workspace:
        workspace.project.require()
        return describe(workspace.project, given.matching or "")


async def _talk(site: Site, given: arguments.TalkToAssistant, tell: Listener) -> replies.Talked:
    heard = _Notices(tell)
    held = await talk(TargetOptions(**site.flags(given.rasa_server_url)), given.messages, heard)
    return replies.talked(held, heard.messages)


async def _evaluate(site: Site, given: arguments.EvaluateAgent, tell: Listener) -> replies.Evaluation:
    scenarios = tuple(site.scenarios(given.scenario_paths))
    results = site.eval_folder(scenarios) / "results"
    options = Options(
        **site.flags(given.rasa_server_url) | given.model_dump(include={"tags", "seed", "train", "user"}),
        scenarios=scenarios,
        runs=given.run_count,
        parallel=given.parallelism,
        name=given.experiment_timestamp and _free_name(results, given.experiment_timestamp),
        assertions_only=given.assertions_only,
        baseline=site.results(given.baseline) if given.baseline else None,
    )
    return replies.evaluation(await run_async(options, on_progress=tell), all_events=given.show_tracker_events)


def _free_name(results: Path, name: str) -> str:
    """Agents that know Rasa's tool give several calls one name, and results are never overwritten."""
    if not is_folder_name(name):
        raise UsageError(f'experiment_timestamp names a folder, which "{name}" cannot; try 2026-01-31_09-15-00')
    names = chain([name], (f"{name}_{number}" for number in count(2)))
    return next(each for each in names if not os.path.lexists(results / each))


async def _read(site: Site, given: arguments.ReadRun, tell: Listener) -> replies.Reading:
    path = site.results(given.run_file)
    if not (path.is_file() and path.match("run_*.json")):
        raise UsageError(f'"{given.run_file}" is not a run\'s JSON; name one such as eval/results/NAME/SLUG/run_1.json')
    return replies.reading(read_result(path, RunResult))


async def _compare(site: Site, given: arguments.CompareResults, tell: Listener) -> replies.Comparison:
    return replies.comparison(await asyncio.to_thread(compare, *map(site.results, (given.before, given.after))))


async def _pin(site: Site, given: arguments.PinRun, tell: Listener) -> PinResult:
    options = PinOptions(**site.flags(), run=site.results(given.run_file), out=site.path(given.out), check=given.check)
    heard = _Notices(tell)
    pinned = await pin_async(options, on_progress=heard)
    return pinned.model_copy(update={"notes": (*heard.messages, *pinned.notes)})


async def _explore(site: Site, given: arguments.ExploreAgent, tell: Listener) -> replies.Explored:
    options = ExploreOptions(**site.flags(), out=site.path(given.out), runs=given.run_count, seed=given.seed)
    heard = _Notices(tell)
    return replies.explored(await explore_async(options, on_progress=heard), heard.messages)


class _Notices:
    """Keeps warnings, such as of a stale model, for the reply: an agent never sees progress."""

    def __init__(self, tell: Listener) -> None:
        self._tell = tell
        self.messages: list[str] = []

    def __call__(self, progress: Progress) -> None:
        if isinstance(progress, Notice):
            self.messages.append(progress.message)
        self._tell(progress)


TOOLS = {
    "list_scenarios": Tool(arguments.ListScenarios, _list, replies.Listing, read_only=True),
    "validate_scenario": Tool(arguments.ValidateScenario, _validate, replies.Validated, read_only=True),
    "describe_project": Tool(arguments.DescribeProject, _describe, Description, read_only=True),
    "talk_to_assistant": Tool(arguments.TalkToAssistant, _talk, replies.Talked),
    "evaluate_agent": Tool(arguments.EvaluateAgent, _evaluate, replies.Evaluation),
    "read_run": Tool(arguments.ReadRun, _read, replies.Reading, read_only=True, overlaps=True),
    "compare_results": Tool(arguments.CompareResults, _compare, replies.Comparison, read_only=True, overlaps=True),
    "pin_run": Tool(arguments.PinRun, _pin, PinResult),
    "explore_agent": Tool(arguments.ExploreAgent, _explore, replies.Explored),
    "wait_for_result": Tool(arguments.WaitForResult, None, replies.Awaited, read_only=True),
}
