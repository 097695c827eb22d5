"""Loads Rasa's TensorFlow models without the training step with which Rasa creates their weights."""

from __future__ import annotations

from contextlib import contextmanager, nullcontext, suppress
from importlib import import_module
from typing import Any, Callable, Iterator
from unittest.mock import patch

from rasa.engine.graph import GraphNode
from rasa.utils.tensorflow.data_generator import RasaBatchDataGenerator
from rasa.utils.tensorflow.models import RasaModel

from .edition import is_rasas_own

_LOAD_COMPONENT = GraphNode._load_component
_LOAD_MODEL = RasaModel.load.__func__
_FIRST_RUNS: list[Callable[[], Any]] = []


@contextmanager
def loading_without_training() -> Iterator[None]:
    """Meanwhile Rasa's own components skip that step. A custom one may use weights that no prediction creates."""
    _FIRST_RUNS.clear()
    with patch.object(GraphNode, "_load_component", _load_component):
        yield
    # A first run is slow, and no reply's time may hold it. It comes last, since creating any model undoes it.
    while _FIRST_RUNS:
        _FIRST_RUNS.pop()()


def _load_component(node: Any, **options: Any) -> None:
    own = is_rasas_own(node._component_class)
    with patch.object(RasaModel, "load", classmethod(_load_model)) if own else nullcontext():
        _LOAD_COMPONENT(node, **options)


def _load_model(kind: Any, /, file: Any, training: Any, example: Any, finetune_mode: bool, **parts: Any) -> Any:
    model = None
    # A model that runs eagerly would create some weights only when a message needs them, after the checkpoint is gone.
    if not (finetune_mode or parts["config"].get("run_eagerly")):
        with suppress(Exception):
            model = _restored(kind(**parts), file, example)
    if model is None:
        model = _LOAD_MODEL(kind, file, training, example, finetune_mode, **parts)
    if example:
        _FIRST_RUNS.append(lambda: model.run_inference(example))
    return model


def _restored(model: Any, file: Any, example: Any) -> Any:
    """The model, ready to predict. Tracing a prediction creates the weights, and the checkpoint fills each at once."""
    checkpoint = model.load_weights(file).expect_partial()
    signature = model._dynamic_signature(RasaBatchDataGenerator(example, batch_size=1, shuffle=False)[0][0])
    model._training, model.prepared_for_prediction = False, True
    model.prepare_for_predict()
    # `tf.function` would trace twice, and autograph rewrite Rasa's source. This raises if a condition needed that.
    compiler = import_module("tensorflow.python.eager.polymorphic_function.tracing_compiler").TracingCompiler
    model._tf_predict_step = compiler(lambda batch: model.predict_step(batch), "predict", signature, autograph=False)
    model._tf_predict_step.get_concrete_function()
    checkpoint.assert_existing_objects_matched()
    model.get_weights()  # Raises for one that exists only within the trace.
    return model
