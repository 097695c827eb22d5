"""What `init` writes passes when a model plays it. The model says what the offline user said, and then more."""

import json
import shutil

from rasa_convsim.api.init import init
from rasa_convsim.project import Project
from rasa_convsim.results import RunResult, read_result
from rasa_convsim.scenario import Scenario
from rasa_convsim.users.brief import Briefing
from tests.benchmarks.prose_verdicts import customer
from tests.support.reviewer import review
from tests.support.suites import command, runs_of
from tests.support.werkstatt import werkstatt  # noqa: F401


def brief_of(run, project):
    return " ".join(Briefing(Scenario.model_validate(run.scenario), Project.read(project)).text.split())


def imitating(runs, farewell, project):
    """A model that repeats each run's messages, also those that were the script's, and says farewell."""
    lines = {
        brief_of(run, project): [
            *(f"[{turn.user.button}]" if turn.user.button else turn.user.text for turn in run.transcript if turn.user),
            farewell,
        ]
        for run in runs
        if run.user == "offline"
    }

    def reply(request):
        brief = " ".join(request["messages"][0]["content"].split())
        return customer(lines[max((each for each in lines if each in brief), key=len)])(request)

    return reply


def test_on_the_bank_with_no_call_for_a_review(suite, provider, bank):
    suite.settings({"strict": True}, simulation={"llm": provider.llm("player")})
    init()
    provider.answer("player", imitating(runs_of(suite.run(user="offline")), "thanks", bank))
    provider.answer("reviewer", review("left_brief"))

    runs = [run for run in runs_of(suite.run()) if run.user == "llm"]

    assert [(run.scenario_slug, run.reason, run.failures) for run in runs if run.outcome != "passed"] == []
    assert len(runs) > 8


def test_on_an_assistant_that_knows_no_farewell(werkstatt, provider, tmp_path):  # noqa: F811
    shutil.copytree(werkstatt, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns(".rasa"))
    init(tmp_path)
    command("test", "--name", "offline", cwd=tmp_path)
    saved = (read_result(path, RunResult) for path in tmp_path.glob("eval/results/offline/*/run_1.json"))
    provider.answer("player", imitating(saved, "tschüss", tmp_path))
    (tmp_path / "eval" / "conftest.yml").write_text(json.dumps({"simulation": {"llm": provider.llm("player")}}))

    done = command("test", "--strict", cwd=tmp_path)

    assert done.returncode == 0, done.stdout
    assert any('For L20, say "Reifenwechsel".' in each["messages"][0]["content"] for each in provider.requests)
