"""Turning a run into a scripted scenario."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Literal

from pydantic import NonNegativeInt

from rasa_convsim.authoring.original import OriginalRun
from rasa_convsim.authoring.pinning import aims_for, pin_run
from rasa_convsim.authoring.reduce import DEFAULT_BUDGET, Stop
from rasa_convsim.authoring.writing import require_scenario_path
from rasa_convsim.errors import UsageError, shown
from rasa_convsim.reports.words import one_line, plural
from rasa_convsim.results import Finding, RunResult, Secrets, read_result
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running import Notice, Progress, Status
from rasa_convsim.running.assistant_setup import TargetOptions
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.running.judging import JudgeRunner
from rasa_convsim.running.options import RunOptions
from rasa_convsim.scenario import open_settings
from rasa_convsim.values import Record

Listener = Callable[[Progress], None]


class PinOptions(TargetOptions):
    """The arguments and flags of `rasa-convsim pin`."""

    run: Path
    out: Path
    check: str | None = None
    budget: NonNegativeInt = DEFAULT_BUDGET
    judge_model: str | None = None
    assertions_only: bool = False


class PinResult(Record):
    """What was written, and how far it was confirmed."""

    format_version: Literal[1] = 1
    scenario_file: str
    run_file: str
    failures: tuple[Finding, ...]
    """How the script fails; empty where a passing run was pinned."""
    left_out: tuple[str, ...]
    turns_before: int
    turns: int
    confirmations: int
    replays: int
    """Those spent on shrinking."""
    stopped: Stop
    notes: tuple[str, ...]

    def account(self) -> Iterator[str]:
        """The same in words."""
        yield f"It keeps {self.turns} of the run's {plural(self.turns_before, 'turn')}."
        times = f"in {self.confirmations} of {plural(self.confirmations, 'replay')}"
        if not self.failures:
            yield f"It passed {times}."
        else:
            yield f"It failed {times}:" if self.confirmations else "The run failed on this, which is not confirmed:"
        yield from (one_line(f"- {each.check}: {each.message}") for each in self.failures)
        if self.stopped == "budget":
            yield f"Shrinking stopped at its budget of {plural(self.replays, 'replay')}."
        if self.left_out:
            yield one_line(f"The run also failed on {', '.join(self.left_out)}; --check pins one of those.")
        yield from self.notes


def pin(options: PinOptions, *, on_progress: Listener | None = None) -> PinResult:
    """Do what `rasa-convsim pin` does. Where nothing is written, a `ConvsimError` says why."""
    return run_interruptibly(pin_async(options, on_progress=on_progress))


async def pin_async(options: PinOptions, *, on_progress: Listener | None = None) -> PinResult:
    """`pin`, for callers that already have an event loop."""
    tell = on_progress or (lambda _: None)
    source, out = options.run.resolve(), options.out.absolute()
    original = OriginalRun.of(_read_run(source), source)
    with (
        open_settings([source], options.project) as workspace,
        Secrets(configuration(workspace), options.model_dump()).kept_from_errors(),
    ):
        require_scenario_path(out, workspace.eval_folder)
        flags = RunOptions(**options.model_dump(include=set(RunOptions.model_fields)))
        context = RunContext.of(workspace, [], flags)
        aims = aims_for(original, options.check, context.assistant_setup.stubs, out.stem)
        scenario = aims[0].script.file(workspace).scenario
        judged = [scenario] if aims[0].kind == "judged" else []
        context = replace(context, judge_runner=JudgeRunner.of(workspace, judged, flags, context.providers))
        async with context.assistant_setup.connect(lambda line: tell(Status(line))) as assistant:
            for warning in assistant.identity.warnings:
                tell(Notice(warning))
            tell(Status("Replaying"))
            found = await pin_run(context, assistant, original, aims, options.budget)
    script = found.reduction.draft
    result = PinResult(
        scenario_file=shown(out),
        run_file=shown(source),
        failures=found.failures,
        left_out=found.left_out,
        turns_before=len(original.turns),
        turns=len(script.lines),
        confirmations=found.reduction.confirmations,
        replays=found.reduction.tries,
        stopped=found.reduction.stopped,
        notes=found.notes,
    )
    replace(script, comment=_comment(original.run, result)).write(out)
    return result


def _read_run(path: Path) -> RunResult:
    if not path.is_file() or path.suffix.lower() != ".json" or path.name in ("summary.json", "manifest.json"):
        raise UsageError(f"{shown(path)} is not a run's JSON; name one such as eval/results/NAME/SLUG/run_1.json")
    return read_result(path, RunResult)


def _comment(run: RunResult, result: PinResult) -> str:
    origin = f"Pinned from {run.anchor} (seed {run.seed}, {run.timestamp})."
    return "\n".join(fill(line, 110, subsequent_indent="  ") for line in (origin, *result.account()))
