"""Importing tests and conversations."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from rasa_convsim.authoring.draft import Batch, ScenarioDraft
from rasa_convsim.authoring.importing.conversations import ConversationReader
from rasa_convsim.authoring.importing.csv_tests import read_behaviours
from rasa_convsim.authoring.importing.drafts import Source
from rasa_convsim.authoring.importing.e2e import read_e2e
from rasa_convsim.authoring.importing.nodes import Node
from rasa_convsim.authoring.importing.personal import Pseudonymiser
from rasa_convsim.authoring.importing.saving import Imported, PartlyImported, not_yet_imported, save
from rasa_convsim.authoring.importing.stories import read_stories
from rasa_convsim.authoring.importing.trackers import SavedTracker, fetch, read_export
from rasa_convsim.authoring.writing import free_paths
from rasa_convsim.conversation.trackers import InvalidEvents
from rasa_convsim.errors import FileError, InvalidFiles, UsageError, shown
from rasa_convsim.project import YAML_SUFFIXES, files_under
from rasa_convsim.project.sections import as_map
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running.environments import TargetOptions, chosen_environment, target_of
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.scenario import Workspace
from rasa_convsim.scenario.workspace import open_settings
from rasa_convsim.values import Many, UserInput

_TABLES = (".csv", ".tsv", ".txt")
_EXPORTS = (".json", ".jsonl", ".ndjson")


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
        settings = configuration(workspace), flags.model_dump()
        self.conversations = ConversationReader(settings, Pseudonymiser(), simulate, keep_data)
        self.batch = Batch()

    @property
    def taken(self) -> list[str]:
        """The slugs that the suite has already. Results go by slug, so no other file may take one."""
        return [path.stem for path in (self._workspace.eval_folder / "scenarios").rglob("*.y*ml")]

    def source(self, path: Path) -> Source:
        return Source(path, self._workspace.project, self.batch)

    def read(self, named: Sequence[Path], fetched: Sequence[SavedTracker]) -> None:
        """Read everything. A fault costs only the test, or the file, that has it."""
        if missing := [path for path in named if not path.exists()]:
            raise UsageError(f"no file or folder {shown(missing[0])}")
        themselves = {path.resolve() for path in named}
        for path in dict.fromkeys(file.resolve() for each in named for file in files_under(each)):
            with self.batch.faults.gathering():
                self._read_file(self.source(path), is_named=path in themselves)
        self._read_trackers(fetched, self.source(Path("server")))

    def save(self, drafts: Mapping[Path, ScenarioDraft]) -> Imported:
        """Write each draft to its path."""
        return Imported(
            scenarios=tuple(save(draft, path) for path, draft in drafts.items()),
            left_out=tuple(self.batch.left_out),
            replaced={} if self.conversations.keep_personal_data else self.conversations.pseudonymiser.counts,
            names_checked=bool(self._workspace.project.vocabulary),
        )

    def _read_file(self, source: Source, *, is_named: bool) -> None:
        """A file that holds no tests is a fault if it was named, and worth a note if it was found in a folder."""
        path, suffix = source.path, source.path.suffix.lower()
        file = Node.read(path) if suffix in YAML_SUFFIXES else None
        if suffix in _EXPORTS:
            self._read_trackers(read_export(path), source)
        elif suffix in _TABLES and (is_named or suffix != ".txt"):
            read_behaviours(source)
        elif file and any(map(as_map(file.value).get, ("test_cases", "stories"))):
            read = read_e2e if file["test_cases"].value else read_stories
            read(file, source)
            if self.conversations.simulate:
                source.leave_out("--simulate applies to conversations only, so its tests are scripts")
        elif is_named and file:
            raise file.refusal('this file has nothing under "test_cases" or "stories", so there is nothing to import')
        elif is_named:
            suffixes = ", ".join((*_TABLES, *YAML_SUFFIXES, *_EXPORTS))
            raise InvalidFiles([FileError(path, None, f"cannot be imported; save it as one of {suffixes}")])
        elif path.stem.lower() != "conftest":
            source.leave_out("holds no tests or conversations")

    def _read_trackers(self, trackers: Sequence[SavedTracker], source: Source) -> None:
        for saved in trackers:
            origin = f"conversation {saved.sender}" if saved.sender else f"line {saved.line}"
            try:
                self.conversations.add(saved.turns(), source, f"{source.path.name}, {origin}", saved.line)
            except InvalidEvents as error:
                self.batch.faults.found.append(FileError(source.path, saved.line, str(error)))


async def _fetched(workspace: Workspace, options: ImportOptions) -> list[SavedTracker]:
    flags = TargetOptions(**options.model_dump(include={"url", "env", "token", "jwt", "jwt_secret"}))
    target = target_of(chosen_environment(workspace.conftest.convsim, options.env), flags, workspace.root)
    if bool(target.server) != bool(options.conversations):
        raise UsageError("--conversation and a server (--url, or --env with a url) go together; give both or neither")
    return await fetch(target.server, options.conversations, target.turn_timeout) if target.server else []
