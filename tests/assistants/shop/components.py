"""An NLU component that misbehaves on request."""

import os
import time
from typing import List  # noqa: UP035 (Rasa reads these annotations, and knows only `List`)

import numpy
from rasa.engine.graph import GraphComponent
from rasa.engine.recipes.default_recipe import DefaultV1Recipe
from rasa.shared.nlu.training_data.message import Message

CREATED = []


@DefaultV1Recipe.register(DefaultV1Recipe.ComponentType.ENTITY_EXTRACTOR, is_trainable=False)
class Moody(GraphComponent):
    @classmethod
    def create(cls, config, model_storage, resource, execution_context):
        CREATED.append(resource)
        return cls()

    def process(self, messages: List[Message]) -> List[Message]:  # noqa: UP006
        text = messages[0].get("text")
        if text == "break the pipeline":
            raise ValueError("no such word")
        if text == "count with numpy":
            messages[0].set("counts", numpy.array([1.5], dtype=numpy.float32), add_to_output=True)
        while text == "stall the pipeline" and os.path.exists("stall"):
            time.sleep(0.01)
        return messages
