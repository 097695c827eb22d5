"""A conversation that has taken place, made ready to be held again."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from rasa_convsim.authoring.draft import ScenarioDraft, present
from rasa_convsim.authoring.importing.drafts import Check, quoted
from rasa_convsim.authoring.importing.expectations import is_own, settled
from rasa_convsim.authoring.importing.exports import SavedTracker
from rasa_convsim.conversation import ActionRan, FlowChanged, SessionChanged, SlotSet, Turn
from rasa_convsim.conversation.trackers import MISSHAPEN, InvalidEvents, translate
from rasa_convsim.errors import FileError, InvalidFiles
from rasa_convsim.project import Project
from rasa_convsim.results import Secrets
from rasa_convsim.results.secret_sources import is_secret_name

# Rasa and we add these to a message; no channel sent them.
_BOOKKEEPING = {
    "is_simulation",
    "is_external",
    "model_id",
    "model_name",
    "assistant_id",
    "session_id",
    "default_language",
}
_NEW_SESSION = ActionRan(name="action_session_start")


@dataclass(frozen=True)
class RecordedConversation:
    """The start-up and the turns, each message with its metadata."""

    source: Path
    line: int
    origin: str
    turns: tuple[Turn, ...]

    @classmethod
    def of(cls, saved: SavedTracker) -> "RecordedConversation":
        """Translate a tracker's events."""
        try:
            start, *turns = translate(saved.events).turns
            messages = [event for event in saved.events if event["event"] == "user"]
            told = [_as_sent(turn, event) for turn, event in zip(turns[::-1], messages[::-1], strict=False)][::-1]
        except InvalidEvents as error:
            raise InvalidFiles([FileError(saved.source, saved.line, str(error))]) from None
        origin = f"conversation {saved.sender}" if saved.sender else f"line {saved.line}"
        return cls(saved.source, saved.line, origin, (start, *told))

    def without_secrets(self, *settings: Mapping[str, Any]) -> "RecordedConversation":
        """With `${NAME}` for each secret of the settings, the environment, its own metadata and its own slots."""
        held = (each for turn in self.turns for each in (turn.slots, {n: f.value for n, f in settled(turn).items()}))
        slots = [{name: value} for each in held for name, value in each.items() if is_secret_name(name)]
        secrets = Secrets(*(turn.user.metadata for turn in self.turns if turn.user), *settings, typed=slots)
        return replace(self, turns=tuple(map(secrets.hidden_in, self.turns)))


def _as_sent(turn: Turn, event: Mapping[str, Any]) -> Turn:
    assert turn.user is not None
    text, metadata = turn.user.text, event.get("metadata") or {}
    if not isinstance(metadata, dict):
        raise InvalidEvents(f"{MISSHAPEN}; save it again")
    if metadata.get("is_external") and turn.understood:
        values = {entity.name: entity.value for entity in turn.understood.entities}
        text = f"/{turn.understood.intent}{json.dumps(values, ensure_ascii=False) if values else ''}"
    own = {key: value for key, value in metadata.items() if key not in _BOOKKEEPING}
    return turn.model_copy(update={"user": turn.user.model_copy(update={"text": text, "metadata": own})})


def until_expiry(turn: Turn) -> tuple[Turn, bool]:
    """The turn without the new session that Rasa began when the user came back after a pause, and whether it did."""
    asked_for = turn.user is None or turn.user.text.startswith("/session_start")
    if asked_for or _NEW_SESSION not in turn.facts or SessionChanged(change="restarted") in turn.facts:
        return turn, False
    return turn.model_copy(update={"facts": turn.facts[: turn.facts.index(_NEW_SESSION)]}), True


def flows_in(turn: Turn) -> list[FlowChanged]:
    """What the turn did to the project's own flows."""
    return [fact for fact in until_expiry(turn)[0].facts if isinstance(fact, FlowChanged) and is_own(fact)]


def text_of(turn: Turn) -> str:
    """What the user said."""
    return turn.user.text if turn.user else ""


class ProjectFilter:
    """Lets through what the project of today can take, and notes the rest. A past conversation cannot be mended."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes: list[str] = []

    def checks(self, checks: Sequence[Check]) -> list[Check]:
        return [check for check in checks if self.admits(goals={"assertions": [check]})]

    def metadata(self, metadata: Mapping[str, Any]) -> dict[str, Any]:
        """Without credentials, at any depth."""
        if secret := [key for key in metadata if is_secret_name(key)]:
            self.notes.append(f"{quoted(secret)} looks like a secret and was left out; give it as ${{A_VARIABLE}}")
        kept = {key: value for key, value in metadata.items() if key not in secret}
        return {key: self._inner(value) for key, value in kept.items()}

    def _inner(self, value: Any) -> Any:
        if isinstance(value, list):
            return list(map(self._inner, value))
        return self.metadata(value) if isinstance(value, dict) else value

    def setup(self, turns: Sequence[Turn]) -> dict[str, Any]:
        """The slots that were filled before the first message, and the metadata that all messages share."""
        held = self.metadata({name: value for name, value in turns[0].slots.items() if not name.startswith("system.")})
        slots = {name: value for name, value in held.items() if self.admits(setup={"initial_slots": {name: value}})}
        for turn in turns[1:]:
            outside = [fact.name for fact in turn.facts if isinstance(fact, SlotSet) and fact.injected and fact.changed]
            if outside:
                self.notes.append(f"{quoted(outside)} was set from outside after turn {turn.number}; a scenario cannot")
        first, *others = [self.metadata(turn.user.metadata) for turn in turns if turn.user]
        shared = {key: value for key, value in first.items() if all(each.get(key) == value for each in others)}
        return present(initial_slots=slots, metadata=shared)

    def admits(self, **part: Any) -> bool:
        """Whether this part of a scenario is valid."""
        if fault := ScenarioDraft({"name": "part", "simulation_context": "part", **part}).fault(self.project):
            self.notes.append(f"left out, as it does not fit the project: {fault.split('; ')[0]}")
        return fault is None
