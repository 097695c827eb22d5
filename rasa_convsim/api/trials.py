"""Playing each scenario that `generate` wrote once, to see whether it holds."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rasa_convsim.api.explore import real_actions
from rasa_convsim.api.suites import Listener, run_suite
from rasa_convsim.errors import ConvsimError, FileErrors
from rasa_convsim.llm import Meter
from rasa_convsim.results import Finding, ScenarioResult
from rasa_convsim.running import Notice, Options
from rasa_convsim.running.assistant_setup import AssistantSetup
from rasa_convsim.scenario import ScenarioFile, Workspace
from rasa_convsim.scenario.loading import read_scenarios
from rasa_convsim.values import Record

_WORST_FIRST = ("failed", "exhausted", "invalid", "error", "skipped", "passed")


class Trial(Record):
    """What came of playing one draft."""

    file: str
    outcome: Literal["passed", "failed", "invalid", "not_played"]
    """`invalid`: the customer could not be played as written. `not_played` includes a run that an outage cut short."""
    reason: str | None = None
    crashed: bool = False
    warnings: tuple[str, ...] = ()
    unjudged_criteria: int = 0
    inspector_url: str | None = None


async def play_drafts(
    workspace: Workspace, paths: Sequence[Path], options: Options, meter: Meter, tell: Listener
) -> list[Trial]:
    """A trial for each file, in order. What keeps them from being played is their `reason`, and is not raised."""
    trials: dict[str, Trial] = {}
    try:
        faults = FileErrors()
        files = read_scenarios(paths, workspace.project, faults)
        faults.raise_any()
        tell(Notice(_effects(AssistantSetup.of(workspace, options))))
        cap = options.max_cost or workspace.conftest.convsim.max_cost
        for user, group in _by_user(files, options.user).items():
            left = cap and cap - (meter.total.cost_usd or 0)
            if left is not None and left <= 0:
                raise ConvsimError("the spending cap is reached; raise --max-cost")
            flags = {
                "scenarios": tuple(file.document.path for file in group),
                "user": user,
                "runs": 1,
                "max_cost": left,
                "train": options.train and not trials,
                # One level down, where --last-failed, --resume and `report` do not take them for the latest suite.
                "results": workspace.eval_folder / "results" / "generate",
            }
            suite = await run_suite(replace(workspace, scenarios=tuple(group)), options.model_copy(update=flags), tell)
            meter.add(suite.usage)
            trials |= {each.slug: _trial(each) for each in suite.scenarios if each.runs}
        reason = "the runs were stopped before its turn"
    except ConvsimError as error:
        reason = str(error)
    return [trials.get(path.stem) or Trial(file=str(path), outcome="not_played", reason=reason) for path in paths]


def _by_user(files: Sequence[ScenarioFile], user: str | None) -> dict[str, list[ScenarioFile]]:
    """By default the offline user plays what it can: that is free, and only it shows what `user:` data lacks."""
    groups: dict[str, list[ScenarioFile]] = {"offline": [], "llm": []}
    for file in files:
        groups[user or ("offline" if file.scenario.user else "llm")].append(file)
    return {user: group for user, group in groups.items() if group}


def _effects(setup: AssistantSetup) -> str:
    if setup.target.server:
        return f"Each draft is now played once on {setup.target.server.url}, whose actions really run."
    if real := real_actions(setup):
        return (
            f"Each draft is now played once, and these actions can really run: {', '.join(real)}. "
            'With "--actions stubs" none runs, and with --no-play nothing is played.'
        )
    return "Each draft is now played once."


def _trial(result: ScenarioResult) -> Trial:
    run = min(result.runs, key=lambda run: _WORST_FIRST.index(run.outcome))
    outcomes = {"exhausted": "failed", "error": "not_played", "skipped": "not_played"}
    return Trial(
        file=result.file or result.slug,
        outcome=outcomes.get(run.outcome, run.outcome),
        reason=_described(run.failures[0]) if run.failures else run.reason,
        crashed=any(failure.is_crash for each in result.runs for failure in each.failures),
        warnings=tuple(map(_described, run.warnings)),
        unjudged_criteria=run.unjudged_criteria,
        inspector_url=None if run.outcome == "skipped" else run.inspector_url,
    )


def _described(finding: Finding) -> str:
    understood = f"; it understood {finding.understood}" if finding.understood else ""
    return f"{finding.check}: {finding.message}{understood}"
