"""One or more hosts behind one assistant."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from rasa_convsim.assistants.driven import DrivenAssistant
from rasa_convsim.assistants.driver import Json
from rasa_convsim.assistants.protocol import Identity, Reply, Start
from rasa_convsim.errors import ConvsimError


class Workers:
    """A conversation goes to the host that has the fewest, and stays there. A host that has ended is replaced."""

    def __init__(
        self, workers: Sequence[DrivenAssistant], start_another: Callable[[], Awaitable[DrivenAssistant]]
    ) -> None:
        self._workers = list(workers)
        self._start_another = start_another
        self._first = workers[0]
        self._places: dict[str, DrivenAssistant] = {}
        self._placing = asyncio.Lock()
        self._failure = "the process that held the assistant has ended"

    @property
    def identity(self) -> Identity:
        return self._first.identity

    async def open(self, conversation_id: str, start: Start) -> Reply:
        """Start the session, then inject the slots."""
        worker = await self._place(conversation_id)
        return await worker.open(conversation_id, start) if worker else Reply(outage=self._failure)

    async def send(self, conversation_id: str, text: str, metadata: Mapping[str, Any]) -> Reply:
        """Deliver one message, once."""
        # For a conversation that has no place, any worker can say what is wrong.
        return await self._places.get(conversation_id, self._first).send(conversation_id, text, metadata)

    async def read_backend(self, conversation_id: str, request: Json) -> Json:
        """Read it on the conversation's host, since each may have a backend of its own in memory."""
        worker = await self._place(conversation_id)
        return await worker.read_backend(conversation_id, request) if worker else {"failure": self._failure}

    async def close(self, conversation_id: str) -> None:
        """Forget the conversation."""
        if worker := self._places.pop(conversation_id, None):
            await worker.close(conversation_id)

    async def _place(self, conversation_id: str) -> DrivenAssistant | None:
        if conversation_id in self._places:
            return self._places[conversation_id]
        async with self._placing:
            while self._workers:
                load = Counter(self._places.values())
                worker = min(self._workers, key=load.__getitem__)
                # Asked beforehand, since an opening that is tried again elsewhere might be what kills hosts.
                if await worker.is_alive():
                    return self._places.setdefault(conversation_id, worker)
                self._workers.remove(worker)
                try:
                    self._workers.append(worker := await self._start_another())
                    return self._places.setdefault(conversation_id, worker)
                except ConvsimError as error:
                    self._failure = f"the process that held the assistant ended, and no other could start: {error}"
        return None
