import asyncio
import io
import json
import os
import shutil
import tarfile

import pytest

from rasa_convsim.assistants import Target, connect
from rasa_convsim.assistants.models import changed_since, model_name, newest_model
from rasa_convsim.errors import AssistantUnavailable, InvalidFiles, UsageError
from rasa_convsim.project import Layout
from tests.assistants.child import note, started, story
from tests.assistants.conftest import SHOP


def refused(root, error, **target):
    """The message of an error that comes before any of the project's code is imported."""

    async def attempt():
        async with connect(Layout.of(root), Target(**target), lambda _: None):
            pass

    with pytest.raises(error) as caught:
        asyncio.run(attempt())
    return str(caught.value)


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def archive(root):
    (path,) = (root / "models").iterdir()
    return path


def as_if_by_rasa_train(root):
    archive(root).rename(root / "models" / "20240102-brisk-otter.tar.gz")


def repacked(model, target, **metadata):
    """A copy of the model with other metadata."""
    with tarfile.open(model) as old, tarfile.open(target, "w:gz") as new:
        for member in old:
            content = old.extractfile(member).read() if member.isfile() else b""
            if member.name == "metadata.json":
                content = json.dumps({**json.loads(content), **metadata}).encode()
            member.size = len(content)
            new.addfile(member, io.BytesIO(content))
    return target


def test_a_project_without_a_model_is_trained_first(first, root):
    assert first.notices == ["Training a model", f"Loading {archive(root).name}"]
    assert (first.identity.model, first.identity.rasa_version) == (archive(root).name, "3.6.21")
    with tarfile.open(archive(root)) as model:
        assert first.identity.model_id == json.load(model.extractfile("metadata.json"))["model_id"]


def test_training_and_loading_change_no_file_of_the_project_or_the_home(first):
    def contents(folder):
        files = (file for file in folder.rglob("*") if file.is_file() and file.suffix not in (".pyc", ".gz"))
        return {file.relative_to(folder): file.read_bytes() for file in files}

    assert contents(first.folder / "trained") == contents(SHOP)
    # Matplotlib, which Rasa imports, keeps a cache of fonts.
    assert [file for file in contents(first.folder / "home") if "matplotlib" not in file.parts] == []


def test_rasa_is_silent(first, shop):
    sizes = [(first.folder / name).stat().st_size for name in ("stdout", "stderr")]

    for deed in ("fail", "chatter", "unknown_event"):
        shop.ask("/do", action_do=deed)

    assert first.output == ""
    assert [(first.folder / name).stat().st_size for name in ("stdout", "stderr")] == sizes


def test_logs_go_to_stderr_when_asked_for(first, child, root):
    child.connect(root, show_logs=True)
    before = (first.folder / "stdout").read_text()
    child.ask("/do", action_do="chatter")
    child.ask("/garble")

    logs = (first.folder / "stderr").read_text()
    assert "WARNING actions.deeds: stock is low" in logs
    assert "ERROR rasa.core.processor: Encountered an exception while running action 'utter_garbled'" in logs
    assert (first.folder / "stdout").read_text() == before


def test_disconnecting_puts_the_process_back_as_it_was(first, shop, root):
    shop.ask("/do", action_do="silence_logging")
    assert shop.surroundings()["folder"] == str(root)
    assert shop.surroundings()["variables"][0] == "false"

    shop.disconnect()

    assert shop.surroundings() == first.surroundings


def test_a_second_connection_reuses_the_agent_and_the_actions(child, root):
    child.connect(root)
    before = note(child.ask("/do", action_do="look_around"))["components"]
    child.disconnect()

    assert child.connect(root).warnings == ()
    assert note(child.ask("/do", action_do="look_around"))["components"] == before


def test_another_project_gets_a_host_that_imports_its_own_code(child, root, other):
    (other / "actions" / "deeds.py").write_text("raise RuntimeError('the other shop')")

    with pytest.raises(AssistantUnavailable, match="the other shop"):
        child.connect(other)


@pytest.mark.parametrize("file", ["actions/deeds.py", "actions/new.py"])
def test_changed_code_is_never_run_stale(first, child, root, file):
    with (root / file).open("a") as source:
        source.write("\nraise RuntimeError('the new code')\n")

    with pytest.raises(AssistantUnavailable, match="the new code"):
        child.connect(root)
    assert child.surroundings() == first.surroundings


def test_a_changed_component_needs_a_new_process_too(child, root):
    (root / "closed").touch()
    child.connect(root)
    child.disconnect()

    edit(root / "components.py", "no such word", "no such thing")

    with pytest.raises(AssistantUnavailable, match="the shop is closed"):
        child.connect(root)


def test_a_model_in_use_is_not_swapped(shop, root, tmp_path):
    shop.open("a")
    (root / "closed").touch()

    with pytest.raises(AssistantUnavailable, match="the shop is closed"):
        shop.connect(root, model=repacked(archive(root), tmp_path / "copy.tar.gz", model_id="second"))

    assert "utter_greet" in story(shop.send("a", "hello"))


def test_the_newest_model_is_used_unless_one_is_named(child, root):
    older = archive(root)
    repacked(older, root / "models" / "a.tar.gz", model_id="newer")

    assert child.connect(root).model_id == "newer"
    child.disconnect()
    assert child.connect(root, model=older).model == older.name


def test_our_model_is_stale_by_content_not_by_date(child, root):
    os.utime(root / "data" / "nlu.yml")
    assert child.connect(root).warnings == ()

    edit(root / "data" / "nlu.yml", "good morning", "good evening")

    (warning,) = child.connect(root, model=archive(root)).warnings
    assert "is out of date" in warning
    assert "Leave out --model" in warning


def test_a_model_that_is_known_not_to_match_is_not_the_one_tested(child, root):
    original, text = archive(root).name, (root / "domain.yml").read_text()
    shutil.copy(root / "models" / original, root / "models" / "by-rasa-train.tar.gz")
    edit(root / "domain.yml", "Which size?", "What size?")

    retrained = child.connect(root)
    assert retrained.warnings == ()
    assert retrained.model == model_name(Layout.of(root)) != original
    assert "differs from the project's (response utter_ask_size)" in " ".join(child.notices())
    child.disconnect()

    (root / "domain.yml").write_text(text)
    assert child.connect(root).model == original
    assert "Training a model" not in child.notices()


def test_our_outdated_model_gives_no_verdict_if_no_other_can_be_trained(other):
    (other / "config.yml").unlink()

    assert "There is no config.yml" in refused(other, UsageError)


def test_a_model_from_rasa_train_is_stale_once_a_training_file_is_newer(child, root):
    as_if_by_rasa_train(root)
    assert child.connect(root).warnings == ()

    os.utime(root / "data" / "rules.yml")

    (warning,) = child.connect(root).warnings
    assert "data/rules.yml changed after it was trained. Run with --train" in warning


@pytest.mark.parametrize("place", ["domain.yml", "domain/all.yml"])
def test_a_model_from_rasa_train_is_stale_if_its_domain_differs_whatever_the_dates(child, root, place):
    as_if_by_rasa_train(root)
    (root / place).parent.mkdir(exist_ok=True)
    domain = (root / "domain.yml").rename(root / place)
    assert child.connect(root).warnings == ()

    edit(domain, "Which size?", "What size?")
    edit(domain, "[size, colour]\nslots", "[size, colour, sleeves]\nslots")
    os.utime(domain, (0, 0))

    (warning,) = child.connect(root, model=root / "models").warnings
    assert "its domain differs from the project's (entity sleeves, response utter_ask_size)" in warning


@pytest.mark.parametrize(
    "change",
    [
        lambda config: config["pipeline"][-1].update(threshold=0.99),
        lambda config: config["pipeline"].pop(),
        lambda config: config["policies"].append({"name": "MemoizationPolicy"}),
    ],
)
def test_a_model_from_rasa_train_is_stale_if_its_components_differ(root, change):
    as_if_by_rasa_train(root)
    layout, model = Layout.of(root), newest_model(root / "models")
    config = layout.read_config()
    layout.config.write_text(json.dumps(config))
    assert changed_since(model, layout) is None

    change(config)
    layout.config.write_text(json.dumps(config))

    assert changed_since(model, layout) == "pipeline or policies"


def test_duckling_without_a_url_gets_a_warning(first):
    (warning,) = first.identity.warnings
    assert "RASA_DUCKLING_HTTP_URL" in warning


def test_a_model_that_cannot_converse_is_refused(child, root, tmp_path):
    model = repacked(archive(root), tmp_path / "nlu.tar.gz", training_type=1)

    with pytest.raises(AssistantUnavailable, match="is an NLU-only model"):
        child.connect(root, model=model)


def test_a_model_that_rasa_refuses_gets_the_cause_and_a_mend(child, root, tmp_path):
    model = repacked(archive(root), tmp_path / "old.tar.gz", rasa_open_source_version="3.0.0")

    with pytest.raises(AssistantUnavailable, match=r"(?s)could not load old.tar.gz.*3\.0\.0.*--train"):
        child.connect(root, model=model)


@pytest.mark.parametrize(
    "damage", [lambda data: data[: len(data) // 2], lambda data: b"version https", lambda data: b""]
)
def test_a_damaged_archive_is_named(other, damage):
    archive(other).write_bytes(damage(archive(other).read_bytes()))

    assert f"{archive(other).name} is damaged or is not a Rasa 3 model" in refused(other, AssistantUnavailable)


def test_asking_for_a_model_that_cannot_be_had_is_bad_usage(untrained, tmp_path):
    assert "There is no model at" in refused(untrained, UsageError, model=tmp_path / "absent.tar.gz")
    assert "There is no model (*.tar.gz) in" in refused(untrained, UsageError, model=tmp_path)
    assert "Leave out one of them" in refused(untrained, UsageError, model=untrained / "config.yml", train=True)
    assert "There is no config.yml" in refused(tmp_path, UsageError)


@pytest.mark.parametrize(
    ("content", "fault"),
    [
        ("nlg:\n  url: a: b\n", "endpoints.yml:2: not valid YAML"),
        ("nlg: here\n", "nlg must hold `key: value` pairs"),
        ("nlg:\n  url: ${SHOP_UNSET}\n", "needs the environment variable SHOP_UNSET"),
    ],
)
def test_a_fault_in_the_endpoints_is_named(untrained, content, fault):
    (untrained / "endpoints.yml").write_text(content)

    assert fault in refused(untrained, InvalidFiles)


@pytest.mark.parametrize(
    ("module", "file", "source", "expected"),
    [
        (None, "actions/deeds.py", "import absent", 'actions/deeds.py", line 1.*package that provides "absent"'),
        (None, "actions.py", "def run(:", r"SyntaxError: .*actions.py, line 1"),
        ("backend", "backend.py", "import os\nos.environ['SHOP_KEY']", "backend.py\", line 2.*KeyError: 'SHOP_KEY'"),
        ("backend", "other.py", "", 'There is no module "backend"'),
    ],
)
def test_actions_that_cannot_be_imported_give_the_real_cause(other, tmp_path, module, file, source, expected):
    if file == "actions.py":
        shutil.rmtree(other / "actions")
    if module:
        (other / "endpoints.yml").write_text(f"action_endpoint:\n  actions_module: {module}\n")
    (other / file).write_text(source)

    with started(tmp_path) as child, pytest.raises(AssistantUnavailable, match=f"(?s){expected}") as caught:
        child.connect(other)
    assert "site-packages" not in str(caught.value)
    assert ("--actions http://" in str(caught.value)) == bool(source)


def test_a_project_without_custom_actions_works(other, tmp_path):
    shutil.rmtree(other / "actions")
    with tarfile.open(archive(other)) as model:
        domain = json.load(model.extractfile("metadata.json"))["domain"]
    domain["actions"].remove("action_session_start")
    model = repacked(archive(other), tmp_path / "plain.tar.gz", domain=domain)

    with started(tmp_path) as child:
        warnings = child.connect(other, model=model).warnings
        reply = child.ask("hello")

    assert (story(reply)[:2], reply.crashes, reply.outage) == (["user: hello", "utter_greet"], (), None)
    assert any("the project has no code for any" in warning for warning in warnings)
