import asyncio
import hashlib
import shutil
import sys
import tarfile
from pathlib import Path

import pytest

from rasa_convsim.assistants.models import newest_model
from rasa_convsim.assistants.training import train
from rasa_convsim.errors import AssistantUnavailable
from rasa_convsim.project import Layout

SLOW_RASA = """
import pathlib, sys, time
options = dict(zip(sys.argv, sys.argv[1:]))
with open("trainings", "a") as log:
    print(options["--domain"], file=log)
pathlib.Path(options["--config"]).write_text("rewritten")
with open(pathlib.Path(options["--out"], options["--fixed-model-name"]), "w") as model:
    print("first half", file=model, flush=True)
    time.sleep(0.2)
    print("second half", file=model)
"""


@pytest.fixture
def python(tmp_path):
    """An interpreter whose Rasa takes its time to write an archive."""
    path = tmp_path / "python"
    path.write_text(f"#!{sys.executable}\n{SLOW_RASA}")
    path.chmod(0o755)
    return str(path)


def test_each_tenth_of_a_components_epochs_is_told(untrained, python):
    bars = "".join(f"\rEpochs:  50%|###   | {done}/20 [00:01<00:01, loss=1/3 ]" for done in (0, 1, 2, 2, 3, 20))
    output = "".join(f"INFO - Starting to train component '{name}'.\n{bars}\n" for name in ("DIETClassifier", "TED"))
    Path(python).write_text(f"{Path(python).read_text()}print({output!r})")
    told = []

    asyncio.run(train(Layout.of(untrained), untrained / "models", python, notify=told.append))

    assert told == [f"Training {name}: {n} of 20 epochs" for name in ("DIETClassifier", "TED") for n in (0, 2, 20)]


def test_a_failed_training_shows_rasas_reason_and_leaves_nothing_behind(untrained):
    (untrained / "domain.yml").write_text("version: '3.1'\nslots:\n  size: {type: cubic, mappings: []}\n")

    with pytest.raises(AssistantUnavailable) as caught:
        asyncio.run(train(Layout.of(untrained), untrained / "models", sys.executable))

    assert "Failed to find slot type, 'cubic'" in str(caught.value)
    assert "Traceback" not in str(caught.value)
    assert "Deprecat" not in str(caught.value)
    assert list((untrained / "models").iterdir()) == []


def test_the_same_files_give_the_same_weights_with_no_seed_in_the_config(untrained):
    network = "{name: DIETClassifier, epochs: 1, number_of_transformer_layers: 0, entity_recognition: false}"
    pipeline = f"pipeline: [name: WhitespaceTokenizer, name: CountVectorsFeaturizer, {network}]"
    (untrained / "config.yml").write_text(f"language: en\n{pipeline}\npolicies: [name: RulePolicy]")

    def weights(root):
        with tarfile.open(asyncio.run(train(Layout.of(root), root / "models", sys.executable))) as model:
            [file] = [name for name in model.getnames() if ".tf_model.data" in name]
            return hashlib.sha256(model.extractfile(file).read()).digest()

    # Each has its own .rasa cache, as two checkouts in CI do.
    assert weights(shutil.copytree(untrained, untrained.with_name("branch"))) == weights(untrained)


def test_harmless_warnings_do_not_crowd_out_the_reason(untrained, python):
    unused = "validator.py:215: UserWarning: The utterance 'utter_a' is not used in any story or rule.\n  More info\n"
    output = "validator.py:388: UserWarning: Slot 'size' has a mapping condition\n" + unused * 20
    Path(python).write_text(f"#!{sys.executable}\nraise SystemExit({output!r})")

    with pytest.raises(AssistantUnavailable, match=r"\):\n  UserWarning: Slot 'size' has a mapping condition\nMend"):
        asyncio.run(train(Layout.of(untrained), untrained / "models", python))


def test_trainings_at_once_train_once_and_never_show_half_an_archive(untrained, python):
    async def watch():
        trainings = asyncio.gather(*(train(Layout.of(untrained), untrained / "models", python) for _ in range(3)))
        seen = set()
        while not trainings.done():
            await asyncio.sleep(0.01)
            model = newest_model(untrained / "models")
            seen.add(model and model.read_text())
        return seen, set(trainings.result())

    seen, models = asyncio.run(watch())

    assert seen == {None, "first half\nsecond half\n"}
    assert models == set((untrained / "models").iterdir())
    assert len((untrained / "trainings").read_text().splitlines()) == 1


def test_a_domain_folder_is_handed_to_rasa_and_counts_in_the_models_name(untrained, python):
    def trained():
        return asyncio.run(train(Layout.of(untrained), untrained / "models", python))

    (untrained / "domain").mkdir()
    (untrained / "domain.yml").rename(untrained / "domain" / "shop.yml")
    before, again = trained(), trained()
    (untrained / "domain" / "more.yml").write_text("intents: [complain]")

    assert before == again != trained()
    assert (untrained / "trainings").read_text().splitlines() == [str(untrained / "domain")] * 3


def test_a_config_with_imports_is_not_rewritten_either(untrained, python):
    config = "importers: [{name: MultiProjectImporter}]\nimports: [../base]\n"
    (untrained / "config.yml").write_text(config)

    asyncio.run(train(Layout.of(untrained), untrained / "models", python))

    assert (untrained / "config.yml").read_text() == config
    assert [path.name for path in untrained.glob(".*")] == [".rasa"]
