"""Writing a project's first `eval/`."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rasa_convsim.api.explore import checked_settings, real_actions, start_of
from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.starting.playing import PlayedSuite, played_suite
from rasa_convsim.authoring.starting.settings import conftest_text
from rasa_convsim.authoring.starting.steps import Omission
from rasa_convsim.authoring.starting.suite import first_suite
from rasa_convsim.authoring.talking import Talker
from rasa_convsim.authoring.writing import require_writable, write_new
from rasa_convsim.errors import UsageError, shown
from rasa_convsim.project import YAML_SUFFIXES, Project, files_under
from rasa_convsim.results import Secrets
from rasa_convsim.results.exploration import TaskOutcome
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running import Notice, Progress, Status
from rasa_convsim.running.assistant_setup import TargetOptions
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.running.options import RunOptions
from rasa_convsim.scenario import open_settings
from rasa_convsim.scenario.discovery import conftest_in, find_eval_folder
from rasa_convsim.scenario.settings import read_conftest
from rasa_convsim.values import Record

Listener = Callable[[Progress], None]


class Unfinished(Record):
    """A scenario in `eval/drafts`, where `test` does not look unless told to."""

    file: str
    needs: str


class Failing(Record):
    """A scenario that failed when it was tried, although the assistant understood every message."""

    file: str
    message: str


class Initialised(Record):
    """What was written, and what was not."""

    format_version: Literal[1] = 1
    passed: Literal[True] = True
    exit_code: Literal[0] = 0
    project: str
    played: bool = False
    tasks: tuple[TaskOutcome, ...] = ()
    conftest: str | None
    """None if there was one already."""
    scenarios: tuple[str, ...]
    failing: tuple[Failing, ...] = ()
    drafts: tuple[Unfinished, ...]
    kept: tuple[str, ...]
    """Files that were there, and so were not written."""
    not_written: tuple[Omission, ...]
    custom_actions: tuple[str, ...]
    """Unless stubbed, these really run."""
    can_be_stubbed: bool = True
    """False for Mantle's tools."""
    warnings: tuple[str, ...]
    next_command: str


def init(
    project: Path | None = None,
    *,
    play: bool | Callable[[Sequence[str]], bool] = False,
    target: TargetOptions | None = None,
    on_progress: Listener | None = None,
) -> Initialised:
    """Do what `rasa-convsim init` does. No file is ever changed.

    With `play` it first talks to the assistant, whose actions really run; a function is given their names, and decides.
    """
    folder, root = _places(project)
    found = Project.read(root)
    found.require()
    for place in (folder, folder / "scenarios", folder / "drafts"):
        if (place.exists() or place.is_symlink()) and not place.is_dir():
            raise UsageError(f"{shown(place)} is not a folder, and is never overwritten; move it away")
    actions, settings = sorted(found.domain.custom_actions or found.names("tool") or ()), conftest_in(folder)
    if plays := (bool(found.stories.written or found.domain.flows) and play(actions) if callable(play) else play):
        require_writable(folder)
        outcome = run_interruptibly(_play(folder, root, target or TargetOptions(), on_progress or (lambda _: None)))
    else:
        outcome = PlayedSuite(first_suite(found), (), {})
    drafts = [each for each in outcome.suite if isinstance(each, ScenarioDraft)]
    omissions = tuple(dict.fromkeys(each for each in outcome.suite if isinstance(each, Omission)))
    if not drafts:
        reasons = "".join(f"\n  {each.subject}: {each.reason}" for each in omissions)
        raise UsageError(f"{shown(root)} has no form, flow, skill, rule or story to write a scenario from{reasons}")
    warnings = tuple(_warnings(found, settings))
    new, kept = _placed(drafts, folder)
    if not settings:
        write_new(folder / "conftest.yml", conftest_text([] if found.layout.is_mantle else actions))
    for path, draft in new.items():
        needs = f"\nIt needs {draft.needs}.\nThen move it to eval/scenarios." if draft.needs else ""
        replace(draft, comment=draft.comment + needs).write(path)
    nearby, failing = find_eval_folder((), None) == folder, outcome.failing
    return Initialised(
        project=shown(root),
        played=plays,
        tasks=outcome.tasks,
        conftest=None if settings else shown(folder / "conftest.yml"),
        scenarios=tuple(shown(path) for path, draft in new.items() if not draft.needs),
        failing=tuple(Failing(file=shown(path), message=failing[path.stem]) for path in new if path.stem in failing),
        drafts=tuple(Unfinished(file=shown(path), needs=draft.needs) for path, draft in new.items() if draft.needs),
        kept=tuple(map(shown, [*filter(None, [settings]), *kept])),
        not_written=omissions,
        custom_actions=tuple(actions),
        can_be_stubbed=not found.layout.is_mantle,
        warnings=warnings,
        next_command="rasa-convsim test"
        + ("" if nearby else f" --project {shlex.quote(shown(root))}")
        + ("" if any(root.glob("models/*.tar.gz")) else " --train"),
    )


async def _play(folder: Path, root: Path, target: TargetOptions, tell: Listener) -> PlayedSuite:
    with (
        open_settings([folder], root) as workspace,
        Secrets(configuration(workspace), target.model_dump()).kept_from_errors(),
    ):
        settings = workspace.conftest.convsim
        checked_settings(settings.explore, workspace.project)
        options = RunOptions(**target.model_dump(), user="offline", assertions_only=True, strict=True)
        context, start = RunContext.of(workspace, [], options), start_of(workspace)
        if real := real_actions(context.assistant_setup):
            tell(Notice(f"These actions will really run: {', '.join(real)}."))
        async with context.assistant_setup.connect(lambda line: tell(Status(line))) as assistant:
            for warning in assistant.identity.warnings:
                tell(Notice(warning))
            talker = Talker(context, assistant, start, settings.seed, settings.explore.runs)
            return (await played_suite(talker, lambda line: tell(Status(line)))).hiding(context.secrets)


def _places(project: Path | None) -> tuple[Path, Path]:
    """The `eval/` to write to, and the project. One that is nearby counts only if it is for this project."""
    folder, here = find_eval_folder((), project), Path.cwd()
    settings = conftest_in(folder)
    named = read_conftest(settings).convsim.project if settings else None
    its_own = (folder.parent / (named or "")).resolve()
    root = project.resolve() if project else here if Project.read(here).vocabulary else its_own
    return (folder if root == its_own else root / "eval"), root


def _placed(drafts: Sequence[ScenarioDraft], folder: Path) -> tuple[dict[Path, ScenarioDraft], list[Path]]:
    """A file for each draft, but for those whose name is taken, wherever that file has been moved to since."""
    places = [place for name in ("scenarios", "drafts") if (place := folder / name).is_dir()]
    files = (file for place in places for file in files_under(place) if file.suffix.lower() in YAML_SUFFIXES)
    existing = {file.stem.casefold(): file for file in files}
    fresh = (draft for draft in drafts if draft.slug.casefold() not in existing)
    new = {folder / ("drafts" if draft.needs else "scenarios") / f"{draft.slug}.yml": draft for draft in fresh}
    return new, [existing[draft.slug.casefold()] for draft in drafts if draft.slug.casefold() in existing]


def _warnings(project: Project, settings: Path | None) -> Iterator[str]:
    if settings and not read_conftest(settings).convsim.strict:
        yield f'{shown(settings)} is not strict; add "strict: true" under "convsim".'
    if any("Duckling" in name for name in project.components()):
        yield "The pipeline calls a Duckling server, which must be running for the scenarios to pass."
    if project.layout.is_mantle or project.domain.flows:
        yield "Under a Developer licence Rasa Pro sends its telemetry, and that cannot be switched off."
