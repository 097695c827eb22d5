"""Running a suite."""

import asyncio
import time
from collections import Counter
from collections.abc import Callable
from contextlib import AsyncExitStack, aclosing

from rasa_convsim.gate import summarise
from rasa_convsim.reports import write_run_report, write_suite_reports
from rasa_convsim.results import ResultsFolder, SuiteResult
from rasa_convsim.running import Notice, Options, Plan, Progress, RunEnded, Started, Status, make_plan, run_all
from rasa_convsim.scenario import open_workspace

Listener = Callable[[Progress], None]


def run(options: Options | None = None, *, on_progress: Listener | None = None) -> SuiteResult:
    """Do what `rasa-convsim test` does, and print nothing.

    A failing assistant is a result; bad files, or an assistant that cannot be loaded, raise `ConvsimError`.
    After Ctrl-C the finished runs are saved and summarised, and `KeyboardInterrupt` goes on up.
    """
    return asyncio.run(run_async(options, on_progress=on_progress))


async def run_async(options: Options | None = None, *, on_progress: Listener | None = None) -> SuiteResult:
    """`run`, for callers that already have an event loop."""
    options = options or Options()
    with open_workspace(options.scenarios, options.project) as workspace:
        return await _run_plan(make_plan(workspace, options), on_progress or (lambda _: None))


async def _run_plan(plan: Plan, tell: Listener) -> SuiteResult:
    began = time.perf_counter()
    folder: ResultsFolder | None = None
    try:
        async with AsyncExitStack() as stack:
            assistant = None
            if plan.needs_assistant:
                connection = plan.stage.venue.connect(lambda line: tell(Status(line)))
                assistant = await stack.enter_async_context(connection)
                for warning in assistant.identity.warnings:
                    tell(Notice(warning))
            folder = plan.begin(assistant.identity if assistant else None)
            tell(Started(dict(Counter(run.slug for run in plan.runs))))
            async for result in await stack.enter_async_context(aclosing(run_all(plan, assistant))):
                folder.save_run(result)
                write_run_report(folder, result)
                tell(RunEnded(result))
    except (asyncio.CancelledError, KeyboardInterrupt):
        if folder:
            tell(
                Notice(
                    f"Interrupted. The runs that ended are in {_finish(folder, began, interrupted=True).results_dir}"
                )
            )
        raise
    return _finish(folder, began, interrupted=False)


def _finish(folder: ResultsFolder, began: float, *, interrupted: bool) -> SuiteResult:
    suite = summarise(folder, time.perf_counter() - began, interrupted=interrupted)
    folder.save_summary(suite)
    write_suite_reports(folder, suite)
    return suite
