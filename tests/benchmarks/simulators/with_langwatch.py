"""The errand with LangWatch Scenario. Tuned, it is silent, and a script calls the judge only at the end."""

import asyncio

from tests.benchmarks.simulators import errand

errand.stay_on_loopback()

import scenario  # noqa: E402


class Trivial(scenario.AgentAdapter):
    async def call(self, input):
        return errand.REPLIES[input.last_new_user_message_str()]


async def converse(tuned):
    llm = {"model": f"openai/{errand.MODEL}", "api_base": errand.provider_url(), "api_key": errand.KEY}
    turns = [step() for _ in errand.EXCHANGES for step in (scenario.user, scenario.agent)]
    result = await scenario.run(
        name="errand",
        description=errand.SITUATION,
        agents=[Trivial(), scenario.UserSimulatorAgent(**llm), scenario.JudgeAgent(criteria=errand.CRITERIA, **llm)],
        max_turns=len(errand.EXCHANGES),
        **({"script": [*turns, scenario.judge()], "verbose": False} if tuned else {}),
    )
    return sum(message["role"] == "user" for message in result.messages), len(result.passed_criteria)


async def all_at_once(count, tuned):
    return await asyncio.gather(*(converse(tuned) for _ in range(count)))


if __name__ == "__main__":
    errand.measure(lambda count, tuned: asyncio.run(all_at_once(count, tuned)))
