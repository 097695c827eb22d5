"""Holds an assistant in a child process, because a process can hold only one and the tests' own must hold none."""

import asyncio
import gc
import logging
import os
import random
import sys
import threading
import warnings
from contextlib import AsyncExitStack, contextmanager
from multiprocessing import get_context
from multiprocessing.managers import BaseManager
from unittest.mock import patch
from uuid import uuid4

import structlog

from rasa_convsim.assistants import Start, Target, connect
from rasa_convsim.assistants.driver.watchdog import Watchdog
from rasa_convsim.project import Layout


class Child:
    """The `Assistant` protocol as blocking calls, which any number of threads may make at once."""

    def __init__(self):
        self._loop = asyncio.new_event_loop()
        self._connections = []
        self._notices = []
        threading.Thread(target=self._loop.run_forever, daemon=True).start()

    def connect(self, root, **target):
        self._notices = []
        stack = AsyncExitStack()
        connection = connect(Layout.of(root), Target(**target), self._notices.append)
        self._assistant = self._wait(stack.enter_async_context(connection))
        self._connections.append(stack)
        return self._assistant.identity

    def disconnect(self):
        while self._connections:
            self._wait(self._connections.pop().aclose())

    def open(self, name, seed=0, **start):
        return self._wait(self._assistant.open(name, Start(seed, **start)))

    def send(self, name, text, **metadata):
        return self._wait(self._assistant.send(name, text, metadata))

    def close(self, name):
        self._wait(self._assistant.close(name))

    def ask(self, text, name=None, **metadata):
        """The reply to the first message of a new conversation."""
        name = name or uuid4().hex
        opened = self.open(name)
        assert (opened.crashes, opened.outage) == ((), None)
        return self.send(name, text, **metadata)

    def notices(self):
        return self._notices

    def set_variables(self, **variables):
        os.environ.update(variables)

    def random_state(self):
        return random.getstate(), sys.modules["numpy"].random.get_state()[1].tolist()

    def send_and_keep_the_turn(self, name, text):
        """Hold on to the turn, as the watchdog does if its last look came while the turn ran."""
        with patch.object(Watchdog, "watch", autospec=True, side_effect=Watchdog.watch) as watch:
            self.send(name, text)
        self._kept = watch.call_args.args[1]

    def histories(self):
        """The conversations whose events are in memory."""
        gc.collect()
        kind = sys.modules["rasa_convsim.assistants.driver.store"].History
        return [thing.tracker.sender_id for thing in gc.get_objects() if type(thing) is kind]

    def trained_on_loading(self):
        """For each TensorFlow model in memory, whether it has taken a training step."""
        gc.collect()
        kind = sys.modules["rasa.utils.tensorflow.models"].RasaModel
        models = [thing for thing in gc.get_objects() if issubclass(type(thing), kind)]
        return {(type(model).__name__, model.train_function is not None) for model in models}

    def train_without_gradients(self):
        """Rasa's step on loading still creates every weight. Its gradients take minutes, and are then overwritten."""

        def train_step(model, batch):
            model._training = True
            loss = model.batch_loss(batch)
            model._training = None
            return {"loss": loss}

        sys.modules["rasa.utils.tensorflow.models"].RasaModel.train_step = train_step

    def record_predictions(self):
        ensemble = sys.modules["rasa.core.policies.ensemble"].DefaultPolicyPredictionEnsemble
        combine, self._predictions = ensemble.combine_predictions, []

        def record(ensemble, predictions, **others):
            self._predictions += [(p.policy_name, list(p.probabilities), p.action_metadata) for p in predictions]
            return combine(ensemble, predictions, **others)

        ensemble.combine_predictions = record

    def predictions(self):
        """What each policy has predicted since the last call."""
        predictions, self._predictions = self._predictions, []
        return predictions

    def surroundings(self):
        return {
            "folder": os.getcwd(),
            "path": list(sys.path),
            "variables": [os.environ.get(name) for name in ("RASA_TELEMETRY_ENABLED", "KERAS_HOME")],
            "logging": repr([logging.root.handlers, logging.root.level, logging.root.manager.disable]),
            "rasa's logs reach the root": logging.getLogger("rasa").propagate,
            "structlog": structlog.is_configured(),
            "warnings": repr(warnings.filters),
            "loop policy": type(asyncio.get_event_loop_policy()).__module__,
        }

    def _wait(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(timeout=600)


class _Parent(BaseManager):
    pass


_Parent.register("Child", Child)


def _settle_in(folder):
    os.environ.update(HOME=str(folder / "home"), no_proxy="127.0.0.1")
    (folder / "home").mkdir()
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(os.open(folder / name, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.stdout.reconfigure(write_through=True)


@contextmanager
def started(folder):
    """A new child, whose `home`, `stdout` and `stderr` are in the folder."""
    parent = _Parent(ctx=get_context("spawn"))
    parent.start(_settle_in, (folder,))
    with parent:
        yield parent.Child()


def story(reply):
    """A reply's events in short."""
    return [_told(event) for event in reply.events if event["event"] != "user_featurization"]


def _told(event):
    if event["event"] == "slot":
        return f"{event['name']}={event['value']}"
    if event["event"] in ("user", "bot"):
        return f"{event['event']}: {event['text']}"
    return event["name"] if event["event"] == "action" else event["event"]


def note(reply):
    """What an action put into the `note` slot."""
    assert (reply.crashes, reply.outage) == ((), None)
    return next(event["value"] for event in reply.events if event.get("name") == "note")
