"""What a project's slot mappings would make of a message."""

from dataclasses import dataclass

from rasa_convsim.project import Mention, Project, SlotMapping
from rasa_convsim.project.flows import Collect
from rasa_convsim.project.tasks import Task


@dataclass(frozen=True)
class SlotFilling:
    """Says, for one task, which messages fill which slots. An aside that fills one does so by design."""

    project: Project
    task: Task

    def mappings(self, slot: str) -> list[SlotMapping]:
        """The ways in which a slot is filled in the task's flows, or else anywhere."""
        declared = self.project.domain.slots.get(slot)
        mappings = list(declared.mappings) if declared else []
        if declared and not mappings and self.project.domain.flows:
            return [SlotMapping("from_llm")]
        return [m for m in mappings if any(map(m.applies_in, self.task.flows))] or mappings

    def kinds(self, slot: str) -> set[str]:
        return {mapping.type for mapping in self.mappings(slot)}

    def mentions(self, slot: str) -> list[Mention]:
        """Every annotation of the entities that fill the slot."""
        return self.project.nlu.mentions(mapping.entity for mapping in self.mappings(slot))

    def collect(self, slot: str) -> Collect | None:
        """The step at which one of the task's CALM flows asks for it."""
        return next(filter(None, (self.project.domain.collect(flow, slot) for flow in self.task.flows)), None)

    def takes_by_name(self, slot: str) -> bool:
        """Whether CALM's LLM fills the slot from any message that names it, asked or not."""
        step = self.collect(slot)
        return "from_llm" in self.kinds(slot) and step is not None and not (step.always_asks or step.takes_anything)

    def _takes_anything(self, slot: str) -> bool:
        return (step := self.collect(slot)) is not None and step.takes_anything

    def mistakes(self, asked: str, intent_or_text: str) -> bool:
        """Whether saying this would fill the slot that is asked for."""
        if self._takes_anything(asked):
            return True
        if intent_or_text not in (self.project.names("intent") or ()):
            return any(m.type == "from_text" and not m.intents for m in self.mappings(asked))
        intent, forms = intent_or_text.partition("/")[0], self._forms_asking(asked)
        if forms and all(intent in self.project.domain.ignored_intents.get(form, ()) for form in forms):
            return False
        return any(m.type in ("from_text", "from_intent") and m.allows(intent) for m in self.mappings(asked))

    def mistakes_digression(self, asked: str, about: str) -> bool:
        """The same, counting the "yes" with which the user may have to resume."""
        resuming = (intent for turn in self.project.tasks.resumptions(about) for intent in turn.intents)
        return any(self.mistakes(asked, words) for words in (about, *resuming))

    def swallows(self, form: str, intent: str) -> bool:
        """Whether this intent fills one of the form's slots whichever question is open."""
        domain, name = self.project.domain, intent.partition("/")[0]
        mappings = (m for slot in domain.forms[form] for m in self.mappings(slot) if not _is_tied(m))
        fills = any(m.type in ("from_text", "from_intent") and m.allows(name) for m in mappings)
        return fills and name not in domain.ignored_intents.get(form, ())

    def confuses(self, asked: str, other: str) -> bool:
        """Whether an answer for the other slot would fill the one that is asked for."""
        mine, others = self.mappings(asked), self.mappings(other)
        return asked != other and (
            self._takes_anything(asked)
            or any(m.type == "from_text" for m in mine)
            or any(_overlap(m, each) for m in mine for each in others)
        )

    def is_sure_to_be_asked(self, form: str, slot: str) -> bool:
        """Whether the form has a question for the slot, which no answer for another slot can settle."""
        if step := self.project.domain.collect(form, slot):
            return step.sure and "from_llm" in self.kinds(slot) and not self.fills_itself(slot)
        loose = [m for m in self.mappings(slot) if not _is_tied(m)]
        others = [m for other in self.project.domain.forms[form] if other != slot for m in self.mappings(other)]
        shared = any(m.type == "from_text" or any(_overlap(m, each) for each in others) for m in loose)
        return bool(self.project.domain.asker(form, slot) and self.kinds(slot) - {"custom"}) and not shared

    def takes_correction(self, slot: str, asked: str) -> bool:
        """Whether this is a question at which to correct the slot: one of its own form, unless that has no more."""
        forms = (self.project.domain.forms.get(flow, ()) for flow in self.task.flows)
        own = [slots for slots in forms if slot in slots[:-1]]
        too_late = own and asked in self.task.slots and not any(asked in slots for slots in own)
        return not too_late and self._takes_unasked(slot, asked) and not self.confuses(asked, slot)

    def takes_entity(self, slot: str, asked: str) -> bool:
        """Whether a value is sure to reach this slot, and no other, while another is asked for."""
        if self.takes_by_name(slot):
            return not self._takes_anything(asked)
        open_to_all = self.kinds(slot) == {"from_entity"} and not any(map(_is_tied, self.mappings(slot)))
        shared = any(self.confuses(slot, other) for other in self.task.slots)
        return open_to_all and not shared and self._takes_unasked(slot, asked)

    def takes_up_front(self, slot: str) -> bool:
        """Whether the request itself can fill the slot."""
        first = (None, *self.task.flows[:1])
        return self.takes_by_name(slot) or any(
            m.type == "from_entity"
            and (not self.task.intents or any(map(m.allows, self.task.intents)))
            and (not m.conditions or any(loop in first and not requested for loop, requested in m.conditions))
            for m in self.mappings(slot)
        )

    def fills_itself(self, slot: str) -> bool:
        """Whether the slot is filled once the task is asked for, whatever the words."""
        declared = self.project.domain.slots.get(slot)
        by_intent = (m for m in self.mappings(slot) if m.type in ("from_trigger_intent", "from_intent"))
        preset = declared is not None and declared.initial_value is not None
        if (step := self.collect(slot)) and step.always_asks:
            return False
        return preset or any(set(m.intents) & set(self.task.intents) for m in by_intent)

    def _takes_unasked(self, slot: str, asked: str) -> bool:
        forms = self._forms_asking(asked)
        return any(not forms or any(map(m.applies_in, forms)) for m in self.mappings(slot))

    def _forms_asking(self, slot: str) -> list[str]:
        return [flow for flow in self.task.flows if slot in self.project.domain.forms.get(flow, ())]


def _is_tied(mapping: SlotMapping) -> bool:
    """Whether it applies only while a certain slot is asked for."""
    return any(requested for _, requested in mapping.conditions)


def _overlap(one: SlotMapping, other: SlotMapping) -> bool:
    if one.type == other.type == "from_entity":
        return (one.entity, one.role) == (other.entity, other.role)
    return one.type == other.type == "from_intent" and bool(set(one.intents) & set(other.intents))
