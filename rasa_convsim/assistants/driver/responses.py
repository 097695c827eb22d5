"""Makes the assistant's wording repeatable, and tells a failing NLG server from a failing assistant."""

from __future__ import annotations

import asyncio
from functools import partial
from typing import Any

from rasa.core.nlg import CallbackNaturalLanguageGenerator, NaturalLanguageGenerator, TemplatedNaturalLanguageGenerator
from rasa.core.nlg.generator import ResponseVariationFilter

from .outages import address, is_network_failure, reason
from .turns import CURRENT_TURN, Turn

_OPTIONAL = ("utter_default", "utter_restart", "utter_back", "utter_ask_rephrase")
"""Rasa's own actions send these if the domain has them."""


class WatchedGenerator(NaturalLanguageGenerator):  # type: ignore[misc]
    """Wraps the generator that Rasa built from the project's `nlg` endpoint, or from none."""

    def __init__(self, generator: Any) -> None:
        self._generator = generator
        self._remote = isinstance(generator, CallbackNaturalLanguageGenerator)
        self._name = f"the NLG server at {address(generator.nlg_endpoint.url)}" if self._remote else "the NLG service"
        stock = TemplatedNaturalLanguageGenerator._random_response_for
        if getattr(type(generator), "_random_response_for", None) is stock:
            generator._random_response_for = partial(_seeded_variation, generator)

    async def generate(self, utter_action: str, *args: Any, **options: Any) -> Any:
        turn = CURRENT_TURN.get()
        if turn is None or turn.ended:
            raise asyncio.CancelledError
        turn.waiting_for = self._name
        try:
            message = await self._generator.generate(utter_action, *args, **options)
        except Exception as error:
            if self._remote or is_network_failure(error):
                turn.abort(f"{self._name} is down or answered badly: {reason(error)}")
            raise
        finally:
            turn.waiting_for = None
        # One that exists may rightly have no variation for these slots or this channel.
        if message is None and utter_action not in getattr(self._generator, "responses", [utter_action]):
            _report_missing(turn, utter_action)
        return message


def _report_missing(turn: Turn, response: str) -> None:
    action, named = turn.last_reply
    if response in named:
        turn.crash(action, "invalid_reply", f'it names the response "{response}", which is not in the domain')
    elif response not in _OPTIONAL:
        turn.crash(response, "missing", "the domain has no such response")


def _seeded_variation(generator: Any, utter_action: str, output_channel: str, filled_slots: dict[str, Any]) -> Any:
    # Rasa draws from numpy's global state, which all conversations and the project's own code share.
    turn = CURRENT_TURN.get()
    if turn is None or utter_action not in generator.responses:
        return None
    variations = ResponseVariationFilter(generator.responses)
    suitable = variations.responses_for_utter_action(utter_action, output_channel, filled_slots)
    return turn.conversation.variations.choice(suitable) if suitable else None
