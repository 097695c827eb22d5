"""What a project's domain declares."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rasa_convsim.project.flows import Collect, Flow, rejections_in
from rasa_convsim.project.sections import as_list, as_map, names_in
from rasa_convsim.values import as_written


@dataclass(frozen=True)
class SlotMapping:
    """One way in which a message can fill a slot."""

    type: str
    entity: str | None = None
    role: str | None = None
    value: Any = None
    intents: tuple[str, ...] = ()
    not_intents: tuple[str, ...] = ()
    conditions: tuple[tuple[str | None, str | None], ...] = ()
    """Pairs of active form and requested slot, one of which must hold."""

    def allows(self, intent: str) -> bool:
        """Whether a message with this intent can fill the slot."""
        return intent not in self.not_intents and (not self.intents or intent in self.intents)

    def applies_in(self, form: str | None) -> bool:
        """Whether the mapping can be in force while this form is active."""
        return form is None or not self.conditions or any(loop == form for loop, _ in self.conditions)


@dataclass(frozen=True)
class Slot:
    """A slot's declaration."""

    type: str
    mappings: tuple[SlotMapping, ...] = ()
    initial_value: Any = None
    values: tuple[Any, ...] = ()
    """Those of a categorical slot."""
    rejections: tuple[str, ...] = ()
    """The conditions under which CALM refuses a value, whichever flow asks."""


@dataclass(frozen=True)
class Domain:
    """The domain, merged from however many files hold it."""

    intents: frozenset[str]
    entities: frozenset[str]
    actions: frozenset[str]
    responses: frozenset[str]
    slots: Mapping[str, Slot]
    forms: Mapping[str, tuple[str, ...]]
    """Each form's required slots, and each CALM flow's collected ones."""
    flows: Mapping[str, Flow] = field(default_factory=dict)
    """Those of `forms` that are CALM flows."""
    ignored_intents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each form, the intents that never answer it."""
    texts: Mapping[str, str] = field(default_factory=dict)
    """For each response, its first variation's text, its buttons' titles and the kinds of its other parts."""
    payloads: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For each response with buttons, what they send."""

    @property
    def custom_actions(self) -> frozenset[str]:
        """The actions that are the project's own code. Rasa takes any `utter_...` for a response."""
        return frozenset(name for name in self.actions if not name.startswith("utter_"))

    @property
    def initial_values(self) -> dict[str, Any]:
        """The `initial_value` of each slot that has one."""
        return {name: slot.initial_value for name, slot in self.slots.items() if slot.initial_value is not None}

    @classmethod
    def merged(cls, files: Sequence[dict[str, Any]], flows: Mapping[str, Flow] | None = None) -> "Domain":
        """Combine the data of domain files, and the flows."""

        def names(section: str) -> frozenset[str]:
            return frozenset(name for data in files for name in names_in(data.get(section)))

        def entries(section: str) -> dict[str, dict[str, Any]]:
            return {name: as_map(entry) for data in files for name, entry in as_map(data.get(section)).items()}

        forms, flows = entries("forms"), flows or {}
        responses = {name: each for data in files for name, each in as_map(data.get("responses")).items()}
        return cls(
            intents=names("intents"),
            entities=names("entities"),
            actions=names("actions"),
            responses=names("responses"),
            slots={name: _slot(entry) for name, entry in entries("slots").items()},
            forms={name: tuple(names_in(form.get("required_slots"))) for name, form in forms.items()}
            | {name: tuple(dict.fromkeys(each.slot for each in flow.collects)) for name, flow in flows.items()},
            flows=flows,
            ignored_intents={name: tuple(names_in(form.get("ignored_intents"))) for name, form in forms.items()},
            texts={name: _text(each) for name, each in responses.items()},
            payloads={name: found for name, each in responses.items() if (found := _payloads(each))},
        )

    def unmet(self, condition: Mapping[str, Any]) -> dict[str, Any]:
        """The part of a rule's condition on slots that does not hold as a conversation begins."""

        def holds(slot: Slot, wanted: Any) -> bool:
            # Of a text, Rasa sees only that there is one.
            if wanted is ... or (wanted is not None and slot.type in ("text", "list")):
                return slot.initial_value is not None
            return str(slot.initial_value).casefold() == str(wanted).casefold()

        return {name: value for name, value in condition.items() if not holds(self.slots.get(name, Slot("any")), value)}

    def collect(self, flow: str | None, slot: str) -> Collect | None:
        """The step at which a CALM flow asks for a slot."""
        steps = self.flows[flow].collects if flow and flow in self.flows else ()
        return next((step for step in steps if step.slot == slot), None)

    def asker(self, form: str | None, slot: str) -> str | None:
        """The action or response with which Rasa asks for a slot."""
        names = [f"{kind}_ask_{name}" for name in (f"{form}_{slot}", slot) for kind in ("action", "utter")]
        names = [step.response, *names] if (step := self.collect(form, slot)) else names
        return next((name for name in names if name in self.actions or name in self.responses), None)


def _payloads(variations: Any) -> tuple[str, ...]:
    buttons = (as_map(button) for each in as_list(variations) for button in as_list(as_map(each).get("buttons")))
    payloads = (str(as_written(button["payload"])) for button in buttons if button.get("payload"))
    return tuple(each.replace("{{", "{").replace("}}", "}") if "{{" in each else each for each in payloads)


def _text(variations: Any) -> str:
    first = as_map(next(iter(as_list(variations)), None))
    titles = (f"[{as_map(button).get('title')}]" for button in as_list(first.get("buttons")))
    others = (f"({part})" for part in ("image", "attachment", "elements", "custom") if first.get(part))
    return " ".join([str(first.get("text") or ""), *titles, *others]).strip()


def _slot(entry: dict[str, Any]) -> Slot:
    mappings = tuple(_mapping(as_map(mapping)) for mapping in as_list(entry.get("mappings")))
    return Slot(
        str(entry.get("type", "any")),
        mappings,
        entry.get("initial_value"),
        tuple(as_list(entry.get("values"))),
        rejections_in(as_map(entry.get("validation"))),
    )


def _mapping(entry: dict[str, Any]) -> SlotMapping:
    conditions = map(as_map, as_list(entry.get("conditions")))
    return SlotMapping(
        type=str(entry.get("type")),
        entity=entry.get("entity"),
        role=entry.get("role"),
        value=entry.get("value"),
        intents=tuple(names_in(entry.get("intent"))),
        not_intents=tuple(names_in(entry.get("not_intent"))),
        conditions=tuple((each.get("active_loop"), each.get("requested_slot")) for each in conditions),
    )
