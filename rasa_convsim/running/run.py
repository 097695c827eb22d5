"""One run: play, check, decide."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any
from uuid import uuid4

from rasa_convsim.assistants import Assistant, Start
from rasa_convsim.checks.backend import backend_checks
from rasa_convsim.checks.tools import tools_meant_to_fail
from rasa_convsim.conversation import Conversation
from rasa_convsim.llm import Meter
from rasa_convsim.results import Ending, RunId, RunResult, Secrets, timestamp
from rasa_convsim.results.run import BackendReading
from rasa_convsim.running.assistant_setup import SetupFailure
from rasa_convsim.running.backend import BackendReader, requiring_readings
from rasa_convsim.running.blame import reviewed
from rasa_convsim.running.context import RunContext
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.outcome import decide
from rasa_convsim.running.play import PlayedConversation
from rasa_convsim.scenario import Scenario, ScenarioFile, Variant

Talk = Callable[[Dialogue], Awaitable[PlayedConversation]]
"""Takes the user's part in a conversation that has been opened."""


@dataclass(frozen=True)
class Job:
    """A run that is about to be made."""

    run: RunId
    file: ScenarioFile
    variant: Variant
    seed: int
    conversation_id: str = field(default_factory=lambda: f"sim-{uuid4()}")


async def run_once(context: RunContext, assistant: Assistant | None, job: Job) -> RunResult:
    """The run's whole result, with secrets hidden. Only a run that is skipped can do without an assistant."""
    from_hooks: dict[str, Any] = {}
    with context.providers.metered(job.run, from_hooks) as meter:
        review = partial(context.judge_runner.review, meter=meter)
        talk = partial(context.users.play, job.variant.scenario, seed=job.seed, meter=meter, review=review)
        async with context.assistant_setup.lock.held(alone=_needs_backend_alone(job)):
            began_at, began = timestamp(), time.perf_counter()
            played = await _play(context, assistant, job, talk, from_hooks)
        result = await assess(context, job, played, meter, from_hooks)
    return result.model_copy(update={"timestamp": began_at, "duration_s": round(time.perf_counter() - began, 3)})


async def run_unchecked(context: RunContext, assistant: Assistant | None, job: Job, talk: Talk) -> RunResult:
    """A conversation with the scenario's setup and hooks, on which nothing rules."""
    from_hooks: dict[str, Any] = {}
    async with context.assistant_setup.lock.held(alone=_needs_backend_alone(job)):
        played = await _play(context, assistant, job, talk, from_hooks)
    result = _result(job, played, user="scripted", outcome="skipped", reason="nothing checks this conversation")
    return _hidden(context.secrets.including(from_hooks), result)


def _needs_backend_alone(job: Job) -> bool:
    return any(not check.per_run for check in backend_checks(job.variant.scenario.goals.assertions))


async def assess(
    context: RunContext, job: Job, played: PlayedConversation, meter: Meter, from_hooks: dict[str, Any] | None = None
) -> RunResult:
    """The result of a conversation that is over, wherever it took place."""
    scenario = job.variant.scenario
    played = requiring_readings(played, scenario)
    checks, measures = await context.checker.check(scenario, played)
    judgement = await context.judge_runner.judge_run(scenario, played, meter)
    checks += judgement.checks
    if played.lacking and any(check.gates and check.status == "unmet" for check in checks):
        played = replace(played, ending=Ending(reason="broken_role", detail=played.lacking))
    decision = decide(played, checks, judgement.error, strict=context.strict, unlisted=job.file.unlisted)
    decision, review = await reviewed(decision, played, checks, context, meter)
    result = _result(
        job,
        played,
        user=context.users.kind_of_user(scenario),
        outcome=decision.outcome,
        reason=decision.reason,
        failures=decision.failures,
        warnings=decision.warnings,
        checks=tuple(checks),
        criteria_error=judgement.error,
        assessment=judgement.assessment,
        user_review=review,
        measures=measures,
        usage=meter.total,
    )
    return _hidden(context.secrets.including(from_hooks or {}), result)


def _result(job: Job, played: PlayedConversation, **verdict: Any) -> RunResult:
    return RunResult(
        scenario_slug=job.run.slug,
        variant=job.run.variant,
        variant_labels=dict(job.variant.labels),
        run_index=job.run.index,
        attempt=job.run.attempt,
        seed=job.seed,
        timestamp=timestamp(),
        duration_s=0,
        conversation_id=job.conversation_id,
        ending=played.ending,
        scenario=job.file.written,
        transcript=played.transcript or played.conversation.turns,
        events=played.events,
        backend={
            call: BackendReading(before=old, after=new) for call, (old, new) in played.conversation.backend.items()
        },
        **verdict,
    )


def _hidden(secrets: Secrets, result: RunResult) -> RunResult:
    # These name the run's file, and a weak password may well be a word of them.
    place = {"scenario_slug": result.scenario_slug, "variant": result.variant}
    return secrets.hidden_in(result).model_copy(update=place)


def _from_hooks(start: Start, scenario: Scenario) -> dict[str, Any]:
    """What `before_run` has put into the conversation, such as the token of a customer whom it logged in."""
    written = {"is_simulation": True, **scenario.setup.initial_slots, **scenario.setup.metadata}
    given = {**start.slots, **start.seeds, **start.metadata}
    return {name: value for name, value in given.items() if written.get(name) != value}


async def _play(
    context: RunContext, assistant: Assistant | None, job: Job, talk: Talk, from_hooks: dict[str, Any]
) -> PlayedConversation:
    """The conversation. What the hooks have set is added to `from_hooks` before anybody speaks."""
    scenario = job.variant.scenario
    if obstacle := context.obstacle(scenario):
        return PlayedConversation(obstacle, Conversation(()))
    assert assistant is not None
    played = PlayedConversation(Ending(reason="outage"), Conversation(()))
    try:
        async with context.assistant_setup.prepared(scenario, job.run.slug, job.conversation_id, job.seed) as start:
            from_hooks |= _from_hooks(start, scenario)
            reader = _backend_reader(context, assistant, job, start)
            try:
                before = await reader.read("before")
            except SetupFailure:
                await assistant.close(job.conversation_id)
                raise
            async with Dialogue(assistant, job.conversation_id, start, tools_meant_to_fail(scenario)) as dialogue:
                played = await talk(dialogue)
                played = replace(played, transcript=dialogue.conversation.turns, events=tuple(dialogue.events))
                if before and not played.cut_short:
                    readings = {call: (before[call], value) for call, value in (await reader.read("after")).items()}
                    played = replace(played, conversation=replace(played.conversation, backend=readings))
    except SetupFailure as failure:
        played = replace(played, ending=Ending(reason="outage", detail=str(failure)))
    return played


def _backend_reader(context: RunContext, assistant: Assistant, job: Job, start: Start) -> BackendReader:
    setup, scenario = context.assistant_setup, job.variant.scenario
    run = {
        "conversation_id": job.conversation_id,
        "slug": job.run.slug,
        "seed": job.seed,
        "slots": {**start.slots, **start.seeds},
        "metadata": dict(start.metadata),
        "environment": setup.environment,
    }
    return BackendReader(list(backend_checks(scenario.goals.assertions)), assistant, setup.target, setup.workspace, run)
