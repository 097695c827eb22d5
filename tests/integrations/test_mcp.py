"""The SDK's real client against `rasa-convsim mcp`, on a copy of the bank whose action has a fault."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
import yaml
from anyio.from_thread import start_blocking_portal
from click.testing import CliRunner
from mcp import ClientSession, StdioServerParameters
from mcp.client.stdio import stdio_client

from rasa_convsim.assistants.warm import let_go
from rasa_convsim.cli import main
from tests.support.suites import Suite

SOUND = 'bank.BALANCES[tracker.get_slot("account")]'
FAULTY = 'bank.BALANCES[tracker.get_slot("account").replace("savings", "saving")]'
GREETING = [{"user": "/greet"}]


class Client:
    """Calls tools from plain tests. Results are read by the protocol's names, which both SDKs know."""

    def __init__(self, portal, session, suite):
        self.portal, self.session, self.suite = portal, session, suite
        self.progress = []

    async def send(self, tool, on_progress=None, **arguments):
        async def note(*news):
            self.progress.append(news)

        result = await self.session.call_tool(tool, arguments, progress_callback=on_progress or note)
        return result.model_dump(by_alias=True)

    def result(self, tool, arguments):
        self.progress.clear()
        return self.portal.call(lambda: self.send(tool, **arguments))

    def call(self, tool, **arguments):
        result = self.result(tool, arguments)
        assert not result["isError"], result["content"]
        assert json.loads(result["content"][0]["text"]) == result["structuredContent"]
        return result["structuredContent"]

    def error(self, tool, **arguments):
        result = self.result(tool, arguments)
        assert result["isError"], result
        return result["content"][0]["text"]

    @property
    def loaded(self):
        return any(message.startswith("Loading") for *_, message in self.progress)


@asynccontextmanager
async def connected(root, log):
    arguments = ["-m", "rasa_convsim", "mcp", "--root", str(root)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ), cwd=root.parent)
    async with stdio_client(server, errlog=log) as streams, ClientSession(*streams) as session:
        await session.initialize()
        yield session


def copy_of(bank, root):
    shutil.copytree(bank, root / "bank", ignore=shutil.ignore_patterns(".rasa", "__pycache__"))
    return Suite(root, root / "bank")


@pytest.fixture(scope="module")
def client(bank, tmp_path_factory):
    suite = copy_of(bank, tmp_path_factory.mktemp("mcp").resolve() / "project")
    suite.samples("balance_correction", "small_talk")
    with (
        (suite.root.parent / "stderr.txt").open("w") as log,
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(connected(suite.root, log)) as session,
    ):
        yield Client(portal, session, suite)
    assert let_go(suite.project) == 0, "the assistant outlived the server that loaded it"


def test_a_failure_is_read_and_pinned_and_the_same_server_passes_the_pin_once_the_action_is_mended(client):
    action = client.suite.project / "actions" / "balances.py"
    mended = action.read_text()
    action.write_text(mended.replace(SOUND, FAULTY))

    before = client.call("evaluate_agent", scenario_paths=["small_talk", "balance_correction"], run_count=5)

    [cause] = before["failures"]
    assert (before["passed"], cause["runs"], cause["check"]) == (False, 5, "action_crashed(action_tell_balance)")
    assert "KeyError: 'saving'" in cause["message"]
    assert any("balances.py" in line for line in cause["transcript"])
    assert any(line.startswith(f"{cause['turn']} user:") for line in cause["transcript"])
    assert [(each["slug"], each["score"]) for each in before["scenarios"]] == [
        ("balance_correction", "0/5"),
        ("small_talk", "5/5"),
    ]
    assert len(json.dumps(before)) < 3000
    figures = [figure for figure, *_ in client.progress]
    assert figures == sorted(set(figures)) and (10, 10) in [news[:2] for news in client.progress]

    run = client.call("read_run", run_file=cause["run_file"])
    assert run["outcome"] == "failed" and set(cause["transcript"]) < set(run["transcript"])

    pinned = client.call("pin_run", run_file=cause["run_file"], out="eval/scenarios/savings_told.yml")
    assert pinned["confirmations"] == 10
    assert not client.call("evaluate_agent", scenario_paths=[pinned["scenario_file"]])["passed"]
    assert not client.loaded

    action.write_text(mended)

    after = client.call("evaluate_agent", run_count=5)
    assert not client.loaded
    assert (after["passed"], after["failures"]) == (True, [])
    [told] = [each for each in after["scenarios"] if each["slug"] == "savings_told"]
    assert (told["score"], told["metrics"]["efficiency"], after["usage"]["cost_usd"]) == ("5/5", 100, 0)
    assert client.call("read_run", run_file=told["run_file"].removeprefix("eval/results/"))["outcome"] == "passed"
    compared = client.call("compare_results", before=Path(before["results_dir"]).name, after=after["results_dir"])
    changes = compared["changes"]
    assert compared["diff"][1] == "1. action_tell_balance no longer crashes (5 conversations)"
    assert compared["diff"][2].endswith(", changed since the baseline")
    again = client.call("evaluate_agent", scenario_paths=["small_talk"], baseline=Path(after["results_dir"]).name)
    assert again["diff"] == ["no change in 1 conversation"]
    assert client.call("wait_for_result")["reply"] == again
    assert {each["slug"]: each["kind"] for each in changes} == {"balance_correction": "fixed", "savings_told": "new"}


def test_the_tools_are_the_documented_ones(client):
    tools = [tool.model_dump(by_alias=True) for tool in client.portal.call(client.session.list_tools).tools]
    manual = (Path(__file__).parents[2] / "docs/reference/commands.md").read_text()

    assert len(tools) == 10
    words = [word for tool in tools for word in (tool["name"], *tool["inputSchema"].get("properties", ()))]
    assert [word for word in words if f"`{word}`" not in manual] == []
    assert all(tool["description"] and tool["outputSchema"] for tool in tools)


def test_scenarios_are_listed(client):
    listed = {each["slug"]: each for each in client.call("list_scenarios")["scenarios"]}

    assert listed["balance_correction"]["file"] == "eval/scenarios/balance_correction.yml"
    assert listed["balance_correction"]["tags"] == ["balances", "corrections"]


def test_the_project_is_described(client):
    whole, some = client.call("describe_project"), client.call("describe_project", matching="HOURS")

    [transfer] = [task for task in whole["tasks"] if task["name"] == "transfer_form"]
    assert (transfer["intents"], transfer["slots"]) == (["transfer_money"], ["recipient", "amount", "confirmed"])
    assert transfer["examples"] and "amount" in [slot["name"] for slot in whole["slots"]]
    assert {each["name"]: each["place"] for each in whole["actions"]}["action_transfer"].startswith("bank/actions/")
    assert [each["text"] for each in some["responses"]] == ["Our branch is open Monday to Friday, from 9 am to 5 pm."]


def test_messages_are_sent_in_one_conversation(client):
    reply = client.call("talk_to_assistant", messages=["I need to pay Bob", "50"])

    assert "2 slot_set: amount = 50.0" in reply["transcript"]
    assert (reply["slots"]["recipient"], reply["waiting_for"], reply["ended"]) == ("Bob", "confirmed", None)


def test_a_faulty_file_is_a_reply_of_validate_and_an_error_of_evaluate(client):
    text = "scenario:\n  name: Typo\n  steps: [{user: hi}]\n  goals:\n    assertions: [{slot_was_set: acount}]\n"
    client.suite.write("drafts/typo.yml", text)

    reply = client.call("validate_scenario", scenario_path="drafts/typo.yml")

    [fault] = reply["faults"]
    assert (reply["passed"], fault["file"], fault["line"]) == (False, "drafts/typo.yml", 5)
    assert 'did you mean "account"?' in client.error("evaluate_agent", scenario_paths=["drafts/typo.yml"])
    sound = [client.call("validate_scenario", scenario_path="small_talk", domain_folder=it) for it in ("bank", "eval")]
    assert [(each["passed"], len(each["warnings"])) for each in sound] == [(True, 0), (True, 1)]


def test_rasas_arguments_are_taken_and_a_name_that_is_used_again_overwrites_nothing(client):
    file = "eval/scenarios/small_talk.yml"
    arguments = {"run_count": 1, "parallelism": 3, "rasa_server_url": None, "show_tracker_events": True}

    first = client.call("evaluate_agent", scenario_paths=[file], experiment_timestamp="shared", **arguments)
    second = client.call("evaluate_agent", scenario_path=file, experiment_id="shared")

    assert [first["results_dir"], second["results_dir"]] == ["eval/results/shared", "eval/results/shared_2"]


@pytest.mark.parametrize(
    ("tool", "arguments", "mend"),
    [
        ("evaluate", {}, 'did you mean "evaluate_agent"?'),
        ("evaluate_agent", {"run_cont": 5}, 'did you mean "run_count"?'),
        ("evaluate_agent", {"run_count": 0}, "run_count: Input should be greater than 0"),
        ("evaluate_agent", {"scenario_paths": ["smal_talk"]}, 'did you mean "small_talk"?'),
        ("evaluate_agent", {"experiment_timestamp": "../up"}, "names a folder"),
        ("evaluate_agent", {"rasa_server_url": "nonsense"}, "not an HTTP address"),
        ("read_run", {}, "run_file: Field required"),
        ("read_run", {"run_file": "eval/conftest.yml"}, "not a run's JSON"),
        ("read_run", {"run_file": "a\0b"}, "not a usable path"),
        ("compare_results", {"before": "eval", "after": "eval"}, "no results in"),
    ],
)
def test_a_bad_call_is_a_tool_error_with_the_mend(client, tool, arguments, mend):
    assert mend in client.error(tool, **arguments)


def test_no_path_leads_out_of_the_project(client, tmp_path):
    (tmp_path / "away.yml").write_text("scenario: {name: Away, steps: [{user: hi}]}")
    root = client.suite.root
    (root / "door").symlink_to(tmp_path)
    (root / "linked").mkdir()
    (root / "linked" / "away.yml").symlink_to(tmp_path / "away.yml")

    for place in (str(tmp_path), os.path.relpath(tmp_path, root), "door"):
        errors = [
            client.error("evaluate_agent", scenario_paths=[f"{place}/away.yml"]),
            client.error("validate_scenario", scenario_path=place),
            client.error("read_run", run_file=f"{place}/run_1.json"),
            client.error("compare_results", before=place, after="eval"),
            client.error("compare_results", before="eval", after=place),
            client.error("pin_run", run_file=f"{place}/run_1.json", out="eval/scenarios/new.yml"),
            client.error("pin_run", run_file="run_1.json", out=f"{place}/new.yml"),
            client.error("explore_agent", out=place),
            client.error("validate_scenario", scenario_path="linked"),
        ]
        assert [error for error in errors if "leads outside the project" not in error] == []


@pytest.mark.parametrize(
    ("behind", "check"),
    [
        ("drafts/limits.py", "from drafts.limits import FINE"),
        ("drafts/limits.py", "from drafts import limits; FINE = limits.FINE"),
        ("../shared/limits.py", "import sys; sys.path.append('../shared'); from limits import FINE"),
        ("drafts/own.env", "import dotenv, os; dotenv.load_dotenv('drafts/own.env'); FINE = eval(os.getenv('FINE'))"),
    ],
    ids=["module", "folder without __init__", "outside the project", "variable"],
)
@pytest.mark.parametrize("name", ["drafts.checks:fine", "drafts/checks.py:fine"])
def test_an_edit_to_what_lies_behind_a_check_is_picked_up(client, behind, check, name):
    client.suite.write("drafts/checks.py", f"{check}\nassert FINE\ndef fine(conversation):\n    return True\n")
    scenario = {"name": "Own", "steps": GREETING, "goals": {"assertions": [{"python": name}]}}
    client.suite.write("drafts/own.yml", {"scenario": scenario})
    verdicts = []

    for value in ("True ", "False"):
        client.suite.write(behind, f"FINE = {value}\n")
        verdicts.append(client.call("validate_scenario", scenario_path="drafts/own.yml")["passed"])

    assert verdicts == [True, False]


def test_a_cancelled_call_keeps_its_finished_runs_and_the_next_call_waits_for_it(client):
    async def cancel_after_two_runs():
        two_ended = asyncio.Event()

        async def watch(figure, *_):
            if figure >= 2:
                two_ended.set()

        arguments = {"scenario_paths": ["small_talk"], "run_count": 2000, "experiment_timestamp": "cut"}
        call = asyncio.create_task(client.send("evaluate_agent", watch, **arguments))
        await asyncio.wait_for(two_ended.wait(), 120)
        call.cancel()

    client.portal.call(cancel_after_two_runs)

    assert client.call("evaluate_agent", scenario_paths=["small_talk"], experiment_timestamp="whole")["passed"]
    summary = json.loads((client.suite.root / "eval/results/cut/summary.json").read_text())
    assert not summary["passed"] and 2 <= len(summary["scenarios"][0]["runs"]) < 2000
    assert "Interrupted" in (client.suite.root / "eval/results/cut/summary.txt").read_text()
    compared = client.call("compare_results", before="eval/results/whole", after="eval/results/cut")
    assert not compared["passed"] and compared["warnings"][-1].startswith("small_talk: ")


def test_exploring_says_what_it_found(client):
    reply = client.call("explore_agent", run_count=3, seed=1)

    assert reply["summary"] == "0 findings in 3 conversations"
    assert reply["warnings"][0].startswith("These actions will really run")


def test_stdout_holds_only_the_protocol_whatever_the_projects_code_prints_and_reads(suite, tmp_path):
    suite.write("eval/own.py", "import os\nprint('printed')\nos.system('echo echoed; cat')\nfine = lambda _: True\n")
    suite.scenario(steps=GREETING, goals={"assertions": [{"python": "eval/own.py:fine"}]})
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": {"name": "validate_scenario", "arguments": {}}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    replies = []

    with subprocess.Popen([sys.executable, "-m", "rasa_convsim", "mcp"], cwd=tmp_path, text=True, **pipes) as server:
        for message in messages:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            replies += [json.loads(server.stdout.readline())] if "id" in message else []
        rest, noise = server.communicate(timeout=60)

    assert replies[1]["result"]["structuredContent"]["passed"]
    assert (server.returncode, rest, sorted(noise.split())) == (0, "", ["echoed", "printed"])


def test_an_sdk_that_is_too_old_is_named_with_what_to_install(tmp_path):
    (tmp_path / "mcp-1.9.4.dist-info").mkdir()
    (tmp_path / "mcp-1.9.4.dist-info" / "METADATA").write_text("Name: mcp\nVersion: 1.9.4\n")
    line = [sys.executable, "-m", "rasa_convsim", "mcp"]

    done = subprocess.run(line, cwd=tmp_path, input="", capture_output=True, text=True, check=False)

    assert (done.returncode, done.stdout) == (2, "")
    assert "1.9.4" in done.stderr and "pip install 'rasa-convsim[mcp]'" in done.stderr


def test_the_skill_is_printed_and_its_scenario_passes(client):
    text = CliRunner().invoke(main, ["mcp", "--skill"]).output
    client.suite.write("drafts/taught.yml", text.split("```yaml\n")[1].split("```")[0])

    assert yaml.safe_load(text.split("---")[1]).keys() == {"name", "description"}
    assert client.call("evaluate_agent", scenario_paths=["drafts/taught.yml"])["passed"]
