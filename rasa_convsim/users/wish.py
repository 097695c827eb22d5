"""What a customer `wants`, in terms of the project's intents and flows."""

from dataclasses import dataclass

from rasa_convsim.project import Project


@dataclass(frozen=True)
class Wish:
    """The intents that ask for it, the flows that serve it and the slots that those ask for."""

    intents: tuple[str, ...]
    flows: tuple[str, ...]
    slots: tuple[str, ...]

    @classmethod
    def of(cls, wants: str | None, project: Project) -> "Wish":
        routes = project.routes
        if wants is None:
            return cls((), (), ())
        if wants in (project.names("flow") or ()):
            intents, flows = routes.starting(wants), routes.onward([wants])
            # In a story "yes" may start the form too, but nobody opens a conversation with it.
            answers = {intent for slot in project.domain.slots.values() for m in slot.mappings for intent in m.intents}
            intents = [each for each in intents if each not in answers | {"affirm", "deny", "inform"}] or intents
        else:
            intents, flows = [wants], routes.onward(routes.starts.get(wants, ()))
        slots = dict.fromkeys(slot for flow in flows for slot in project.domain.forms.get(flow, ()))
        return cls(tuple(intents), tuple(flows), tuple(slots))
