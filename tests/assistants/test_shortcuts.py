"""What makes Rasa quicker here changes no event."""

import ast
import inspect
import json
import random
import shutil
from importlib import import_module
from types import SimpleNamespace

import pytest

from rasa_convsim.assistants.driver import cache
from rasa_convsim.assistants.driver.turns import CURRENT_TURN
from rasa_convsim.assistants.models import newest_model
from tests.assistants.child import started
from tests.assistants.services import serving
from tests.support.suites import runs_of
from tests.support.werkstatt import library  # noqa: F401

MESSAGES = [
    *("hello", "it was lovely", "far too noisy", "how high are the fines?", "do you have wifi?", "stop"),
    *("I want to book a room", "reserve a room at Hillside for 4 people", "Old Town", "at Harbour", "we are 2"),
    *("my card is LC123456", "study", '/inform{"branch": "Hillside"}', "/praise", "/back", "/restart", "/nonsense"),
]
NETWORKS = ("DIET", "DIET2BOW", "TED", "IntentTED")

_NEW_EACH_TIME = {"timestamp", "message_id"}


def steady(data):
    if isinstance(data, dict):
        return {key: steady(value) for key, value in data.items() if key not in _NEW_EACH_TIME}
    return [steady(item) for item in data] if isinstance(data, list | tuple) else data


def played(suite, **options):
    """Each run's events, and whether dask had a part in them."""
    from dask.callbacks import Callback

    graphs = []
    with Callback(start=graphs.append):
        runs = runs_of(suite.run(assertions_only=True, **options))
    return [steady(run.events) for run in runs], bool(graphs)


def test_an_unknown_version_keeps_dask_and_gives_the_same_events(suite, bank, tmp_path, monkeypatch):
    suite.samples()
    events, with_dask = played(suite)
    assert all(events) and not with_dask

    monkeypatch.setattr("rasa_convsim.assistants.driver.edition.KNOWN_VERSIONS", ())
    # Under another name the model is loaded anew.
    copy = shutil.copy(newest_model(bank / "models"), tmp_path / "copy.tar.gz")

    assert played(suite, model=copy) == (events, True)


def test_so_does_the_setting(suite):
    suite.samples("transfer_corrected")
    events, with_dask = played(suite)
    suite.settings({"shortcuts": False})

    assert (with_dask, played(suite)) == (False, (events, True))


def random_conversations(seed, count, turns):
    """Most messages recur, in other places. The rest are jumbles of their words, which no model knows."""
    rng, words = random.Random(seed), " ".join(MESSAGES).split()

    def message():
        return rng.choice(MESSAGES) if rng.random() < 0.8 else " ".join(rng.sample(words, rng.randint(1, 6)))

    return [[message() for _ in range(turns)] for _ in range(count)]


def replies_to(conversations, child):
    """The conversations take turns, as those of a suite do."""
    replies = [child.open(str(number), number) for number in range(len(conversations))]
    for texts in zip(*conversations, strict=True):
        replies += [child.send(str(number), text, line=number) for number, text in enumerate(texts)]
    return replies


def test_the_default_pipeline_gives_the_same_events_and_confidences(library, tmp_path):  # noqa: F811
    conversations = random_conversations(seed=17, count=10, turns=8)
    with started(tmp_path) as child:
        child.connect(library)
        child.record_predictions()
        quick, quickly_loaded = replies_to(conversations, child), child.trained_on_loading()
        predictions = child.predictions()
        child.disconnect()
        child.train_without_gradients()
        child.connect(library, shortcuts=False)
        plain, plainly_loaded = replies_to(conversations, child), child.trained_on_loading()

        # Events show only the policy that won.
        assert child.predictions() == predictions
    for ours, rasas in zip(quick, plain, strict=True):
        assert (steady(ours.events), ours.crashes, ours.outage) == (steady(rasas.events), rasas.crashes, None)
    assert quickly_loaded == {(name, False) for name in NETWORKS}
    assert plainly_loaded >= {(name, True) for name in NETWORKS}
    assert [any(reply.seconds_spared for reply in side) for side in (quick, plain)] == [True, False]
    told = str([reply.events for reply in plain])
    for part in ("'extractor': 'DIETClassifier'", "utter_faq/wifi", "execution_rejected"):
        assert part in told
    for policy in ("TEDPolicy", "UnexpecTEDIntentPolicy"):
        assert len({str(prediction) for prediction in predictions if prediction[0] == policy}) > 10


@pytest.mark.parametrize("saved_layers", [1, 2])
def test_a_model_with_a_weight_that_was_not_restored_is_loaded_by_rasa(tmp_path, monkeypatch, saved_layers):
    import numpy as np
    import tensorflow as tf
    from rasa.utils.tensorflow.model_data import FeatureArray, RasaModelData
    from rasa.utils.tensorflow.models import RasaModel

    from rasa_convsim.assistants.driver import weights

    class Network(RasaModel):
        def __init__(self, config):
            super().__init__()
            self.dense = [tf.keras.layers.Dense(2) for _ in range(config["layers"])]

        def batch_predict(self, batch):
            return {"sum": sum(layer(batch[0]) for layer in self.dense)}

    # Rasa's models set it.
    monkeypatch.setenv("PYTHONHASHSEED", "0")
    monkeypatch.setattr(weights, "_LOAD_MODEL", lambda *_, **__: None)
    example = RasaModelData(data={"text": {"sentence": [FeatureArray(np.ones((1, 1, 3), np.float32), 3)]}})
    saved, file = Network({"layers": saved_layers}), str(tmp_path / "network")
    expected = saved.run_inference(example)["sum"].tolist()
    saved.save(file)

    loaded = weights._load_model(Network, file, example, example, finetune_mode=False, config={"layers": 2})

    assert (loaded and loaded.run_inference(example)["sum"].tolist()) == (expected if saved_layers == 2 else None)


def test_every_network_runs_once_after_the_last_is_made_so_that_no_reply_is_charged_for_that(monkeypatch):
    from rasa_convsim.assistants.driver import weights

    ran = []
    monkeypatch.setattr(weights, "_restored", lambda *_: SimpleNamespace(run_inference=ran.append))
    with weights.loading_without_training():
        for example in ("DIET", "TED"):
            weights._load_model(dict, "file", None, example, finetune_mode=False, config={})
        assert not ran

    assert sorted(ran) == ["DIET", "TED"]


def test_the_copies_that_are_left_out_serve_only_debug_lines():
    from rasa_convsim.assistants.driver.overheads import COPYING_FOR_LOGS

    def copies(tree):
        return {node for node in ast.walk(tree) if isinstance(node, ast.Name) and node.id == "copy"}

    for name in COPYING_FOR_LOGS:
        tree = ast.parse(inspect.getsource(import_module(f"rasa.core.{name}")))
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        logged = [copies(call) for call in calls if ast.unparse(call.func) == "structlogger.debug"]

        assert copies(tree) == set().union(*logged) != set()


def test_ted_with_a_custom_featurizer_really_runs_every_time():
    from rasa_convsim.assistants.driver.graphs import _Graph

    class Featurizer:
        pass

    graph, answers = _Graph.__new__(_Graph), iter("ab")
    policy = SimpleNamespace(model=object(), only_e2e=False, fake_features={}, featurizer=Featurizer())
    graph._nodes = graph._schema = {"ted": SimpleNamespace(_component=policy, needs={})}
    graph._call = lambda *_: next(answers)

    assert [graph._prediction("ted", {}) for _ in range(2)] == ["a", "b"]


def test_a_cache_keeps_what_was_used_last_and_charges_it_at_its_first_time(monkeypatch):
    clock, turn, results = SimpleNamespace(now=0.0), SimpleNamespace(seconds_spared=0.0), cache.Cache()
    monkeypatch.setattr(cache, "SIZE", 2)
    monkeypatch.setattr(cache, "time", SimpleNamespace(perf_counter=lambda: clock.now))

    def compute():
        clock.now += 3
        return clock.now

    token = CURRENT_TURN.set(turn)
    try:
        found = [results.get(key, compute) for key in "abacab"]
    finally:
        CURRENT_TURN.reset(token)

    assert (found, turn.seconds_spared) == ([3, 6, 3, 9, 3, 12], 6)


def test_duckling_is_asked_every_time_and_its_answer_is_not_kept(monkeypatch):
    from rasa.core.channels import UserMessage
    from rasa.engine.graph import ExecutionContext, GraphSchema, SchemaNode
    from rasa.engine.runner.dask import DaskGraphRunner
    from rasa.graph_components.converters.nlu_message_converter import NLUMessageConverter
    from rasa.nlu.extractors.duckling_entity_extractor import DucklingEntityExtractor
    from rasa.nlu.tokenizers.whitespace_tokenizer import WhitespaceTokenizer

    from rasa_convsim.assistants.driver.graphs import run_graph_directly

    steps = {
        "message": ("__message__", NLUMessageConverter, "convert_user_message"),
        "tokens": ("message", WhitespaceTokenizer, "process"),
        "numbers": ("tokens", DucklingEntityExtractor, "process"),
        "last": ("numbers", WhitespaceTokenizer, "process"),
    }
    nodes = {
        name: SchemaNode({"messages": before}, component, "create", method, {}, eager=True)
        for name, (before, component, method) in steps.items()
    }
    runner = DaskGraphRunner.create(GraphSchema(nodes), None, ExecutionContext(GraphSchema(nodes)))
    run_graph_directly(runner)
    assert "run" in vars(runner)

    for number in (1, 2, 3):
        with serving(json.dumps([{"start": 0, "end": 3, "dim": "number", "value": {"value": number}}])) as url:
            monkeypatch.setenv("RASA_DUCKLING_HTTP_URL", url)
            [message] = runner.run({"__message__": [UserMessage("now")]}, ["last"])["last"]

        assert [entity["value"] for entity in message.get("entities")] == [number]
