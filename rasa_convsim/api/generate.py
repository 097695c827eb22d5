"""Having an LLM write scenarios."""

import asyncio
import os
import re
from collections import Counter
from collections.abc import Awaitable, Iterable, Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import Literal

from rasa_convsim.authoring.generating.behaviours import KINDS, ErrandWriter
from rasa_convsim.authoring.generating.catalog import read_catalog
from rasa_convsim.authoring.generating.documents import find_documents, read_sources
from rasa_convsim.authoring.generating.drafts import Batch, Deduplicator, Draft, fault_in
from rasa_convsim.authoring.generating.gaps import gaps
from rasa_convsim.authoring.generating.questions import assignments, write_questions
from rasa_convsim.authoring.writing import free_paths, require_writable, write_scenario
from rasa_convsim.errors import ConvsimError, FileErrors, UsageError, shown, suggestion
from rasa_convsim.files.legacy import read_any_text
from rasa_convsim.llm import Llm, LlmFailure, Meter, Usage
from rasa_convsim.results import Secrets
from rasa_convsim.running.providers import ProviderOptions, Providers
from rasa_convsim.scenario import Workspace, open_workspace
from rasa_convsim.scenario.loading import read_scenarios
from rasa_convsim.scenario.providers import Cap
from rasa_convsim.users.language import language_of
from rasa_convsim.values import Count, Many, Record, UserInput

_ERRANDS_BY_DEFAULT = 12
_QUESTIONS_PER_DOCUMENT = 2
_ERRANDS_PER_CALL = 5


class GenerateOptions(UserInput):
    """The flags of `rasa-convsim generate`."""

    out: Path
    project: Path | None = None
    brief: str | None = None
    catalog: Path | None = None
    docs: Many[str] = ()
    kinds: Many[str] = ()
    count: Count | None = None
    seed: int = 0
    user_model: str | None = None
    max_cost: Cap | None = None


class Generated(Record):
    """What was written, and what was not."""

    format_version: Literal[1] = 1
    files: tuple[str, ...]
    asked_for: int
    dropped: tuple[str, ...]
    errors: tuple[str, ...]
    """Calls that gave nothing, and documents that could not be read."""
    usage: Usage

    @property
    def exit_code(self) -> int:
        return 3 if self.errors or not self.files else 0


async def generate(options: GenerateOptions) -> Generated:
    """Write questions from documents if there are any, and else errands from the project."""
    if unknown := [kind for kind in options.kinds if kind not in KINDS]:
        raise UsageError(f'no kind "{unknown[0]}"; {suggestion(unknown[0], KINDS)}')
    if options.docs and (options.catalog or options.kinds):
        raise UsageError("--docs writes questions, and --catalog and --kind are for errands; run the command twice")
    require_writable(options.out)
    with open_workspace((), options.project, may_be_empty=True) as workspace:
        providers = Providers(
            workspace.conftest, ProviderOptions(user_model=options.user_model, max_cost=options.max_cost)
        )
        if (choice := providers.choice("simulation")) is None:
            raise UsageError("generate needs a model; set simulation.llm in eval/conftest.yml, or pass --user-model")
        desk = _Desk(workspace, options, providers.llm("simulation", choice))
        asked_for = await (desk.questions() if options.docs else desk.errands())
        files = desk.save(f"Written by the model {choice.name}. Read it before you rely on it.")
        result = Generated(
            files=files, asked_for=asked_for, dropped=desk.dropped, errors=desk.errors, usage=desk.meter.total
        )
        return desk.secrets.hidden_in(result)


class _Desk:
    """Gathers what the calls bring, without duplicates."""

    def __init__(self, workspace: Workspace, options: GenerateOptions, llm: Llm) -> None:
        self._workspace, self._options, self._llm = workspace, options, llm
        self._brief = _read_brief(options.brief)
        beside = read_scenarios(sorted(options.out.rglob("*.y*ml")), None, FileErrors())
        self._existing = [*workspace.scenarios, *beside]
        self._novelty = Deduplicator(file.written for file in self._existing)
        self._drafts: list[Draft] = []
        self.secrets = Secrets(workspace.conftest.model_dump())
        self.meter = Meter()
        self.dropped: list[str] = []
        self.errors: list[str] = []

    async def errands(self) -> int:
        workspace, options = self._workspace, self._options
        if not self._brief:
            workspace.project.require()
        language = language_of(workspace.project, workspace.conftest.convsim.language) or "that of the product"
        catalog = read_catalog(options.catalog) if options.catalog else None
        writer = ErrandWriter(self._llm, workspace.project, language, self._brief, catalog, gaps(workspace))
        total = options.count or _ERRANDS_BY_DEFAULT
        wanted = Counter(islice(cycle(options.kinds or KINDS), total))
        # Each round sees the names from the last, and one spare round makes up for what was dropped.
        for round_number in range(-(-max(wanted.values()) // _ERRANDS_PER_CALL) + 1):
            missing = wanted - Counter(draft.scenario["type"] for draft in self._drafts)
            taken = [file.scenario.name for file in self._existing] + [str(d.scenario["name"]) for d in self._drafts]
            counts = {kind: min(count, _ERRANDS_PER_CALL) for kind, count in missing.items() if not self.errors}
            seed = options.seed + round_number
            await self._gather([(writer.write(kind, n, taken, self.meter, seed), n) for kind, n in counts.items()])
        return total

    async def questions(self) -> int:
        documents, self.dropped = find_documents(self._options.docs)
        sources, self.errors = await read_sources(documents)
        if not sources:
            raise UsageError("\n".join([*self.errors, "no document could be read; correct --docs"]))
        total = self._options.count or len(sources) * _QUESTIONS_PER_DOCUMENT
        seed = self._options.seed
        planned = assignments(sources, total)
        await self._gather(
            [(write_questions(self._llm, text, n, self._brief, self.meter, seed), n) for text, n in planned]
        )
        return total

    def save(self, mark: str) -> tuple[str, ...]:
        if not self._drafts and self.errors:
            raise ConvsimError(self.secrets.hidden(f"nothing was written: {self.errors[-1]}"))
        names = (str(draft.scenario["name"]) for draft in self._drafts)
        paths = list(free_paths(self._options.out, names, {file.slug for file in self._existing}))
        for path, draft in zip(paths, self._drafts, strict=True):
            write_scenario(path, draft.scenario, f"{mark}\n{draft.note}")
        return tuple(shown(path.resolve()) for path in paths)

    async def _gather(self, calls: Sequence[tuple[Awaitable[Batch], int]]) -> None:
        harvests = await asyncio.gather(*(self._harvest(call) for call, _ in calls))
        for harvest, (_, count) in zip(harvests, calls, strict=True):
            self.dropped += harvest.dropped
            self._drafts += islice(self._sound(harvest.drafts), count)

    async def _harvest(self, call: Awaitable[Batch]) -> Batch:
        try:
            return await call
        except LlmFailure as failure:
            if str(failure) not in self.errors:
                self.errors.append(str(failure))
            return Batch()

    def _sound(self, drafts: Iterable[Draft]) -> Iterable[Draft]:
        for draft in map(self.secrets.hidden_in, drafts):
            fault = fault_in(draft.scenario, self._workspace.project)
            if fault is None and self._novelty.admit(draft.scenario):
                yield draft
            else:
                self.dropped.append(f'the scenario "{draft.scenario["name"]}": {fault or "there is one like it"}')


def _read_brief(brief: str | None) -> str:
    """The text itself, or that of the file which it names. A mistyped path must not pass for a description."""
    if brief is None:
        return ""
    names_file = os.path.isfile(brief) or re.fullmatch(r"[!-~]+|.*\.(md|markdown|txt)", brief, re.IGNORECASE)
    return (read_any_text(Path(brief).absolute()) if names_file else brief).strip()
