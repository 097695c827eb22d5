"""The errand with DeepEval.

Tuned, it keeps one HTTP client, asks no model when to stop or how to judge, and calls its metrics without a report.
"""

import asyncio
from functools import cache

from tests.benchmarks.simulators import errand

errand.stay_on_loopback()

from deepeval import evaluate  # noqa: E402
from deepeval.dataset import ConversationalGolden  # noqa: E402
from deepeval.evaluate import AsyncConfig  # noqa: E402
from deepeval.metrics import ConversationalGEval  # noqa: E402
from deepeval.models import GPTModel  # noqa: E402
from deepeval.simulator import ConversationSimulator  # noqa: E402
from deepeval.simulator.controller import proceed  # noqa: E402
from deepeval.test_case import MultiTurnParams, Turn  # noqa: E402


async def trivial(input):
    return Turn(role="assistant", content=errand.REPLIES[input])


def metric(model, **how):
    return ConversationalGEval(name=str(how), evaluation_params=[MultiTurnParams.CONTENT], model=model, **how)


def as_it_comes(model, goldens):
    simulator = ConversationSimulator(trivial, simulator_model=model, max_concurrent=len(goldens))
    cases = simulator.simulate(goldens, max_user_simulations=len(errand.EXCHANGES))
    metrics = [metric(model, criteria=criterion) for criterion in errand.CRITERIA]
    results = evaluate(cases, metrics, async_config=AsyncConfig(max_concurrent=len(goldens))).test_results
    return cases, [result.metrics_data for result in results]


def when_tuned(model, goldens):
    model.load_model = cache(model.load_model)
    simulator = ConversationSimulator(
        trivial, simulator_model=model, max_concurrent=len(goldens), stopping_controller=lambda: proceed()
    )
    cases = simulator.simulate(goldens, max_user_simulations=len(errand.EXCHANGES))
    metrics = [[metric(model, evaluation_steps=[criterion]) for criterion in errand.CRITERIA] for _ in cases]
    pairs = [(case, each) for case, own in zip(cases, metrics, strict=True) for each in own]
    calls = [each.a_measure(case, _show_indicator=False) for case, each in pairs]
    asyncio.get_event_loop().run_until_complete(asyncio.gather(*calls))
    return cases, metrics


def simulate(count, tuned):
    model = GPTModel(errand.MODEL, api_key=errand.KEY, base_url=errand.provider_url())
    goldens = [
        ConversationalGolden(scenario=errand.SITUATION, expected_outcome="The money is sent") for _ in range(count)
    ]
    cases, metrics = (when_tuned if tuned else as_it_comes)(model, goldens)
    return [(len(case.turns) // 2, sum(each.success for each in own)) for case, own in zip(cases, metrics, strict=True)]


if __name__ == "__main__":
    errand.measure(simulate)
