"""Runs a model's graph without dask, and does not repeat the steps whose result is known."""

from __future__ import annotations

import copy
import pickle
from collections import Counter
from contextlib import suppress
from functools import partial
from typing import Any

from rasa.core.policies.ted_policy import TEDPolicy
from rasa.core.policies.unexpected_intent_policy import UnexpecTEDIntentPolicy
from rasa.shared.core.events import UserUttered

from .cache import Cache
from .edition import is_rasas_own
from .messages import Json

_CONVERTERS = ("NLUMessageConverter", "CoreFeaturizationInputConverter")
_UNREAD = ("message_id", "metadata")
"""Parts of a message that none of Rasa's own components reads or hands on."""
_LONGEST_CACHED = 500
"""In characters. A message's features grow with its length."""


def run_graph_directly(runner: Any) -> None:
    """Take the place of the runner's `run`."""
    with suppress(AttributeError):
        runner.run = _Graph(runner).run


class _Graph:
    def __init__(self, runner: Any) -> None:
        self._with_dask = runner.run
        self._schema, self._nodes = runner._graph_schema.nodes, runner._instantiated_nodes
        self._own = {name for name in self._schema if self._is_all_rasas(name)}
        self._readers = Counter(need for node in self._schema.values() for need in node.needs.values())
        self._chains = {name: self._chain(name) for name in self._schema}
        self._messages, self._predictions = Cache(), Cache()

    def run(self, inputs: Json, targets: list[str]) -> Json:
        """A custom component may keep state or depend on dask's order, so whatever needs one is left to Rasa."""
        if not self._own.issuperset(targets):
            return dict(self._with_dask(inputs, targets))
        done = dict(inputs)
        return {target: self._output(target, done) for target in targets}

    def _is_all_rasas(self, name: str) -> bool:
        node = self._schema.get(name)
        return node is None or (is_rasas_own(node.uses) and all(map(self._is_all_rasas, node.needs.values())))

    def _chain(self, name: str) -> list[str]:
        """The nodes from a converter to this one, if all that they make of a message follows from its words."""
        node = self._schema[name]
        if node.uses.__name__ in _CONVERTERS:
            return [name]
        before = node.needs.get("messages")
        others = [self._schema.get(need) for need in node.needs.values() if need != before]
        # Duckling's answer depends on the time.
        steady = node.uses.__module__.startswith("rasa.nlu.") and "Duckling" not in node.uses.__name__
        if steady and before in self._schema and self._readers[before] == 1 and all(n and not n.needs for n in others):
            earlier = self._chain(before)
            return earlier and [*earlier, name]
        return []

    def _output(self, name: str, done: Json) -> Any:
        if name not in done:
            chain = self._chains[name]
            if len(chain) > 1:
                done[name] = [self._processed(message, chain) for message in self._output(chain[0], done)]
            elif isinstance(self._nodes[name]._component, TEDPolicy):
                done[name] = self._prediction(name, done)
            else:
                done[name] = self._call(name, done)
        return done[name]

    def _call(self, name: str, done: Json) -> Any:
        # Rasa's own error tells of an input that nothing provides.
        needs = [need for need in self._schema[name].needs.values() if need in done or need in self._schema]
        return self._nodes[name](*[(need, self._output(need, done)) for need in needs])[1]

    def _processed(self, message: Any, chain: list[str]) -> Any:
        def process() -> Any:
            done = {chain[0]: [message]}
            for name in chain[1:]:
                done[name] = self._call(name, done)
            return done[chain[-1]][0]

        message.data = {key: value for key, value in message.data.items() if key not in _UNREAD}
        if len(str(message.data)) > _LONGEST_CACHED:
            return process()
        return _copy(self._messages.get((chain[-1], message.data), process))

    def _prediction(self, name: str, done: Json) -> Any:
        def predict() -> bytes:
            prediction = self._call(name, done)
            prediction.diagnostic_data = {}
            return pickle.dumps(prediction)

        policy, needs = self._nodes[name]._component, self._schema[name].needs
        # With end-to-end stories TED also reads the user's words, and finds entities in them.
        reads_words = policy.model is None or policy.only_e2e or "text" in policy.fake_features
        if reads_words or not is_rasas_own(type(policy.featurizer)):
            return self._call(name, done)
        given = {key: self._output(needs[key], done) for key in needs.keys() - {"precomputations"}}
        # As bytes, because Rasa changes the prediction that it is given.
        return pickle.loads(self._predictions.get((name, _seen_by(policy, **given)), predict))


def _seen_by(policy: Any, tracker: Any, domain: Any, rule_only_data: Any = None) -> object:
    """All of a conversation that TED, or the policy built on it, goes by."""
    states = partial(policy._prediction_states, tracker, domain, rule_only_data=rule_only_data)
    if not isinstance(policy, UnexpecTEDIntentPolicy):
        return states()
    if policy._should_skip_prediction(tracker, domain):
        return None
    return states(), tracker.get_last_event_for(UserUttered).intent_name


def _copy(message: Any) -> Any:
    """One that later components may change. None changes features or spaCy's documents, which are large."""
    copied = copy.copy(message)
    copied.features, copied.output_properties = list(message.features), set(message.output_properties)
    copied.data = {
        key: part if key.endswith("spacy_doc") else copy.deepcopy(part) for key, part in message.data.items()
    }
    return copied
