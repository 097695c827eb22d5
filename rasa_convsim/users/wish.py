"""What a customer `wants`, in terms of the project's intents and flows."""

from dataclasses import dataclass

from rasa_convsim.project import Project, SlotMapping


@dataclass(frozen=True)
class Wish:
    """The intents that ask for it, the flows that serve it and the slots that those ask for."""

    intents: tuple[str, ...]
    flows: tuple[str, ...]
    slots: tuple[str, ...]
    replies: tuple[str, ...] = ()
    """The actions with which the assistant takes it up."""

    @classmethod
    def of(cls, wants: str | None, project: Project) -> "Wish":
        routes = project.routes
        if wants is None:
            return cls((), (), ())
        # In a story "yes" may start the form, but it was the message before it that asked.
        answers = yes_and_no(project) | {"inform"}
        offers = [prompt for prompt in routes.prompts if prompt.answer in answers and not prompt.mid_form]
        if wants in (project.names("flow") or ()):
            direct = routes.starting(wants)
            indirect = [intent for offer in offers if offer.form == wants for intent in offer.after]
            intents = [each for each in direct if each not in answers] or indirect or direct
            first = [wants]
        else:
            intents = [wants]
            offered = (offer.form for offer in offers if offer.form and wants in offer.after)
            first = list(dict.fromkeys(routes.starts.get(wants) or offered))
        flows = routes.onward(first)
        slots = dict.fromkeys(slot for flow in flows for slot in project.domain.forms.get(flow, ()))
        replies = (action for intent in intents for action in routes.replies.get(intent, ()))
        return cls(tuple(intents), tuple(flows), tuple(slots), tuple(replies))

    def mappings(self, slot: str, project: Project) -> list[SlotMapping]:
        """The ways in which a slot is filled in these flows, or else anywhere."""
        declared = project.domain.slots.get(slot)
        mappings = list(declared.mappings) if declared else []
        return [m for m in mappings if any(map(m.applies_in, self.flows))] or mappings


def yes_and_no(project: Project) -> set[str]:
    """The intents that answer a closed question, whatever the project calls them."""
    mappings = (mapping for slot in project.domain.slots.values() for mapping in slot.mappings)
    closed = (m for m in mappings if m.type == "from_intent" and isinstance(m.value, bool))
    return {"affirm", "deny", *(intent for mapping in closed for intent in mapping.intents)} - _requests(project)


def _requests(project: Project) -> set[str]:
    # An intent that sets a flag and opens stories of its own is a request.
    routes = project.routes
    return set(routes.starts) - {prompt.answer for prompt in routes.prompts}
