"""The driver for Rasa Pro, in a real host, on a package of our own that only has Pro's interface. Pro is not run."""

import io
import tarfile

import pytest

from rasa_convsim.errors import AssistantUnavailable, UsageError
from tests.assistants.child import Child
from tests.project.test_pro_projects import MANTLE, read
from tests.support.suites import Suite

STAND_IN = """
import contextlib, os, sys, types
import structlog

__version__ = "3.99.0"
CHANGE = os.environ["CHANGE"]

class Event:
    def __init__(self, **data): self.data = data
    def as_dict(self): return self.data

class Agent:
    model_id, domain, events = "1", None, []
    engine_version = "crust" if CHANGE == "engine" else "mantle"
    processor = tracker_store = lock_store = property(lambda self: self)
    def is_ready(self): return True
    def lock(self, sender): return contextlib.AsyncExitStack()
    async def save(self, tracker): pass
    async def get_tracker(self, sender): return self
    retrieve_full_tracker = get_tracker

    async def handle_message(self, message):
        text, output, sender, options = message
        self.events.append(Event(event="user", timestamp=len(self.events), output=output.name(), **options))
        if text == "raise":
            self.renamed()
        try:
            raise KeyError("iban")
        except KeyError:
            structlog.get_logger().info(text, tool="pay", outcome=options["metadata"].get("outcome", "error"))

async def load_agent(model_path, endpoints): return Agent()
async def load_without_endpoints(model_path): return Agent()

class Plain:
    def __init__(self, *_, **__): pass
    def name(self): return "collector"
    @classmethod
    def get_instance(cls, file): return cls()

for module, names in {
    "core.agent": {"load_agent": load_without_endpoints if CHANGE == "parameter" else load_agent},
    "core.utils": {"AvailableEndpoints": Plain},
    "core.channels.channel": {"CollectingOutputChannel": Plain, "UserMessage": lambda *given, **more: (*given, more)},
    "shared.core.events": {} if CHANGE == "name" else {"SlotSet": Plain},
    "utils.endpoints": {"EndpointConfig": Plain, "ClientResponseError": Exception},
}.items():
    sys.modules[f"rasa.{module}"] = types.SimpleNamespace(**names)
"""
TRAINING = """
import os, shutil, sys
options = dict(zip(sys.argv, sys.argv[1:]))
assert sys.argv[1] == "train" and "--config" not in options
shutil.copy("../model.tar.gz", os.path.join(options["--out"], options["--fixed-model-name"]))
"""
LICENSING = "def validate_license_from_env(): pass\ndef is_champion_server_license(): return True"


@pytest.fixture
def connect(tmp_path):
    (tmp_path / "packages/rasa/utils").mkdir(parents=True)
    (tmp_path / "packages/rasa/__init__.py").write_text(STAND_IN)
    (tmp_path / "packages/rasa/utils/licensing.py").write_text(LICENSING)
    (tmp_path / "packages/rasa/__main__.py").write_text(TRAINING)
    (tmp_path / "packages/rasa/constants.py").touch()
    (tmp_path / "project").mkdir()
    metadata, member = b'{"trained_at": "2030-01-01T00:00:00"}', tarfile.TarInfo("metadata.json")
    member.size = len(metadata)
    with tarfile.open(tmp_path / "model.tar.gz", "w:gz") as archive:
        archive.addfile(member, io.BytesIO(metadata))
    child = Child()

    def connected(change="", **target):
        variables = {"PYTHONPATH": str(tmp_path / "packages"), "CHANGE": change}
        return child, child.connect(
            tmp_path / "project", model=tmp_path / "model.tar.gz", variables=variables, **target
        )

    yield connected
    child.disconnect()


def test_the_channel_is_honoured_and_what_only_the_log_tells_is_reported(connect):
    child, identity = connect()

    def reply(text, **metadata):
        name = f"{text} {metadata}"
        child.open(name, metadata={"a": 1})
        return child.send(name, text, a=1, **metadata)

    [event] = reply("hello", convsim_channel="slack").events
    assert (event["output"], event["input_channel"], event["metadata"]) == ("slack", "slack", {"a": 1})
    assert "router's LLM failed" in reply("llm_based_router.llm.error").outage
    [crash] = reply("mantle.skill_executor.tool_error").crashes
    assert (crash.action, crash.error) == ("pay", "KeyError: 'iban'")
    assert [len(reply("mantle.hooks.execution", outcome=each).crashes) for each in ("success", "timeout")] == [0, 1]
    raised = reply("raise")
    assert raised.crashes == ()
    assert all(words in raised.outage for words in ("3.99.0", "renamed", "--url"))
    assert ["this is 3.99.0" in identity.warnings[0], "telemetry" in identity.warnings[1]] == [True, True]


@pytest.mark.parametrize(("change", "words"), [("name", "SlotSet"), ("parameter", "endpoints"), ("engine", "crust")])
def test_a_changed_interface_is_named_with_the_version_and_the_way_round(connect, change, words):
    with pytest.raises(AssistantUnavailable, match=rf"Rasa Pro 3\.99\.0 is not as .*{words}.*--url"):
        connect(change)


def test_a_mantle_model_refuses_stubs_wherever_its_project_is(connect):
    with pytest.raises(UsageError, match="each would really run"):
        connect(stubs_only=True)


@pytest.mark.usefixtures("connect")
def test_a_mantle_project_is_trained_by_pro_alone_and_again_once_a_tool_changes(tmp_path, monkeypatch):
    suite = Suite(tmp_path / "project", tmp_path / "project")
    read(suite.root, MANTLE)
    suite.scenario(steps=[{"user": "hello"}])
    assert "needs Rasa Pro" in suite.command("test", "--train").stderr
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "packages"))
    monkeypatch.setenv("CHANGE", "")

    first = suite.command("test", "--train")
    suite.write("skills/returns/tools.py", "async def print_label(): ...")
    second = suite.command("test")

    assert (first.returncode, second.returncode) == (0, 0)
    assert "skills, tools, hooks or settings have changed" in second.stderr
    assert len(list(suite.root.glob("models/*.tar.gz"))) == 2
