"""One live conversation with an assistant."""

import time
from collections.abc import Awaitable, Collection, Mapping
from typing import Any

from rasa_convsim.assistants import Assistant, Reply, Start
from rasa_convsim.conversation import Conversation, Message, SessionChanged, Translator, Turn, show_crash
from rasa_convsim.conversation.calls import CALLS_KEY
from rasa_convsim.conversation.messages import CHANNEL_KEY
from rasa_convsim.results import Ending
from rasa_convsim.users import Observation


class Dialogue:
    """Sends messages, keeps what came back, and knows when the assistant's side has ended the conversation."""

    def __init__(
        self, assistant: Assistant, conversation_id: str, start: Start, may_fail: Collection[str] = ()
    ) -> None:
        self._assistant = assistant
        self._id = conversation_id
        self._start = start
        self._translator = Translator(start.failing, may_fail)
        self._evidence: Conversation | None = None
        self.events: list[Mapping[str, Any]] = []
        self.seen: list[Observation] = []
        self.ending: Ending | None = None
        """Set once no further message can be sent."""

    async def __aenter__(self) -> "Dialogue":
        await self._exchange(None, self._assistant.open(self._id, self._start))
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._assistant.close(self._id)

    @property
    def turns(self) -> int:
        """How many messages the user has sent."""
        return len(self.seen) - 1

    @property
    def conversation(self) -> Conversation:
        return self._translator.conversation

    @property
    def evidence(self) -> Conversation:
        """What checks may see. How the assistant behaves while a service is down is not held against it."""
        return self.conversation if self._evidence is None else self._evidence

    async def say(self, message: Message) -> Turn:
        """Send one message and wait for all that follows from it."""
        metadata = {**self._start.metadata, **message.metadata}
        return await self._exchange(message, self._assistant.send(self._id, message.text, metadata))

    async def _exchange(self, message: Message | None, pending: Awaitable[Reply]) -> Turn:
        began = time.perf_counter()
        reply = await pending
        latency_ms = round((time.perf_counter() - began + reply.seconds_spared) * 1000, 1)
        before, outage = self.conversation, reply.outage or self._wrong_channel(reply)
        try:
            turn = self._translator.add_turn(message, reply.events, reply.crashes, latency_ms)
        except (AttributeError, TypeError, ValueError) as error:
            turn = self._translator.add_turn(message, (), reply.crashes, latency_ms)
            outage = outage or self._with_version(f"an event is not shaped as expected ({error})")
        if outage := outage or (turn.outage and self._with_version(turn.outage)):
            self._evidence = before
        self.events += [{key: value for key, value in event.items() if key != CALLS_KEY} for event in reply.events]
        self.seen.append(Observation.of(turn))
        if outage:
            self.ending = Ending(reason="outage", detail=outage)
        elif turn.crashes:
            self.ending = Ending(reason="crash", detail=show_crash(turn.crashes[0]))
        elif SessionChanged(change="ended") in turn.facts:
            self.ending = Ending(reason="session_ended")
        return turn

    def _with_version(self, outage: str) -> str:
        return f"{outage} (Rasa {self._assistant.identity.rasa_version})"

    def _wrong_channel(self, reply: Reply) -> str | None:
        wanted = self._start.metadata.get(CHANNEL_KEY)
        used = next((event.get("input_channel") for event in reply.events if event["event"] == "user"), wanted)
        if wanted in (None, used):
            return None
        return f'the message came in by the channel "{used}": "{wanted}" cannot be chosen for this assistant'
