"""The `Assistant` protocol on top of a driver, wherever that runs."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from dataclasses import dataclass
from typing import Any

from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.protocol import Identity, Reply, Start
from rasa_convsim.conversation import Crash

Submit = Callable[[Json], Future[Json]]
"""Carries one request to a driver, and its reply back."""


@dataclass(frozen=True, eq=False)
class DrivenAssistant:
    """An assistant that a driver has loaded."""

    submit: Submit
    identity: Identity
    turn_timeout: float

    async def open(self, conversation_id: str, start: Start) -> Reply:
        """Start the session, then inject the slots."""
        request = {"op": "open", "conversation": conversation_id, "seed": start.seed, "timeout": self.turn_timeout}
        request |= {"slots": dict(start.slots), "metadata": dict(start.metadata), "seeds": dict(start.seeds)}
        stubs = {action: dict(stub) for action, stub in start.stubs.items()}
        return await self._turn({**request, "stubs": stubs, "failing": dict(start.failing)})

    async def send(self, conversation_id: str, text: str, metadata: Mapping[str, Any]) -> Reply:
        """Deliver one message, once."""
        return await self._turn(
            {"op": "send", "conversation": conversation_id, "text": text, "metadata": dict(metadata)}
        )

    async def read_backend(self, conversation_id: str, request: Json) -> Json:
        """The `value` that a function of the team's returns in the actions' process, or its `failure`."""
        reply = await self._turn(
            {**request, "op": "read", "conversation": conversation_id, "timeout": self.turn_timeout}
        )
        if reply.outage or reply.crashes:
            return {"failure": reply.outage or reply.crashes[0].error}
        return dict(reply.events[0])

    async def close(self, conversation_id: str) -> None:
        """Forget the conversation."""
        await asyncio.wrap_future(self.submit({"op": "close", "conversation": conversation_id}))

    async def is_alive(self) -> bool:
        """Whether the driver still answers."""
        return "error" not in await asyncio.wrap_future(self.submit({"op": "close", "conversation": None}))

    async def _turn(self, request: Json) -> Reply:
        reply = await asyncio.wrap_future(self.submit(request))
        crashes = tuple(Crash(**crash) for crash in reply["crashes"])
        return Reply(tuple(reply["events"]), crashes, reply["outage"], reply.get("spared", 0.0))
