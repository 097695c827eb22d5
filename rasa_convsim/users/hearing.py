"""What a project's slot mappings would make of a message that is not the answer asked for."""

from dataclasses import dataclass

from rasa_convsim.project import Project, SlotMapping
from rasa_convsim.users.wish import Wish


@dataclass(frozen=True)
class Hearing:
    """Tells the questions at which an aside would be taken for the answer, by design and through nobody's fault."""

    project: Project
    wish: Wish

    def mistakes(self, asked: str, intent_or_text: str) -> bool:
        """Whether saying this would fill the slot that is asked for."""
        if intent_or_text not in (self.project.names("intent") or ()):
            return any(m.type == "from_text" and not m.intents for m in self._mappings(asked))
        intent, domain = intent_or_text.partition("/")[0], self.project.domain
        forms = [flow for flow in self.wish.flows if asked in domain.forms.get(flow, ())]
        if forms and all(intent in domain.ignored_intents.get(form, ()) for form in forms):
            return False
        return any(m.type in ("from_text", "from_intent") and m.allows(intent) for m in self._mappings(asked))

    def mistakes_digression(self, asked: str, about: str) -> bool:
        """The same, counting the "yes" with which the user may have to resume."""
        prompts = (each for each in self.project.routes.prompts if each.mid_form and each.form and about in each.after)
        return any(self.mistakes(asked, words) for words in (about, *(prompt.answer for prompt in prompts)))

    def confuses(self, asked: str, other: str) -> bool:
        """Whether an answer for the other slot would fill the one that is asked for."""
        mine, others = self._mappings(asked), self._mappings(other)
        return asked != other and (
            any(m.type == "from_text" for m in mine) or any(_overlap(m, each) for m in mine for each in others)
        )

    def takes_unasked(self, slot: str, asked: str) -> bool:
        """Whether the slot can still be changed while another is asked for."""
        forms = [flow for flow in self.wish.flows if asked in self.project.domain.forms.get(flow, ())]
        return any(not forms or any(map(m.applies_in, forms)) for m in self._mappings(slot))

    def takes_correction(self, slot: str, asked: str) -> bool:
        """Whether this is a question at which to correct the slot: one of its own form, unless that has no more."""
        forms = (self.project.domain.forms.get(flow, ()) for flow in self.wish.flows)
        own = [slots for slots in forms if slot in slots[:-1]]
        too_late = own and asked in self.wish.slots and not any(asked in slots for slots in own)
        return not too_late and self.takes_unasked(slot, asked) and not self.confuses(asked, slot)

    def takes_entity(self, slot: str, asked: str) -> bool:
        """Whether a bare value is sure to reach this slot, and no other, while another is asked for."""
        mappings = self._mappings(slot)
        open_to_all = all(m.type == "from_entity" and not any(asks for _, asks in m.conditions) for m in mappings)
        shared = any(self.confuses(slot, other) for other in self.wish.slots)
        return bool(mappings) and open_to_all and not shared and self.takes_unasked(slot, asked)

    def takes_up_front(self, slot: str) -> bool:
        """Whether the request itself can fill the slot."""
        first = (None, *self.wish.flows[:1])
        return any(
            m.type == "from_entity"
            and (not self.wish.intents or any(map(m.allows, self.wish.intents)))
            and (not m.conditions or any(loop in first and not requested for loop, requested in m.conditions))
            for m in self._mappings(slot)
        )

    def fills_itself(self, slot: str) -> bool:
        """Whether asking for the wish fills the slot, whatever the words."""
        by_intent = (m for m in self._mappings(slot) if m.type in ("from_trigger_intent", "from_intent"))
        return any(set(m.intents) & set(self.wish.intents) for m in by_intent)

    def _mappings(self, slot: str) -> list[SlotMapping]:
        return self.wish.mappings(slot, self.project)


def _overlap(one: SlotMapping, other: SlotMapping) -> bool:
    if one.type == other.type == "from_entity":
        return (one.entity, one.role) == (other.entity, other.role)
    return one.type == other.type == "from_intent" and bool(set(one.intents) & set(other.intents))
