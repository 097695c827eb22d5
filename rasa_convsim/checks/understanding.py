"""Assertions on what the assistant understood, whatever it then did."""

from collections.abc import Iterator
from typing import Annotated, Any

from rasa_convsim.checks.assertion import Assertion
from rasa_convsim.checks.verdict import Verdict, holds, listing, unmet
from rasa_convsim.conversation import Conversation, Entity, Understanding, alike, show_understanding
from rasa_convsim.project import known
from rasa_convsim.values import Text


class IntentWas(Assertion):
    """Some message was taken for this intent."""

    key = "intent_was"
    shorthand = "name"

    name: Annotated[Text, known("intent")]

    @property
    def subject(self) -> str:
        return self.name

    def check(self, conversation: Conversation) -> Verdict:
        for turn, understood in _readings(conversation):
            if self.name in (understood.intent, understood.topic):
                return holds(show_understanding(understood), turn)
        return _misread(f"the intent {self.name}", conversation)


class EntityWas(Assertion):
    """Some message had this entity, with the value, role and group if they are given."""

    key = "entity_was"
    shorthand = "name"
    takes_list = True

    name: Annotated[Text, known("entity")]
    value: Any = None
    role: Text | None = None
    group: Text | None = None

    @property
    def subject(self) -> str:
        value = f"={self.value!r}" if "value" in self.model_fields_set else ""
        return (
            self.name
            + (f" as {self.role}" if self.role else "")
            + (f" in group {self.group}" if self.group else "")
            + value
        )

    def check(self, conversation: Conversation) -> Verdict:
        for turn, understood in _readings(conversation):
            if any(map(self._fits, understood.entities)):
                return holds(show_understanding(understood), turn)
        return _misread(f"the entity {self.subject}", conversation)

    def _fits(self, entity: Entity) -> bool:
        # Whether 50 comes as text or as a number depends on the extractor, so likeness is enough.
        same = "value" not in self.model_fields_set or alike(entity.value, self.value)
        return (
            same
            and entity.name == self.name
            and self.role in (None, entity.role)
            and self.group in (None, entity.group)
        )


def _readings(conversation: Conversation) -> Iterator[tuple[int, Understanding]]:
    return ((turn.number, turn.understood) for turn in conversation.turns if turn.user and turn.understood)


def _misread(expected: str, conversation: Conversation) -> Verdict:
    read = listing(f"{show_understanding(understood)} in turn {turn}" for turn, understood in _readings(conversation))
    return unmet(expected, f"it understood {read or 'nothing'}", conversation.last_turn)
