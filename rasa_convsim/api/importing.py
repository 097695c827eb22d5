"""Importing tests and conversations."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rasa_convsim.authoring.draft import Batch, ScenarioDraft
from rasa_convsim.authoring.importing.conversations import add_conversation
from rasa_convsim.authoring.importing.csv_tests import read_behaviours
from rasa_convsim.authoring.importing.exports import SavedTracker, read_export
from rasa_convsim.authoring.importing.fetching import fetch
from rasa_convsim.authoring.importing.formats import format_of, read_rasa_tests, sources_in
from rasa_convsim.authoring.importing.personal import Pseudonymiser
from rasa_convsim.authoring.importing.recorded import RecordedConversation
from rasa_convsim.authoring.importing.saving import Imported, PartlyImported, not_yet_imported, save
from rasa_convsim.authoring.writing import free_paths
from rasa_convsim.errors import UsageError, shown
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
        importer = Importer(workspace, options, simulate=options.simulate, keep_data=options.keep_personal_data)
        importer.read(options.files, await _fetched(workspace, options))
        batch = importer.batch
        if not batch.drafts:
            batch.faults.raise_any()
            raise UsageError("\n".join(["there is nothing to import", *batch.left_out]))
        folder = (options.out or workspace.eval_folder / "scenarios").resolve()
        new = not_yet_imported(batch.drafts, folder)
        if again := len(batch.drafts) - len(new):
            batch.left_out.append(f"imported before, unchanged in {shown(folder)}, and not written again: {again}")
        paths = free_paths(folder, (draft.head["name"] for draft in new), importer.taken)
        imported = importer.save(dict(zip(paths, new, strict=True)))
    if batch.faults.found:
        raise PartlyImported(batch.faults.found, imported)
    return imported


class Importer:
    """Makes scenarios of tests and conversations, for `import` and for `chat`."""

    def __init__(self, workspace: Workspace, flags: UserInput, *, simulate: bool, keep_data: bool) -> None:
        self._workspace = workspace
        self._settings = configuration(workspace), flags.model_dump()
        self._simulate = simulate
        self._pseudonymiser = None if keep_data else Pseudonymiser()
        self.batch = Batch()

    @property
    def taken(self) -> list[str]:
        """The slugs that the suite has already. Results go by slug, so no other file may take one."""
        return [path.stem for path in (self._workspace.eval_folder / "scenarios").rglob("*.y*ml")]

    def read(self, files: Sequence[Path], fetched: Sequence[SavedTracker]) -> None:
        """Read everything. A fault costs only the test, or the file, that has it."""
        sources, others = sources_in(files)
        self.batch.left_out += [f"{shown(path)}: holds no tests or conversations" for path in others]
        for path in sources:
            with self._reading(path) as batch:
                self._read_file(path, batch)
        for saved in fetched:
            with self._reading(saved.source) as batch:
                self.add(RecordedConversation.of(saved), batch)

    def add(self, recorded: RecordedConversation, batch: Batch) -> None:
        """Add a conversation's scenario, without its secrets."""
        clean = recorded.without_secrets(*self._settings)
        add_conversation(clean, self._workspace.project, self._pseudonymiser, batch, simulate=self._simulate)

    def save(self, drafts: Mapping[Path, ScenarioDraft]) -> Imported:
        """Write them, all or none."""
        return Imported(
            scenarios=save(drafts, self._workspace.project),
            left_out=tuple(self.batch.left_out),
            replaced=self._pseudonymiser.counts if self._pseudonymiser else {},
            names_checked=bool(self._workspace.project.vocabulary),
        )

    def _read_file(self, path: Path, batch: Batch) -> None:
        if (kind := format_of(path)) == "json":
            for saved in read_export(path):
                with batch.faults.gathering():
                    self.add(RecordedConversation.of(saved), batch)
        elif kind == "table":
            read_behaviours(path, batch)
        else:
            read_rasa_tests(path, self._workspace.project, batch)
            if self._simulate:
                batch.left_out.append("--simulate applies to conversations only, so its tests are scripts")

    @contextmanager
    def _reading(self, path: Path) -> Iterator[Batch]:
        """A batch for one file, whose valid drafts are then kept."""
        batch = Batch(faults=self.batch.faults)
        with batch.faults.gathering():
            yield batch
        for draft in batch.drafts:
            with batch.faults.gathering():
                draft.validated(self._workspace.project)
                self.batch.drafts.append(draft)
        self.batch.left_out += [f"{shown(path)}: {note}" for note in batch.left_out]


async def _fetched(workspace: Workspace, options: ImportOptions) -> list[SavedTracker]:
    flags = TargetOptions(**options.model_dump(include={"url", "env", "token", "jwt", "jwt_secret"}))
    target = target_of(chosen_environment(workspace.conftest.convsim, options.env), flags, workspace.root)
    if bool(target.server) != bool(options.conversations):
        raise UsageError("--conversation and a server (--url, or --env with a url) go together; give both or neither")
    return await fetch(target.server, options.conversations, target.turn_timeout) if target.server else []
