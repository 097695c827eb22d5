"""Spares Rasa from having dask plan the same few steps anew for every message and every prediction."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

import rasa

from .edition import is_known
from .messages import Json


def run_graph_directly(runner: Any) -> None:
    """Only with Rasa's own components: a custom one might depend on the order in which dask happens to run them."""
    with suppress(AttributeError):
        schema, nodes = runner._graph_schema.nodes, runner._instantiated_nodes
        if is_known(rasa.__version__) and all(node.uses.__module__.startswith("rasa.") for node in schema.values()):
            steps = {name: (nodes[name], tuple(node.needs.values())) for name, node in schema.items()}
            runner.run = partial(_run, steps)


def _run(steps: Json, inputs: Json, targets: list[str]) -> Json:
    done = {name: (name, value) for name, value in inputs.items()}
    return dict(_outcome(target, steps, done) for target in targets)


def _outcome(name: str, steps: Json, done: Json) -> Any:
    """A node's name and output. As with dask, what nothing provides is passed on as its bare name."""
    if name not in done and name in steps:
        node, needs = steps[name]
        done[name] = node(*[_outcome(need, steps, done) for need in needs])
    return done.get(name, name)
