"""Stands where Rasa expects the action server."""

from __future__ import annotations

import asyncio
import json
from contextlib import suppress
from typing import Any

from rasa.utils.endpoints import ClientResponseError, EndpointConfig

from .actions import NEEDS_DOMAIN, ActionRunner
from .calls import unknown_slots
from .messages import Json, plain
from .outages import address, reason
from .tracebacks import one_line
from .turns import CURRENT_TURN, Call, Turn


class Reported(ClientResponseError):  # type: ignore[misc]
    """The server's error for a failure that its turn already knows of, or asked for."""


class ActionEndpoint(EndpointConfig):  # type: ignore[misc]
    """Answers each action call as its conversation says: with a failure, a stub, or the real action."""

    def __init__(self, runner: ActionRunner, endpoints: Json) -> None:
        super().__init__(url="in-process", enable_selective_domain=endpoints["selective_domain"])
        self.slots: set[str] | None = None
        """The model's slots, where an action may set no others."""
        self._runner = runner
        self._stubs_only = endpoints["stubs_only"]
        self._server = EndpointConfig(url=endpoints["actions_url"]) if endpoints["actions_url"] else None

    def __deepcopy__(self, _: Any) -> ActionEndpoint:
        return self

    async def request(self, *_: Any, **options: Any) -> Any:
        turn = CURRENT_TURN.get()
        if turn is None or turn.ended:
            # Actions have real effects, so none may start once the turn has been given up.
            raise asyncio.CancelledError
        action = options["json"]["next_action"]
        noted = turn.log.begin(options["json"]) if turn.log else {}
        reply = await self._answer(turn, action, options)
        noted["returned"] = plain(_maps(reply, "events"))
        turn.last_reply = action, [each.get("response") for each in _maps(reply, "responses")]
        fault = unknown_slots(noted["returned"], self.slots) if self.slots is not None else None
        if fault:
            turn.crash(action, "invalid_reply", fault)
        return reply

    async def _answer(self, turn: Turn, action: str, options: Json) -> Any:
        if turn.conversation.fails(action):
            raise Reported(500, "The scenario makes this action fail", "")
        if action in turn.conversation.stubs:
            return plain(turn.conversation.stubs[action])
        if self._stubs_only:
            turn.abort(f"{action} has no stub, and only stubs may run; add it to stub_custom_actions")
            raise asyncio.CancelledError
        try:
            # As text, so that neither side can alter the other's objects.
            body = json.dumps(options["json"])
        except (TypeError, ValueError) as error:
            turn.crash(action, "raised", f"the tracker cannot be sent to it: {one_line(error)}")
            raise Reported(500, "The action was not called", "") from None
        if self._server is not None:
            return await _ask(self._server, turn, action, options)
        return await self._run(Call(turn, action, body))

    async def _run(self, call: Call) -> Json:
        self._runner.run(call)
        status, body = await asyncio.wrap_future(call.answer)
        if status == NEEDS_DOMAIN:
            return {"missing_domain": True}
        if status != 200:
            raise Reported(status, "The action did not run to its end", json.dumps(body))
        return dict(body)


def _maps(reply: Json, key: str) -> list[Json]:
    # Rasa has not validated the reply yet.
    items = reply.get(key)
    return [item for item in items if isinstance(item, dict)] if isinstance(items, list) else []


async def _ask(server: Any, turn: Turn, action: str, options: Json) -> Any:
    name = turn.waiting_for = f"the action server at {address(server.url)}"
    try:
        reply = await server.request(**options)
    except ClientResponseError as error:
        _blame(turn, action, name, error)
        raise Reported(error.status, error.message, error.text) from None
    except Exception as error:
        turn.abort(f"{name} is down: {reason(error)}. Start it with `rasa run actions`, or correct --actions")
        raise asyncio.CancelledError from None
    finally:
        turn.waiting_for = None
    if not isinstance(reply, dict):
        turn.abort(f"{name} did not answer as an action server does; correct --actions")
        raise asyncio.CancelledError
    return reply


def _blame(turn: Turn, action: str, server: str, error: Any) -> None:
    # Only the SDK's own answers name the action. A 404 without that is a wrong address, not a missing action.
    from_sdk = False
    with suppress(ValueError, TypeError):
        from_sdk = "action_name" in json.loads(error.text)
    if error.status == 500:
        turn.crash(action, "raised", f"{server} answered 500; its log has the exception")
    elif error.status == 404 and from_sdk:
        turn.crash(action, "missing", f'{server} has no action "{action}"')
    elif not (error.status == 400 and from_sdk):
        turn.abort(f"{server} answered {error.status} {error.message}; check it, and the address given as --actions")
