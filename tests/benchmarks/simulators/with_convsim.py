"""The errand with `rasa-convsim test`, results and reports included. Tuned, litellm leaves out OpenAI's SDK."""

import os
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from unittest.mock import patch
from uuid import uuid4

from rasa_convsim.assistants import Identity, Reply
from rasa_convsim.cli import main
from rasa_convsim.results import SuiteResult, read_result
from tests.benchmarks.simulators import errand
from tests.support.suites import Suite

LISTEN = {"event": "action", "name": "action_listen"}


class Trivial:
    """As the peers' assistants: a look-up in this process."""

    identity = Identity(model="trivial", model_id="trivial", rasa_version="none")

    async def open(self, conversation_id, start):
        return Reply((LISTEN,))

    async def send(self, conversation_id, text, metadata):
        return Reply(({"event": "user", "text": text}, {"event": "bot", "text": errand.REPLIES[text]}, LISTEN))

    async def close(self, conversation_id):
        pass


@asynccontextmanager
async def connect(*_):
    yield Trivial()


def simulate(count, tuned):
    os.environ["EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER"] = str(tuned)
    suite = Suite(Path.cwd(), Path.cwd())
    suite.write("domain.yml", {"version": "3.1", "intents": ["talk"]})
    llm = {"provider": "openai", "model": errand.MODEL, "api_base": errand.provider_url(), "api_key": errand.KEY}
    section = {"llm": llm, "max_concurrent_llm_calls": count}
    suite.settings(simulation=section, evaluation=section)
    suite.scenario(simulation_context=errand.SITUATION, goals={"criteria": errand.CRITERIA})
    name = uuid4().hex
    with patch("rasa_convsim.running.assistant_setup.connect", connect), suppress(SystemExit):
        main(["test", "--runs", str(count), "--parallel", str(count), "--name", name])
    [scenario] = read_result(Path("eval/results", name, "summary.json"), SuiteResult).scenarios
    return [(run.turns, len(errand.CRITERIA) if judged_well(run) else run.reason) for run in scenario.runs]


def judged_well(run):
    return run.outcome == "passed" and run.checks >= len(errand.CRITERIA) and not run.unjudged_criteria


if __name__ == "__main__":
    errand.stay_on_loopback()
    errand.measure(simulate)
