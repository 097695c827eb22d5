"""A conversation that has taken place, made ready to be held again."""

from collections.abc import Mapping, Sequence
from typing import Any

from rasa_convsim.authoring.draft import ScenarioDraft, present
from rasa_convsim.authoring.importing.drafts import Check, quoted
from rasa_convsim.conversation import ActionRan, SessionChanged, SlotSet, Turn
from rasa_convsim.project import Project
from rasa_convsim.results.secret_sources import is_secret_name

_NEW_SESSION = ActionRan(name="action_session_start")


def until_expiry(turn: Turn) -> Turn:
    """The turn without the new session that Rasa began if the user came back after a pause."""
    asked_for = turn.user is None or turn.user.text.startswith("/session_start")
    if asked_for or _NEW_SESSION not in turn.facts or SessionChanged(change="restarted") in turn.facts:
        return turn
    return turn.model_copy(update={"facts": turn.facts[: turn.facts.index(_NEW_SESSION)]})


def text_of(turn: Turn) -> str:
    """What the user said."""
    return turn.user.text if turn.user else ""


class ProjectFilter:
    """Lets through what the project of today can take, and notes the rest. A past conversation cannot be mended."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.notes: list[str] = []

    def checks(self, checks: Sequence[Check]) -> list[Check]:
        """Those that are valid, each once."""
        distinct = (check for index, check in enumerate(checks) if check not in checks[:index])
        return [check for check in distinct if self.admits(goals={"assertions": [check]})]

    def metadata(self, data: Any) -> Any:
        """Without credentials, at any depth."""
        if not isinstance(data, Mapping):
            return list(map(self.metadata, data)) if isinstance(data, list) else data
        if secret := [key for key in data if is_secret_name(key)]:
            self.notes.append(f"{quoted(secret)} looks like a secret and was left out; give it as ${{A_VARIABLE}}")
        return {key: self.metadata(value) for key, value in data.items() if key not in secret}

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
