"""Several processes behind one assistant."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from rasa_convsim.assistants.driven import DrivenAssistant
from rasa_convsim.assistants.protocol import Identity, Reply, Start


class Workers:
    """A conversation goes to the living worker that has the fewest, and stays there."""

    def __init__(self, workers: Sequence[DrivenAssistant]) -> None:
        self._workers = workers
        self._dead: set[int] = set()
        self._places: dict[str, int] = {}

    @property
    def identity(self) -> Identity:
        return self._workers[0].identity

    async def open(self, conversation_id: str, start: Start) -> Reply:
        """Start the session, then inject the slots."""
        if conversation_id not in self._places:
            await self._place(conversation_id)
        return await self._holder(conversation_id).open(conversation_id, start)

    async def send(self, conversation_id: str, text: str, metadata: Mapping[str, Any]) -> Reply:
        """Deliver one message, once."""
        return await self._holder(conversation_id).send(conversation_id, text, metadata)

    async def close(self, conversation_id: str) -> None:
        """Forget the conversation."""
        await self._workers[self._places.pop(conversation_id, 0)].close(conversation_id)

    async def _place(self, conversation_id: str) -> None:
        # Asked beforehand, since an opening that is tried again elsewhere might be what kills workers.
        while living := [index for index in range(len(self._workers)) if index not in self._dead]:
            load = Counter(self._places.values())
            chosen = self._places[conversation_id] = min(living, key=load.__getitem__)
            if await self._workers[chosen].is_alive():
                return
            self._dead.add(chosen)

    def _holder(self, conversation_id: str) -> DrivenAssistant:
        # For a conversation that has no place, any worker can say what is wrong.
        return self._workers[self._places.get(conversation_id, 0)]
