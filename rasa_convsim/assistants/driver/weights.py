"""Loads Rasa's TensorFlow models without the training step with which Rasa creates their weights."""

from __future__ import annotations

from contextlib import contextmanager, nullcontext, suppress
from typing import Any, Iterator
from unittest.mock import patch

import tensorflow as tf  # type: ignore[import-untyped]
from rasa.engine.graph import GraphNode
from rasa.utils.tensorflow.data_generator import RasaBatchDataGenerator
from rasa.utils.tensorflow.models import RasaModel

from .edition import is_rasas_own

_LOAD_COMPONENT = GraphNode._load_component
_LOAD_MODEL = RasaModel.load.__func__


@contextmanager
def loading_without_training() -> Iterator[None]:
    """Meanwhile Rasa's own components skip that step. A custom one may use weights that no prediction creates."""
    with patch.object(GraphNode, "_load_component", _load_component):
        yield


def _load_component(node: Any, **options: Any) -> None:
    own = is_rasas_own(node._component_class)
    with patch.object(RasaModel, "load", classmethod(_load_model)) if own else nullcontext():
        _LOAD_COMPONENT(node, **options)


def _load_model(kind: Any, /, file: Any, training: Any, example: Any, finetune_mode: bool, **parts: Any) -> Any:
    # A model that runs eagerly would create some weights only when a message needs them, after the checkpoint is gone.
    if not (finetune_mode or parts["config"].get("run_eagerly")):
        with suppress(Exception):
            return _restored(kind(**parts), file, example)
    return _LOAD_MODEL(kind, file, training, example, finetune_mode, **parts)


def _restored(model: Any, file: Any, example: Any) -> Any:
    """The model, ready to predict. Tracing a prediction creates the weights, and the checkpoint fills each at once."""
    checkpoint = model.load_weights(file).expect_partial()
    batch = RasaBatchDataGenerator(example, batch_size=1, shuffle=False)[0][0]
    # Autograph would rewrite Rasa's source, which is slow. TensorFlow raises if a condition needed that.
    model._tf_predict_step = tf.function(model.predict_step, model._dynamic_signature(batch), autograph=False)
    model.run_inference(example)
    checkpoint.assert_existing_objects_matched()
    return model
