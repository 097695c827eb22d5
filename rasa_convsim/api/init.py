"""Writing a project's first `eval/`."""

import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Literal

from rasa_convsim.authoring.starting import Draft, Omission, Survey, conftest_text, first_suite
from rasa_convsim.authoring.writing import free_path, write_new, write_scenario
from rasa_convsim.errors import UsageError, shown
from rasa_convsim.project import YAML_SUFFIXES, Project, files_under
from rasa_convsim.scenario.discovery import conftest_in, find_eval_folder
from rasa_convsim.scenario.settings import read_conftest
from rasa_convsim.values import Record


class Unfinished(Record):
    """A scenario in `eval/drafts`, where `test` does not look unless told to."""

    file: str
    needs: str


class Initialised(Record):
    """What was written, and what was not."""

    format_version: Literal[1] = 1
    passed: Literal[True] = True
    exit_code: Literal[0] = 0
    project: str
    conftest: str | None
    """None if there was one already."""
    scenarios: tuple[str, ...]
    drafts: tuple[Unfinished, ...]
    kept: tuple[str, ...]
    """Files that were there, and so were not written."""
    not_written: tuple[Omission, ...]
    custom_actions: tuple[str, ...]
    """Unless stubbed, these really run."""
    warnings: tuple[str, ...]
    next_command: str


def init(project: Path | None = None) -> Initialised:
    """Do what `rasa-convsim init` does. No file is ever changed."""
    folder, root = _places(project)
    found = Project.read(root)
    found.require()
    survey = Survey.of(found)
    suite = first_suite(survey)
    drafts = [each for each in suite if isinstance(each, Draft)]
    omissions = tuple(dict.fromkeys(each for each in suite if isinstance(each, Omission)))
    if not drafts:
        reasons = "".join(f"\n  {each.subject}: {each.reason}" for each in omissions)
        raise UsageError(f"{shown(root)} has no form, flow, skill, rule or story to write a scenario from{reasons}")
    for place in (folder, folder / "scenarios", folder / "drafts"):
        if (place.exists() or place.is_symlink()) and not place.is_dir():
            raise UsageError(f"{shown(place)} is not a folder, and is never overwritten; move it away")
    settings = conftest_in(folder)
    warnings = tuple(_warnings(survey, settings))
    new, kept = _placed(drafts, folder)
    if not settings:
        write_new(folder / "conftest.yml", conftest_text(survey.custom_actions))
    for path, draft in new.items():
        needs = f"\nIt needs {draft.needs}.\nThen move it to eval/scenarios." if draft.needs else ""
        write_scenario(path, draft.scenario, draft.comment + needs)
    nearby = find_eval_folder((), None) == folder
    return Initialised(
        project=shown(root),
        conftest=None if settings else shown(folder / "conftest.yml"),
        scenarios=tuple(shown(path) for path, draft in new.items() if not draft.needs),
        drafts=tuple(Unfinished(file=shown(path), needs=draft.needs) for path, draft in new.items() if draft.needs),
        kept=tuple(map(shown, [*filter(None, [settings]), *kept])),
        not_written=omissions,
        custom_actions=tuple(survey.custom_actions),
        warnings=warnings,
        next_command="rasa-convsim test"
        + ("" if nearby else f" --project {shlex.quote(shown(root))}")
        + ("" if any(root.glob("models/*.tar.gz")) else " --train"),
    )


def _places(project: Path | None) -> tuple[Path, Path]:
    """The `eval/` to write to, and the project. One that is nearby counts only if it is for this project."""
    folder, here = find_eval_folder((), project), Path.cwd()
    settings = conftest_in(folder)
    named = read_conftest(settings).convsim.project if settings else None
    its_own = (folder.parent / (named or "")).resolve()
    root = project.resolve() if project else here if Project.read(here).vocabulary else its_own
    return (folder if root == its_own else root / "eval"), root


def _placed(drafts: Sequence[Draft], folder: Path) -> tuple[dict[Path, Draft], list[Path]]:
    """A file for each draft, but for those whose name is taken, wherever that file has been moved to since."""
    places = [place for name in ("scenarios", "drafts") if (place := folder / name).is_dir()]
    files = (file for place in places for file in files_under(place) if file.suffix.lower() in YAML_SUFFIXES)
    existing = {file.stem.casefold(): file for file in files}
    named: dict[str, Draft] = {}
    for draft in drafts:
        # Named as if the folder were empty, so that a second `init` comes to the same names.
        named[free_path(folder / ".empty", draft.title, named).stem] = draft
    new = {
        folder / ("drafts" if draft.needs else "scenarios") / f"{slug}.yml": draft
        for slug, draft in named.items()
        if slug.casefold() not in existing
    }
    return new, [existing[slug.casefold()] for slug in named if slug.casefold() in existing]


def _warnings(survey: Survey, settings: Path | None) -> Iterator[str]:
    if settings and not read_conftest(settings).convsim.strict:
        yield f'{shown(settings)} is not strict; add "strict: true" under "convsim".'
    if survey.has("Duckling"):
        yield "The pipeline calls a Duckling server, which must be running for the scenarios to pass."
