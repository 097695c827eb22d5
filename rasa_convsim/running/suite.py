"""Many runs at once."""

import asyncio
from collections import Counter, defaultdict, deque
from collections.abc import AsyncGenerator, Iterable

from rasa_convsim.assistants import Assistant
from rasa_convsim.gate import is_settled
from rasa_convsim.results import Outcome, RunId, RunResult
from rasa_convsim.running.plan import Plan
from rasa_convsim.running.run import run_once


class Backlog:
    """The runs that are still worth making."""

    def __init__(self, plan: Plan, saved: Iterable[RunResult] = ()) -> None:
        """Of runs saved earlier, an `error` is made again: it is as good as missing."""
        self._plan = plan
        self._planned = Counter(run.slug for run in plan.draft.runs)
        self._outcomes: dict[str, Counter[Outcome]] = defaultdict(Counter)
        attempts = {(run.slug, run.variant, run.index): run for run in plan.draft.runs}
        for result in saved:
            key = result.scenario_slug, result.variant, result.run_index
            if result.replaced:
                attempts[key] = _next_attempt(result)
            elif result.outcome != "error":
                self._outcomes[result.scenario_slug][result.outcome] += 1
                del attempts[key]
        self._waiting = deque(attempts.values())

    @property
    def counts(self) -> dict[str, int]:
        """How many runs each scenario has waiting."""
        return dict(Counter(run.slug for run in self._waiting))

    def take(self) -> RunId | None:
        while self._waiting and self._plan.context.providers.stop_reason is None:
            run = self._waiting.popleft()
            if not is_settled(self._outcomes[run.slug], self._planned[run.slug], self._plan.draft.policy):
                return run
        return None

    def ended(self, result: RunResult) -> RunResult:
        """The result as it is to be saved. Only a model's slip may not happen again, so only that is replaced."""
        if (
            result.outcome == "invalid"
            and result.user == "llm"
            and result.attempt <= self._plan.settings.replace_invalid
        ):
            self._waiting.appendleft(_next_attempt(result))
            return result.model_copy(update={"replaced": True})
        self._outcomes[result.scenario_slug][result.outcome] += 1
        return result


def _next_attempt(result: RunResult) -> RunId:
    return result.id.model_copy(update={"attempt": result.attempt + 1})


async def run_all(plan: Plan, assistant: Assistant | None, backlog: Backlog) -> AsyncGenerator[RunResult, None]:
    """Each run's result as it ends. Closing the generator stops the rest."""
    at_once = max(plan.settings.parallel, plan.settings.workers)
    running: set[asyncio.Task[RunResult]] = set()
    try:
        while True:
            while len(running) < at_once and (run := backlog.take()):
                running.add(asyncio.create_task(run_once(plan.context, assistant, plan.job(run))))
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
