"""An `eval/` folder of a test's own, run against a real assistant."""

import json
import subprocess
import sys
from pathlib import Path

import rasa_convsim
from rasa_convsim.results import RunResult, read_result

REPOSITORY = Path(__file__).resolve().parents[2]
BANK = REPOSITORY / "eval" / "assistant"
SAMPLE_SCENARIOS = REPOSITORY / "eval" / "scenarios"


class Suite:
    """Writes scenarios and settings below `root`, which must be the current folder, and runs them."""

    def __init__(self, root, project):
        self.root = root
        self.project = project
        (root / "eval" / "scenarios").mkdir(parents=True, exist_ok=True)
        self.settings()

    def settings(self, convsim=None, **sections):
        self.write("eval/conftest.yml", {"convsim": {"project": str(self.project), **(convsim or {})}, **sections})

    def scenario(self, slug="case", **scenario):
        return self.write(f"eval/scenarios/{slug}.yml", {"scenario": {"name": slug, **scenario}})

    def samples(self, *slugs):
        """Copy some of the sample scenarios, or all."""
        for path in SAMPLE_SCENARIOS.glob("*.yml"):
            if not slugs or path.stem in slugs:
                self.write(f"eval/scenarios/{path.name}", path.read_text(encoding="utf-8"))

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=2), encoding="utf-8")
        return path

    def run(self, **options):
        """Run in this process, where the bank stays loaded from one test to the next."""
        return rasa_convsim.run(rasa_convsim.Options(**options))

    def run_one(self, **options):
        """The whole result of the only run."""
        [run] = runs_of(self.run(**options))
        return run

    def command(self, *arguments):
        """Run the real command in a process of its own, which costs a start of Rasa."""
        return command(*arguments, cwd=self.root)


def command(*arguments, cwd):
    line = [sys.executable, "-m", "rasa_convsim", *map(str, arguments)]
    return subprocess.run(line, cwd=cwd, capture_output=True, text=True, timeout=600, check=False)


def runs_of(result):
    """The whole results of all runs."""
    return [read_result(Path(run.file), RunResult) for scenario in result.scenarios for run in scenario.runs]


def spoken(run):
    """All that both sides said."""
    return [(turn.user and turn.user.text, [said.text for said in turn.replies]) for turn in run.transcript]
