"""One run: play, check, decide."""

import time
from uuid import uuid4

from rasa_convsim.assistants import Assistant, Start
from rasa_convsim.conversation import Conversation
from rasa_convsim.llm import Meter
from rasa_convsim.results import RunId, RunResult
from rasa_convsim.running.checking import check_assertions, check_criteria
from rasa_convsim.running.dialogue import Dialogue
from rasa_convsim.running.outcome import decide
from rasa_convsim.running.plan import Plan, timestamp
from rasa_convsim.running.play import Played, play


async def run_once(plan: Plan, assistant: Assistant | None, run: RunId) -> RunResult:
    """The run's whole result, with secrets hidden. Only a run that is skipped can do without an assistant."""
    file = plan.files[run.slug]
    scenario, seed, meter = file.scenario, run.seed(plan.settings.seed), Meter()
    conversation_id, began_at, began = f"sim-{uuid4()}", timestamp(), time.perf_counter()
    dialogue = None
    if obstacle := plan.cast.obstacle(scenario):
        played = Played(obstacle, Conversation(()))
    else:
        assert assistant is not None
        user = plan.cast.user(scenario, seed, meter)
        start = Start(seed, scenario.setup.initial_slots, {"is_simulation": True, **scenario.setup.metadata})
        async with Dialogue(assistant, conversation_id, start) as dialogue:
            played = await play(scenario, user, dialogue, scenario.max_turns or plan.settings.max_turns)
    criteria, judge_error = await check_criteria(scenario, played, plan.cast.judge, meter)
    checks = (*check_assertions(scenario, played), *criteria)
    decision = decide(played, checks, judge_error, strict=plan.policy.strict)
    result = RunResult(
        scenario_slug=run.slug,
        variant=run.variant,
        run_index=run.index,
        attempt=run.attempt,
        seed=seed,
        timestamp=began_at,
        duration_s=round(time.perf_counter() - began, 3),
        conversation_id=conversation_id,
        user=plan.cast.kind_of_user(scenario),
        outcome=decision.outcome,
        reason=decision.reason,
        ending=played.ending,
        failures=decision.failures,
        warnings=decision.warnings,
        checks=checks,
        criteria_error=judge_error,
        usage=meter.total,
        scenario=file.written,
        transcript=dialogue.conversation.turns if dialogue else (),
        events=tuple(dialogue.events) if dialogue else (),
    )
    return plan.secrets.hidden_in(result)
