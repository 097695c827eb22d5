"""Having an LLM write scenarios."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

from rasa_convsim.api.suites import Listener
from rasa_convsim.api.trials import Trial, play_drafts
from rasa_convsim.authoring.draft import Batch, ScenarioDraft
from rasa_convsim.authoring.generating.asking import Assignment, Deduplicator
from rasa_convsim.authoring.generating.catalog import Catalog, read_catalog
from rasa_convsim.authoring.generating.documents import find_documents, read_sources
from rasa_convsim.authoring.generating.gaps import find_gaps, not_named
from rasa_convsim.authoring.generating.overview import overview
from rasa_convsim.authoring.generating.questions import question_assignments
from rasa_convsim.authoring.generating.scenarios import KINDS, ScenarioWriter
from rasa_convsim.authoring.writing import free_path, free_paths, require_writable, write_new, yaml_text
from rasa_convsim.errors import ConvsimError, FileErrors, UsageError, shown, suggestion
from rasa_convsim.files import write_text
from rasa_convsim.files.code_pages import read_any_text
from rasa_convsim.llm import Llm, LlmFailure, Meter, Request, Usage
from rasa_convsim.results import Secrets
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running import Options
from rasa_convsim.running.environments import TargetOptions, chosen_environment, target_of
from rasa_convsim.running.providers import ProviderOptions, Providers
from rasa_convsim.scenario import Workspace, open_workspace
from rasa_convsim.scenario.loading import read_scenarios
from rasa_convsim.scenario.providers import Cap
from rasa_convsim.values import Count, Many, Record

_SCENARIOS_BY_DEFAULT = 12
_QUESTIONS_PER_DOCUMENT = 2
_SCENARIOS_PER_CALL = 5
_PLAYING_FLAGS = {*TargetOptions.model_fields, "user", "user_model", "judge_model", "assertions_only", "max_cost"}
_REVIEW_TAG = "needs-review"
_TRIAL_NOTES = {
    "not_played": "It was not played when it was written.",
    "passed": "It was played once, and passed.",
    "failed": 'It was played once, and failed. Mend the assistant or this file, then remove "known_failure".',
    "invalid": 'Its customer could not be played as written. Mend this file, then remove "known_failure".',
}


class GenerateOptions(TargetOptions):
    """The flags of `rasa-convsim generate`."""

    out: Path
    brief: str | None = None
    catalog: Path | None = None
    docs: Many[str] = ()
    kinds: Many[str] = ()
    count: Count | None = None
    seed: int = 0
    user_model: str | None = None
    max_cost: Cap | None = None
    play: bool = True
    user: Literal["llm", "offline"] | None = None
    judge_model: str | None = None
    assertions_only: bool = False


class Generated(Record):
    """What was written, and what was not."""

    format_version: Literal[1] = 1
    files: tuple[str, ...]
    asked_for: int
    dropped: tuple[str, ...]
    errors: tuple[str, ...]
    """Calls that gave nothing, and documents that could not be read."""
    usage: Usage
    trials: tuple[Trial, ...] = ()
    """One for each file."""

    @property
    def exit_code(self) -> int:
        return 3 if self.errors or not self.files else 0


async def generate(options: GenerateOptions, *, on_progress: Listener | None = None) -> Generated:
    """Write questions from documents if there are any, and else scenarios from the project. Then play each once."""
    if unknown := [kind for kind in options.kinds if kind not in KINDS]:
        raise UsageError(f'no kind "{unknown[0]}"; {suggestion(unknown[0], KINDS)}')
    if options.docs and (options.catalog or options.kinds):
        raise UsageError("--docs writes questions, to which --catalog and --kind do not apply; run the command twice")
    require_writable(options.out)
    with open_workspace((), options.project, may_be_empty=True) as workspace:
        if options.play:
            # A mistyped flag is refused before it has cost any call.
            target_of(chosen_environment(workspace.conftest.convsim, options.env), options, workspace.root)
        providers = Providers(
            workspace.conftest, ProviderOptions(user_model=options.user_model, max_cost=options.max_cost)
        )
        if (choice := providers.choice("simulation")) is None:
            raise UsageError("generate needs a model; set simulation.llm in eval/conftest.yml, or pass --user-model")
        collector = _DraftCollector(workspace, options, providers.llm("simulation", choice))
        asked_for = await (collector.questions() if options.docs else collector.scenarios())
        # They are saved before they are played, so that an interruption loses nothing that was paid for.
        saved = collector.save(f"Written by the model {choice.name}. Read it before you rely on it.")
        trials = [Trial(file=str(path), outcome="not_played", reason="--no-play was given") for path in saved]
        if options.play and saved:
            flags = Options(**options.model_dump(include=_PLAYING_FLAGS))
            trials = await play_drafts(workspace, list(saved), flags, collector.meter, on_progress or (lambda _: None))
        trials = [
            _marked(path, draft, collector.secrets.hidden_in(trial), workspace)
            for (path, draft), trial in zip(saved.items(), trials, strict=True)
        ]
        result = Generated(
            files=tuple(trial.file for trial in trials),
            asked_for=asked_for,
            dropped=collector.dropped,
            errors=collector.errors,
            usage=collector.meter.total,
            trials=trials,
        )
        return collector.secrets.hidden_in(result)


def _marked(path: Path, draft: ScenarioDraft, trial: Trial, workspace: Workspace) -> Trial:
    """Note the trial in the draft's file, so that one that did not hold blocks no merge. It may move the file."""
    scenario = draft.head
    if trial.outcome in ("failed", "invalid"):
        reason = f"{trial.outcome} when it was generated, and not reviewed yet. {trial.reason}"
        scenario = {**scenario, "tags": [*scenario["tags"], _REVIEW_TAG], "known_failure": reason}
    if trial.outcome != "not_played":
        unjudged = " Its criteria were not judged." if trial.unjudged_criteria else ""
        text = yaml_text({"scenario": scenario}, f"{draft.comment}\n{_TRIAL_NOTES[trial.outcome]}{unjudged}")
        # "known_failure" excuses neither a crash nor an invalid run.
        if (trial.crashed or trial.outcome == "invalid") and path.is_relative_to(workspace.eval_folder / "scenarios"):
            aside = free_path(workspace.eval_folder / "drafts", path.stem)
            write_new(aside, text)
            path.unlink()
            path = aside
        else:
            write_text(path, text)
    return trial.model_copy(update={"file": shown(path)})


class _DraftCollector:
    """Makes the calls, and keeps the drafts that are valid and new."""

    def __init__(self, workspace: Workspace, options: GenerateOptions, llm: Llm) -> None:
        self._workspace, self._options, self._llm = workspace, options, llm
        self._brief = _read_brief(options.brief)
        folders = (options.out, workspace.eval_folder / "drafts")
        paths = sorted({path for folder in folders for path in folder.rglob("*.y*ml")})
        self._existing = [*workspace.scenarios, *read_scenarios(paths, None, FileErrors())]
        self._deduplicator = Deduplicator(file.written for file in self._existing)
        self._drafts: list[ScenarioDraft] = []
        self.secrets = Secrets(configuration(workspace), options.model_dump())
        self.meter = Meter()
        self.dropped: list[str] = []
        self.errors: list[str] = []

    async def scenarios(self) -> int:
        workspace, options, project = self._workspace, self._options, self._workspace.project
        if not self._brief:
            project.require()
        language = workspace.language or "that of the product"
        catalog = read_catalog(options.catalog) if options.catalog else Catalog((), frozenset())
        self.dropped += catalog.left_out
        described = self.secrets.hidden(overview(project, [file.scenario for file in workspace.scenarios]))
        writer = ScenarioWriter(project, described, language, self._brief, catalog)
        gaps, total = find_gaps(workspace), options.count or _SCENARIOS_BY_DEFAULT
        wanted = Counter(islice(cycle(options.kinds or KINDS), total))
        # Each round sees the names from the last, and one spare round makes up for what was dropped.
        for round_number in range(-(-max(wanted.values()) // _SCENARIOS_PER_CALL) + 1):
            written = [draft.head for draft in self._drafts]
            missing = wanted - Counter(scenario["type"] for scenario in written)
            taken = [*dict.fromkeys(file.scenario.name for file in self._existing), *(str(s["name"]) for s in written)]
            gaps = not_named(gaps, written)
            # Parallel calls cannot see what the others write, so no two get the same gap.
            assignments = [
                writer.assignment(kind, min(count, _SCENARIOS_PER_CALL), gaps[index :: len(missing)], taken)
                for index, (kind, count) in enumerate(missing.items())
            ]
            await self._gather(assignments, options.seed + round_number)
            if self.errors:
                break
        return total

    async def questions(self) -> int:
        documents, self.dropped = find_documents(self._options.docs)
        sources, self.errors = await read_sources(documents)
        if not sources:
            raise UsageError("\n".join([*self.errors, "no document could be read; correct --docs"]))
        total = self._options.count or len(sources) * _QUESTIONS_PER_DOCUMENT
        await self._gather(list(question_assignments(sources, total, self._brief)), self._options.seed)
        return total

    def save(self, heading: str) -> dict[Path, ScenarioDraft]:
        """Write the drafts as not played. Those that are returned have the heading in their comment."""
        if not self._drafts and self.errors:
            raise ConvsimError(self.secrets.hidden(f"nothing was written: {self.errors[-1]}"))
        names = (str(draft.head["name"]) for draft in self._drafts)
        paths = list(free_paths(self._options.out.resolve(), names, {file.slug for file in self._existing}))
        drafts = [replace(each, comment=f"{heading}\n{each.comment}".strip()) for each in self._drafts]
        for path, draft in zip(paths, drafts, strict=True):
            replace(draft, comment=f"{draft.comment}\n{_TRIAL_NOTES['not_played']}").write(path)
        return dict(zip(paths, drafts, strict=True))

    async def _gather(self, assignments: Sequence[Assignment], seed: int) -> None:
        batches = await asyncio.gather(*(self._ask(each, seed) for each in assignments))
        for batch, assignment in zip(batches, assignments, strict=True):
            self.dropped += batch.left_out
            self._drafts += islice(self._valid_and_new(batch.drafts), assignment.count)

    async def _ask(self, assignment: Assignment, seed: int) -> Batch:
        request = Request("author", [{"role": "user", "content": assignment.prompt}], seed=seed)
        try:
            return await self._llm.ask(request, assignment.read, self.meter)
        except LlmFailure as failure:
            if str(failure) not in self.errors:
                self.errors.append(str(failure))
            return Batch()

    def _valid_and_new(self, drafts: Iterable[ScenarioDraft]) -> Iterable[ScenarioDraft]:
        for draft in (replace(each.hiding(self.secrets), from_run=False) for each in drafts):
            fault = draft.fault(self._workspace.project)
            if fault is None and self._deduplicator.admit(draft.head):
                yield draft
            else:
                self.dropped.append(f'the scenario "{draft.head["name"]}": {fault or "there is one like it"}')


def _read_brief(brief: str | None) -> str:
    """The text itself, or that of the file which it names. A mistyped path must not pass for a description."""
    if brief is None:
        return ""
    names_file = os.path.isfile(brief) or re.fullmatch(r"[!-~]+|.*\.(md|markdown|txt)", brief, re.IGNORECASE)
    return (read_any_text(Path(brief).absolute()) if names_file else brief).strip()
