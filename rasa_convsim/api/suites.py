"""Running a suite."""

import asyncio
import shlex
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, ExitStack, aclosing, suppress

from rasa_convsim.assistants import Assistant, Target
from rasa_convsim.errors import ConvsimError, shown
from rasa_convsim.gate import summarise
from rasa_convsim.reports import prepare_junit, write_junit, write_run_report, write_suite_reports
from rasa_convsim.reports.words import plural
from rasa_convsim.results import ResultsFolder, Secrets, SuiteResult
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running import Notice, Options, Plan, Progress, RunEnded, Started, Status, make_plan
from rasa_convsim.running.assistant_setup import AssistantSetup
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.running.suite import Backlog, run_all
from rasa_convsim.scenario import Workspace, open_workspace

Listener = Callable[[Progress], None]
Connect = Callable[[AssistantSetup], AbstractAsyncContextManager[Assistant]]


def run(options: Options | None = None, *, on_progress: Listener | None = None) -> SuiteResult:
    """Do what `rasa-convsim test` does, and print nothing.

    A failing assistant is a result; bad files, or an assistant that cannot be loaded, raise `ConvsimError`.
    After Ctrl-C the finished runs are saved and summarised, and `KeyboardInterrupt` goes on up.
    """
    return run_interruptibly(run_async(options, on_progress=on_progress))


async def run_async(options: Options | None = None, *, on_progress: Listener | None = None) -> SuiteResult:
    """`run`, for callers that already have an event loop."""
    options = options or Options()
    with (
        open_workspace(options.scenarios, options.project) as workspace,
        Secrets(configuration(workspace), options.model_dump()).kept_from_errors(),
    ):
        return await run_suite(workspace, options, on_progress or (lambda _: None))


async def run_suite(
    workspace: Workspace, options: Options, tell: Listener, connect: Connect | None = None
) -> SuiteResult:
    """Run an open workspace's scenarios. `connect` is for a caller that keeps the assistant between suites."""
    began, plan = time.perf_counter(), make_plan(workspace, options)
    junit = options.junit and options.junit.resolve()
    if options.junit:
        plan.destination.check_beside(options.junit)
        prepare_junit(options.junit)

    def finish(folder: ResultsFolder, *, interrupted: bool = False) -> SuiteResult:
        suite = _finish(plan, folder, began, interrupted=interrupted)
        if options.junit:
            write_junit(options.junit, suite)
        return suite

    folder: ResultsFolder | None = None
    # The folder stays locked until its summaries are written, which is after the assistant has let go of the cwd.
    with ExitStack() as lock:
        try:
            async with AsyncExitStack() as connection:
                assistant = (
                    await connection.enter_async_context(_connection(plan, tell, connect))
                    if plan.needs_assistant
                    else None
                )
                if assistant and assistant.identity.domain and not workspace.project.vocabulary:
                    plan = make_plan(workspace.with_domain(assistant.identity.domain), options)
                manifest = plan.manifest(assistant.identity if assistant else None)
                for warning in manifest.warnings:
                    tell(Notice(warning))
                folder = lock.enter_context(plan.destination.opened(manifest, junit))
                await _make_runs(plan, assistant, folder, tell)
        except BaseException as error:
            if folder:
                # What cut the suite off, such as a full disk, may stop this too, and is the better explanation.
                with suppress(ConvsimError, OSError):
                    suite = finish(folder, interrupted=isinstance(error, asyncio.CancelledError | KeyboardInterrupt))
                    # A failure stands whatever else went wrong.
                    if suite.exit_code == 1 and isinstance(error, ConvsimError):
                        error.exit_code = 1
                        tell(Notice(f"The assistant has failed the gate already: {suite.report_url}"))
                tell(_way_on(folder, options))
            raise
        return finish(folder)


def _way_on(folder: ResultsFolder, options: Options) -> Notice:
    flags = "--resume" if options.name else f"--resume --name {shlex.quote(folder.path.name)}"
    return Notice(f"The runs that ended are in {shown(folder.path)}. To make the rest, add {flags} to this command.")


def _connection(plan: Plan, tell: Listener, connect: Connect | None) -> AbstractAsyncContextManager[Assistant]:
    assistant_setup = plan.context.assistant_setup
    return (
        connect(assistant_setup)
        if connect
        else assistant_setup.connect(
            lambda line: tell(Status(line)), plan.settings.workers, plan.context.providers.get_ready
        )
    )


async def _make_runs(plan: Plan, assistant: Assistant | None, folder: ResultsFolder, tell: Listener) -> None:
    backlog = Backlog(plan, folder)
    counts = dict(backlog.counts)
    tell(Started(counts))
    link = await _inspector_links(plan.context.assistant_setup.target) if assistant else None
    async with aclosing(run_all(plan, assistant, backlog)) as results:
        async for result in results:
            if link and result.events:
                result = result.model_copy(update={"rasa_inspector_url": link(result.conversation_id)})
            # The JSON comes last, since it is what marks the run as made.
            write_run_report(folder, result)
            folder.save_run(result)
            tell(RunEnded(result))
            slug = result.scenario_slug
            if more := backlog.counts[slug] - counts[slug]:
                counts = dict(backlog.counts)
                tell(Status(f"{slug} may be worse than in the baseline, and gets {plural(more, 'more run')}"))
                tell(Started(counts))


async def _inspector_links(target: Target) -> Callable[[str], str | None] | None:
    if target.server is None:
        return None
    from rasa_convsim.assistants.inspector import inspector_of  # httpx is slow to import.

    async with inspector_of(target.server, target.turn_timeout) as inspector:
        return inspector.link


def _finish(plan: Plan, folder: ResultsFolder, began: float, *, interrupted: bool) -> SuiteResult:
    stopped = plan.context.providers.stop_reason
    warnings = [plan.context.secrets.hidden(f"Stopped: {stopped}")] if stopped else []
    suite = summarise(folder, time.perf_counter() - began, interrupted=interrupted, warnings=warnings)
    folder.save_summary(suite)
    write_suite_reports(folder, suite)
    return suite
