"""Runs each simulator in a process of its own, against the same provider."""

import asyncio
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tests.benchmarks.simulators.errand import KEY
from tests.benchmarks.simulators.provider import serving
from tests.support.suites import REPOSITORY

# No other variable is passed on, so neither peer finds an account to report to.
_NO_CALLS_HOME = {
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_DISABLE_DOTENV": "1",
    "DEEPEVAL_NO_INSPECT_PROMPT": "1",
    "SCENARIO_HEADLESS": "true",
    "LITELLM_LOCAL_MODEL_COST_MAP": "True",
    "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS": "True",
    "LITELLM_MODE": "PRODUCTION",
}


@dataclass(frozen=True)
class Side:
    name: str
    python: str
    module: str
    tuned: bool = False

    def run(self, wait_s, *batches):
        """The last batch's figures, and the requests of all."""
        with tempfile.TemporaryDirectory() as folder:
            requests = asyncio.run(self._run(folder, wait_s, batches))
            return json.loads(Path(folder, "figures.json").read_text()), requests

    async def _run(self, folder, wait_s, batches):
        line = [self.python, "-m", f"tests.benchmarks.simulators.{self.module}", *map(str, [int(self.tuned), *batches])]
        async with serving(wait_s) as (url, requests):
            variables = {**_NO_CALLS_HOME, "OPENAI_BASE_URL": url, "OPENAI_API_KEY": KEY, "PYTHONUTF8": "1"}
            variables |= {"HOME": folder, "PYTHONPATH": str(REPOSITORY), "PATH": os.defpath}
            done = await asyncio.to_thread(
                subprocess.run, line, cwd=folder, env=variables, stdin=subprocess.DEVNULL, capture_output=True
            )
        if done.returncode:
            raise SystemExit(f"{self.name} failed:\n{done.stderr.decode()[-3000:]}")
        return requests


def sides(peers_python):
    """Each as it comes and tuned, ours first."""
    python = os.path.abspath(peers_python)
    peers = {"LangWatch Scenario": "with_langwatch", "DeepEval": "with_deepeval"}
    return [
        Side("rasa-convsim", sys.executable, "with_convsim"),
        Side("rasa-convsim, tuned", sys.executable, "with_convsim", tuned=True),
        *(Side(name, python, module) for name, module in peers.items()),
        *(Side(f"{name}, tuned", python, module, tuned=True) for name, module in peers.items()),
    ]
