"""A tracker store that loses no event and serialises none twice."""

from __future__ import annotations

from typing import Any

from rasa.core.tracker_store import TrackerStore
from rasa.shared.core.trackers import DialogueStateTracker

from .messages import Json, plain


class History:
    """All of one conversation's events. Rasa works on the live tracker, so a turn cut short leaves its events here."""

    def __init__(self, tracker: Any) -> None:
        self.tracker = tracker
        """The latest session, which is all that the stock store would hand out."""
        self._earlier: list[Any] = []
        self._reported = 0

    def new_events(self) -> list[Json]:
        """The events since the last call, which comes at the end of each turn."""
        events = self.tracker.events
        # By index: that is quick at a deque's end, and safe while the agent's thread appends.
        fresh = {index: events[index] for index in range(self._reported, len(events))}
        self._reported += len(fresh)
        session = max((index for index, event in fresh.items() if _starts_session(event)), default=0)
        if session:
            self._set_aside(session)
        return [plain(event.as_dict()) for event in fresh.values()]

    def whole(self) -> Any:
        """A tracker of every session."""
        return self._replayed([*self._earlier, *self.tracker.events])

    def _set_aside(self, count: int) -> None:
        events = list(self.tracker.events)
        self._earlier += events[:count]
        self.tracker = self._replayed(events[count:])
        self._reported -= count

    def _replayed(self, events: list[Any]) -> Any:
        return DialogueStateTracker.from_events(self.tracker.sender_id, events, self.tracker.slots.values())


class HistoryStore(TrackerStore):  # type: ignore[misc]
    """Holds the histories of the conversations that are open."""

    def __init__(self) -> None:
        super().__init__(None)
        self._histories: dict[str, History] = {}

    def begin(self, sender_id: str) -> History:
        """Start an empty history."""
        history = self._histories[sender_id] = History(self.init_tracker(sender_id))
        return history

    def forget(self, sender_id: str) -> None:
        """Free a history."""
        self._histories.pop(sender_id, None)

    async def save(self, tracker: Any) -> None:
        """Nothing to do: the tracker that was handed out is the one that is kept."""

    async def retrieve(self, sender_id: str) -> Any:
        history = self._histories.get(sender_id)
        return history.tracker if history else None

    async def retrieve_full_tracker(self, conversation_id: str) -> Any:
        history = self._histories.get(conversation_id)
        return history.whole() if history else None

    async def keys(self) -> list[str]:
        return list(self._histories)


def _starts_session(event: Any) -> bool:
    return bool(event.type_name == "action" and event.action_name == "action_session_start")
