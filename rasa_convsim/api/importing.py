"""Importing tests and conversations."""

from collections.abc import Sequence
from pathlib import Path

from rasa_convsim.authoring.draft import ScenarioDraft
from rasa_convsim.authoring.importing.behaviours import read_behaviours
from rasa_convsim.authoring.importing.drafts import Reading
from rasa_convsim.authoring.importing.exports import Saved, read_export
from rasa_convsim.authoring.importing.fetching import fetch
from rasa_convsim.authoring.importing.formats import format_of, read_rasa_tests, sources_in
from rasa_convsim.authoring.importing.personal import Pseudonymiser
from rasa_convsim.authoring.importing.recorded import RecordedConversation
from rasa_convsim.authoring.importing.retelling import retell
from rasa_convsim.authoring.importing.saving import Imported, PartlyImported, not_yet_imported, save, slugs_in
from rasa_convsim.authoring.writing import free_paths
from rasa_convsim.errors import FileErrors, UsageError, shown
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running.environments import TargetOptions, chosen_environment, target_of
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.scenario import Workspace
from rasa_convsim.scenario.workspace import open_settings
from rasa_convsim.values import Many, UserInput


class ImportOptions(UserInput):
    """The arguments of `rasa-convsim import`."""

    files: Many[Path] = ()
    out: Path | None = None
    """By default `eval/scenarios`."""
    project: Path | None = None
    simulate: bool = False
    keep_personal_data: bool = False
    conversations: Many[str] = ()
    """Ids on the server that `url` or `env` names."""
    url: str | None = None
    env: str | None = None
    token: str | None = None
    jwt: str | None = None
    jwt_secret: str | None = None


def import_scenarios(options: ImportOptions) -> Imported:
    """Do what `rasa-convsim import` does, and print nothing. Faulty tests raise, once the others are written."""
    return run_interruptibly(import_scenarios_async(options))


async def import_scenarios_async(options: ImportOptions) -> Imported:
    """`import_scenarios`, for callers that already have an event loop."""
    if not options.files and not options.conversations:
        raise UsageError("name the files to import, or give --conversation and --url")
    with open_settings([options.out] if options.out else [], options.project) as workspace:
        if options.project:
            workspace.project.require()
        reader = _Reader(workspace, options)
        reader.read(await _fetched(workspace, options))
        if not reader.drafts:
            reader.faults.raise_any()
            raise UsageError("\n".join(["there is nothing to import", *reader.left_out]))
        folder = (options.out or workspace.eval_folder / "scenarios").resolve()
        new = not_yet_imported(reader.drafts, folder)
        paths = free_paths(folder, (draft.head["name"] for draft in new), slugs_in(workspace))
        written = save(dict(zip(paths, new, strict=True)), reader.project)
    if again := len(reader.drafts) - len(new):
        reader.left_out.append(f"imported before, unchanged in {shown(folder)}, and not written again: {again}")
    imported = Imported(
        scenarios=written,
        left_out=tuple(reader.left_out),
        replaced=reader.pseudonymiser.counts if reader.pseudonymiser else {},
        names_checked=reader.project is not None,
    )
    if reader.faults.found:
        raise PartlyImported(reader.faults.found, imported)
    return imported


class _Reader:
    def __init__(self, workspace: Workspace, options: ImportOptions) -> None:
        self._options = options
        self._settings = configuration(workspace), options.model_dump()
        self.project = workspace.project if workspace.project.vocabulary else None
        self.pseudonymiser = None if options.keep_personal_data else Pseudonymiser()
        self.drafts: list[ScenarioDraft] = []
        self.left_out: list[str] = []
        self.faults = FileErrors()

    def read(self, fetched: Sequence[Saved]) -> None:
        """Read everything. A fault costs only the test, or the file, that has it."""
        sources, others = sources_in(self._options.files)
        self.left_out += [f"{shown(path)}: holds no tests or conversations" for path in others]
        for path in sources:
            with self.faults.gathering():
                self._read(path)
        self._retell(fetched)

    def _read(self, path: Path) -> None:
        if (kind := format_of(path)) == "json":
            self._retell(read_export(path))
            return
        self._take(path, read_behaviours(path) if kind == "table" else read_rasa_tests(path, self.project))
        if kind == "yaml" and self._options.simulate:
            self.left_out.append(f"{shown(path)}: --simulate applies to conversations only, so its tests are scripts")

    def _retell(self, conversations: Sequence[Saved]) -> None:
        for saved in conversations:
            with self.faults.gathering():
                past = RecordedConversation.of(saved).without_secrets(*self._settings)
                reading = retell(past, self.project, self.pseudonymiser, simulate=self._options.simulate)
                self._take(saved.source, reading)

    def _take(self, path: Path, reading: Reading) -> None:
        self.faults.found += reading.faults
        for draft in reading.drafts:
            with self.faults.gathering():
                draft.validated(self.project)
                self.drafts.append(draft)
        self.left_out += [f"{shown(path)}: {note}" for note in reading.left_out]


async def _fetched(workspace: Workspace, options: ImportOptions) -> list[Saved]:
    flags = TargetOptions(**options.model_dump(include={"url", "env", "token", "jwt", "jwt_secret"}))
    target = target_of(chosen_environment(workspace.conftest.convsim, options.env), flags, workspace.root)
    if bool(target.server) != bool(options.conversations):
        raise UsageError("--conversation and a server (--url, or --env with a url) go together; give both or neither")
    return await fetch(target.server, options.conversations, target.turn_timeout) if target.server else []
