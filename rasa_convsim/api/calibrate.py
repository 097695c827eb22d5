"""Measuring the configured judge against labelled conversations."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from rasa_convsim.errors import ConvsimError, UsageError
from rasa_convsim.gate.calibration import Attempt, Calibration, Trial, calibration_of
from rasa_convsim.judge import Criterion, Judge, JudgeRequest
from rasa_convsim.judge.calibration.cases import Case, read_cases
from rasa_convsim.judge.calibration.shipped import shipped_cases
from rasa_convsim.llm import LlmFailure, Meter, Prompt
from rasa_convsim.results import Secrets
from rasa_convsim.results.secret_sources import configuration
from rasa_convsim.running.interrupts import run_interruptibly
from rasa_convsim.running.providers import ProviderOptions, Providers
from rasa_convsim.scenario import Workspace, open_settings
from rasa_convsim.scenario.providers import Cap
from rasa_convsim.values import Count, UserInput


class CalibrateOptions(UserInput):
    """The flags of `rasa-convsim calibrate`."""

    file: Path | None = None
    """Labelled conversations; by default the shipped set."""
    judge_model: str | None = None
    limit: Count | None = None
    repeats: Count = 2
    max_cost: Cap | None = None


def calibrate(options: CalibrateOptions, on_progress: Callable[[int, int], None] | None = None) -> Calibration:
    """Do what `rasa-convsim calibrate` does. `on_progress` is told how many cases are done, and of how many."""
    cases = (read_cases(options.file) if options.file else shipped_cases())[: options.limit]
    with open_settings((), None) as workspace:
        providers = Providers(
            workspace.conftest, ProviderOptions(judge_model=options.judge_model, max_cost=options.max_cost)
        )
        judge = _judge(workspace, providers)
        calibration = run_interruptibly(_measure(judge, cases, options.repeats, on_progress or (lambda *_: None)))
        if providers.stop_reason:
            raise ConvsimError(f"the judge was not measured: {providers.stop_reason}")
        return Secrets(configuration(workspace)).hidden_in(calibration)


def _judge(workspace: Workspace, providers: Providers) -> Judge:
    conftest = workspace.conftest
    if (choice := providers.choice("evaluation")) is None:
        raise UsageError(
            "there is no judge to calibrate; set evaluation.llm in eval/conftest.yml, or give --judge-model"
        )
    prompt = workspace.prompt_file(conftest.evaluation.criteria_judge_prompt)
    llm = providers.llm("evaluation", choice)
    return Judge(llm, conftest.convsim.judge.votes, criteria_prompt=Prompt(prompt) if prompt else None)


async def _measure(judge: Judge, cases: list[Case], repeats: int, tell: Callable[[int, int], None]) -> Calibration:
    meter, done = Meter(), 0

    async def trial(case: Case) -> Trial:
        nonlocal done
        judges = (replace(judge, language=case.language, ballot=ballot) for ballot in range(repeats))
        attempts = [await _attempt(each, case, meter) for each in judges]
        done += 1
        tell(done, len(cases))
        return Trial(name=case.name, criterion=case.criterion, passes=case.passes, attempts=tuple(attempts))

    trials = await asyncio.gather(*map(trial, cases))
    return calibration_of(judge.llm.name, trials, meter.total)


async def _attempt(judge: Judge, case: Case, meter: Meter) -> Attempt:
    request = JudgeRequest((Criterion(case.criterion),), reference=case.reference)
    try:
        [ruling] = (await judge.rule(request, case.conversation, meter)).rulings
    except LlmFailure as failure:
        return Attempt(passed=None, reason=str(failure))
    if ruling.verdict in ("pass", "fail"):
        return Attempt(passed=ruling.verdict == "pass", reason=ruling.reason)
    # Without --strict a criterion that is not reached passes, so on a faulty conversation that is a false pass.
    excused = ruling.verdict == "not_reached" and not case.passes
    return Attempt(passed=True if excused else None, reason=f"{ruling.verdict}: {ruling.reason}")
