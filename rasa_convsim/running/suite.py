"""Many runs at once."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator

from rasa_convsim.assistants import Assistant
from rasa_convsim.gate import BaselineGate, is_settled
from rasa_convsim.results import BriefRun, Outcome, ResultsFolder, RunId, RunResult
from rasa_convsim.running.plan import Plan
from rasa_convsim.running.run import run_once
from rasa_convsim.running.twins import TwinMaker


class Backlog:
    """The runs that are still worth making, with those that a comparison with the baseline comes to need."""

    def __init__(self, plan: Plan, folder: ResultsFolder) -> None:
        """Of runs saved earlier, an `error` is made again: it is as good as missing."""
        self._plan, self._folder = plan, folder
        self._manifest = manifest = folder.manifest()
        self._gate = BaselineGate(manifest, manifest.baseline) if manifest.baseline else None
        self._twins = plan.baseline and TwinMaker(plan.context, manifest, plan.baseline)
        self._originals = {_place(each.run): each.repeats for each in manifest.extra_runs}
        self._planned = Counter(run.slug for run in manifest.runs)
        self._ended: dict[str, list[BriefRun]] = defaultdict(list)
        self._checks: Counter[str] = Counter()
        self._outcomes: dict[str, Counter[Outcome]] = defaultdict(Counter)
        attempts = {_place(run): run for run in manifest.runs}
        for result in folder.runs(manifest):
            key = _place(result.id)
            if result.replaced:
                attempts[key] = _next_attempt(result)
            elif result.outcome != "error":
                self._count(result)
                del attempts[key]
        self._waiting = deque(attempts.values())
        self.counts = Counter(run.slug for run in self._waiting)
        """How many runs of each scenario this command has taken on."""
        for slug in self._planned:
            self._follow_up(slug)

    def take(self) -> RunId | None:
        while self._waiting and self._plan.context.providers.stop_reason is None:
            run = self._waiting.popleft()
            if not is_settled(self._outcomes[run.slug], self._planned[run.slug], self._plan.draft.policy):
                return run
        return None

    async def make(self, run: RunId, assistant: Assistant | None) -> RunResult:
        """Make the run. A repeat is played as the run that it repeats, with its seed and its recording."""
        job = self._plan.job(self._originals.get(_place(run)) or run)
        result = await run_once(self._plan.context, assistant, job)
        baseline = self._manifest.baseline
        is_extra = _place(run) in self._originals
        if self._twins and baseline and baseline.has(run) and not is_extra:
            self._folder.save_twin(await self._twins.twin_of(result, job, assistant))
        return result.model_copy(update={"run_index": run.index, "attempt": run.attempt})

    def ended(self, result: RunResult) -> RunResult:
        """The result as it is to be saved. Only a model's slip may not happen again, so only that is replaced."""
        if (
            result.outcome == "invalid"
            and result.user == "llm"
            # A user who worked round a fault has met one, which the next attempt's wording might miss.
            and not result.worked_round
            and result.attempt <= self._plan.settings.replace_invalid
        ):
            self._waiting.appendleft(_next_attempt(result))
            return result.model_copy(update={"replaced": True})
        self._count(result)
        self._follow_up(result.scenario_slug)
        return result

    def _count(self, result: RunResult) -> None:
        slug = result.scenario_slug
        self._outcomes[slug][result.outcome] += 1
        self._checks[slug] = max(self._checks[slug], len(result.checks))
        if self._gate:
            self._ended[slug].append(BriefRun.of(result))

    def _follow_up(self, slug: str) -> None:
        """Once all of a scenario's runs have ended, plan those that its comparison needs."""
        if self._gate is None or len(self._ended[slug]) < self._planned[slug]:
            return
        if extra := self._gate.compare(slug, self._ended[slug], self._checks[slug]).next_runs:
            self._gate.add(extra)
            self._originals |= {_place(each.run): each.repeats for each in extra}
            self._planned[slug] += len(extra)
            self.counts[slug] += len(extra)
            self._waiting.extend(each.run for each in extra)
            # Saved before they are made, so that a suite which is cut off misses them, and resumes with them.
            self._manifest = self._manifest.with_extra(extra)
            self._folder.save_manifest(self._manifest)


def _place(run: RunId) -> tuple[str, str, int]:
    """What all attempts at one run share."""
    return run.slug, run.variant, run.index


def _next_attempt(result: RunResult) -> RunId:
    return result.id.model_copy(update={"attempt": result.attempt + 1})


async def run_all(plan: Plan, assistant: Assistant | None, backlog: Backlog) -> AsyncGenerator[RunResult, None]:
    """Each run's result as it ends. Closing the generator stops the rest."""
    at_once = max(plan.settings.parallel, plan.settings.workers)
    running: set[asyncio.Task[RunResult]] = set()
    try:
        while True:
            while len(running) < at_once and (run := backlog.take()):
                running.add(asyncio.create_task(backlog.make(run, assistant)))
            if not running:
                return
            ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            # One that raised comes last, so that those which ended with it are still saved.
            for task in sorted(ended, key=lambda task: task.cancelled() or task.exception() is not None):
                yield backlog.ended(task.result())
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
