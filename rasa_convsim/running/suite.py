"""Many runs at once."""

import asyncio
from collections.abc import AsyncGenerator
from itertools import islice

from rasa_convsim.assistants import Assistant
from rasa_convsim.results import RunResult
from rasa_convsim.running.plan import Plan
from rasa_convsim.running.run import run_once


async def run_all(plan: Plan, assistant: Assistant | None) -> AsyncGenerator[RunResult, None]:
    """Each run's result as it ends, with at most `parallel` under way. Closing the generator stops the rest."""
    waiting = iter(plan.runs)
    running: set[asyncio.Task[RunResult]] = set()
    try:
        while True:
            room = plan.settings.parallel - len(running)
            running |= {
                asyncio.create_task(run_once(plan.stage, assistant, plan.job(run))) for run in islice(waiting, room)
            }
            if not running:
                return
            ended, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            for task in ended:
                yield task.result()
    finally:
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
