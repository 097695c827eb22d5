"""Stands where Rasa expects the action server."""

from __future__ import annotations

import asyncio
import json
from typing import Any

from rasa.utils.endpoints import ClientResponseError, EndpointConfig

from .actions import ActionRunner
from .tracebacks import one_line
from .turns import CURRENT_TURN, Call


class Reported(ClientResponseError):  # type: ignore[misc]
    """The server's error for a failure that its turn already knows of."""


class LocalEndpoint(EndpointConfig):  # type: ignore[misc]
    """Hands Rasa's action calls to the runner, as text, so that neither side can alter the other's objects."""

    def __init__(self, runner: ActionRunner, selective_domain: bool) -> None:
        super().__init__(url="in-process", enable_selective_domain=selective_domain)
        self._runner = runner

    async def request(self, *_: Any, **options: Any) -> Any:
        turn = CURRENT_TURN.get()
        if turn is None or turn.ended:
            # Actions have real effects, so none may start once the turn has been given up.
            raise asyncio.CancelledError
        action = options["json"]["next_action"]
        try:
            call = Call(turn, action, json.dumps(options["json"]))
        except (TypeError, ValueError) as error:
            turn.crash(action, "raised", f"the tracker cannot be sent to it: {one_line(error)}")
            raise Reported(500, "The action was not called", "") from None
        self._runner.run(call)
        status, body = await asyncio.wrap_future(call.answer)
        if status != 200:
            raise Reported(status, "The action did not run to its end", json.dumps(body))
        return body
